import { OTHER_STACKS } from "../../explain/loss";
import { named, nameOfCluster } from "../../explain/wording";
import type { ClusterId } from "../../inventory/cluster-id";
import type { Snapshot } from "../../inventory/snapshot";
import { textOf } from "../../model/value";
import { Cluster } from "../../providers/aws/cluster";
import { AccessEntry } from "../../providers/aws/eks";
import { ROLE } from "../../providers/aws/object-kinds";
import { defineCheck, fail, type Fail, pass, type Result } from "../check";
import { type Access, accessIn, accessOf, adminsIn, creatorMayHaveAccess } from "./principals";

function lossOfAccess(
  snapshot: Snapshot,
  { role, through }: Access,
  now: Access | undefined,
): Omit<Fail, "state" | "id" | "consequence"> {
  const overriding = now?.through.find(
    (each) => AccessEntry.is(each) && !snapshot.today.get(snapshot.keyOf(each)),
  );
  return {
    by: [snapshot.lacks(role), ...through],
    blamesOne: true,
    foldsUnder: ["aws-auth-not-deleted"],
    cause: overriding
      ? `${named(overriding)} has no admin policy, and wins over the mapping in aws-auth.`
      : `${through.slice(0, 1).map(named).join()} no longer makes it an admin, or the cluster stops reading aws-auth.`,
    fix: "keep it an admin: in system:masters, or with AmazonEKSClusterAdminPolicy at cluster scope.",
  };
}

/** A new admin does not count: nobody has seen it sign in. */
function keepsAnAdmin(snapshot: Snapshot, clusterId: ClusterId): Result | undefined {
  const admins = adminsIn(snapshot.today, clusterId);
  if (admins.some((admin) => accessOf(snapshot, clusterId, admin)?.isAdmin)) return pass();
  const [first] = admins;
  const [cluster] = snapshot.today.at(clusterId, Cluster);
  const rescue = snapshot.isElsewhere(clusterId)
    ? ` ${OTHER_STACKS}`
    : cluster && creatorMayHaveAccess(cluster)
      ? " Only its creator may still get in."
      : "";
  const name = nameOfCluster(snapshot, clusterId);
  if (!first)
    return fail({
      id: "no-admin",
      consequence: () => "",
      affected: cluster ? [cluster] : [],
      onlyWarns: true,
      fault: rescue ? undefined : (): string => `Nobody can manage ${name}. ${OTHER_STACKS}`,
      ...NO_ADMIN,
    });

  const inTwoSteps =
    "add the new admin in one update, check that it can sign in, and remove the old one in the next.";
  return fail({
    id: "last-admin",
    ...lossOfAccess(snapshot, first, accessOf(snapshot, clusterId, first)),
    onlyWarns: rescue !== "",
    affected: cluster ? [cluster] : [],
    consequence: (_, edit) => `${edit} leaves ${name} with none of the admins that it has today.${rescue}`,
    ...(adminsIn(snapshot, clusterId).length > 0 && {
      fix: inTwoSteps,
      amendFix: (): string => inTwoSteps,
    }),
  });
}

export const NO_ADMIN = {
  cause: "its creator gets no access, and this stack gives it no admin.",
  fix: "add an access entry, and associate AmazonEKSClusterAdminPolicy with it at cluster scope.",
};

export const adminsStay = defineCheck<ClusterId>({
  subjects: (today) => today.clusterIdsOf(Cluster, AccessEntry),
  evaluate(clusterId, snapshot) {
    if (!snapshot.hasCluster(clusterId)) return {};
    const today = accessIn(snapshot.today, clusterId);
    const own = snapshot.providersOf(clusterId).flatMap((provider): [string, Result][] => {
      const role = textOf(snapshot.inventory.keysIn(ROLE, snapshot.roleOf(provider), provider)[0]) ?? "";
      const old = today.get(role);
      if (!old || (provider.side === "deployed" && !snapshot.has(provider))) return [];
      const next = accessOf(snapshot, clusterId, old);
      const consequence = (_: string, edit: string): string =>
        `${edit} locks the role that ${named(provider)} signs in with out of ${nameOfCluster(snapshot, clusterId)}. Later updates will fail with Unauthorized or Forbidden.`;
      return [
        [
          provider.urn,
          next && (next.isAdmin || !old.isAdmin)
            ? pass()
            : fail({
                id: "own-role",
                affected: [provider],
                consequence,
                ...lossOfAccess(snapshot, old, next),
              }),
        ],
      ];
    });
    return { admin: keepsAnAdmin(snapshot, clusterId), ...Object.fromEntries(own) };
  },
  isUrgent: true,
  waitsAfter: [Cluster],
});
