import type { Mapping } from "./aws-auth";

/** What an entry of aws-auth must say for a node to work. */
export type NodeIdentity = Pick<Mapping, "username" | "groups">;

const GROUPS = ["system:bootstrappers", "system:nodes"];
const BY_HOST = "system:node:{{EC2PrivateDNSName}}";
const BY_SESSION = "system:node:{{SessionName}}";

export const NODE_IDENTITIES = {
  linux: { username: BY_HOST, groups: GROUPS },
  windows: { username: BY_HOST, groups: [...GROUPS, "eks:kube-proxy-windows"] },
  fargate: { username: BY_SESSION, groups: [...GROUPS, "system:node-proxier"] },
} satisfies Record<string, NodeIdentity>;

const NODE_GROUPS = Object.values(NODE_IDENTITIES).flatMap(({ groups }) => groups);

const isUsualUsername = (username: string): boolean => username === BY_HOST || username === BY_SESSION;

/** What nodes of an unknown kind need, going by the entry that they have today. That entry may be broken. */
export function identityUnder({ username, groups }: Mapping): NodeIdentity {
  const usual = groups.includes("system:node-proxier") ? BY_SESSION : BY_HOST;
  return {
    username: isUsualUsername(username) ? username : usual,
    groups: [...new Set([...GROUPS, ...groups.filter((group) => NODE_GROUPS.includes(group))])],
  };
}

/** What this entry lacks, such as `system:nodes`. Empty if it works, or is no worse than the one that they have `today`. */
export function shortfall(entry: Mapping, needed: NodeIdentity, today: NodeIdentity = needed): string[] {
  // Without system:nodes, any of today's groups may be what lets them in.
  const isCustom = ![entry, today].some(({ groups }) => groups.includes("system:nodes"));
  const groups = today.groups.filter(
    (group) => (isCustom || needed.groups.includes(group)) && !entry.groups.includes(group),
  );
  return [
    ...([needed.username, today.username].includes(entry.username) ? [] : ["their username"]),
    ...new Set(groups.map((group) => (NODE_GROUPS.includes(group) ? group : "one of their groups"))),
  ];
}

/** Whether the entry only moves to the username of ordinary instances. That fixes most nodes, and breaks a few. */
export const mayRepair = (entry: Mapping, needed: NodeIdentity): boolean =>
  shortfall(entry, { ...needed, username: BY_HOST }).length === 0 && entryTypeFor(needed) === "HYBRID_LINUX";

/** The type of access entry that does what this entry of aws-auth does. */
export function entryTypeFor({ username, groups }: NodeIdentity): string {
  if (groups.includes("eks:kube-proxy-windows")) return "EC2_WINDOWS";
  if (groups.includes("system:node-proxier")) return "FARGATE_LINUX";
  return username === BY_SESSION ? "HYBRID_LINUX" : "EC2_LINUX";
}
