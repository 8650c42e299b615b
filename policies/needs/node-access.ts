import { mapsIn, modeIn } from "../aws/access";
import { entryTypeOf, fitsEntry, isNodeEntry, NODE_MAKERS, type Nodes, nodesOf } from "../aws/nodes";
import { ENTRY_ELSEWHERE, named } from "../explain/wording";
import { isNodeMapping } from "../formats/aws-auth";
import type { Site } from "../locate/site";
import { groupBy } from "../model/group-by";
import { isOpaque } from "../model/value";
import { Cluster } from "../providers/aws/cluster";
import { AccessEntry, NodeGroup } from "../providers/aws/eks";
import { InstanceProfile } from "../providers/aws/iam";
import { ENTRY } from "../providers/aws/things";
import { AwsAuth } from "../providers/kubernetes/config";
import { pageAt } from "../run/pages";
import { type Key, keyAt, type Reference } from "../world/identity";
import { perWorld, type World } from "../world/world";
import { type Answer, type Broken, broken, defineCheck, holds, UNSEEN } from "./need";
import { ofNodes } from "./of-nodes";

export const cutsOff = (who: string): string =>
  `This update cuts off the nodes of ${who}: they turn NotReady, and new ones cannot join.`;

export function wrongTypeStory(nodes: Nodes, entry: AccessEntry): Pick<Broken, "cause" | "fix"> {
  return {
    cause: `${named(entry)} is for their role, and is not of type ${entryTypeOf(nodes)}. An entry wins over a mapping in aws-auth.`,
    fix: nodes.managedAs
      ? "remove the entry: EKS makes one for this role itself."
      : `set its type to ${entryTypeOf(nodes)}.`,
  };
}

const TOLD_BY = [
  "aws-auth-not-deleted",
  "aws-auth-not-replaced",
  "aws-auth-keeps-nodes",
  "auth-mode-migration-safe",
];

const managedGroupsWith = perWorld((world, role: Key) => groupBy(world.users(role, NodeGroup), world.siteOf));

function admits(world: World, site: Site, nodes: Nodes, role: Key): Answer {
  const { today } = world;
  const [mode, key] = [modeIn(world, site), keyAt(site, ENTRY, role)];
  const shutOut = {
    id: "entry",
    says: cutsOff,
    whom: [nodes.resource],
    foldsUnder: world.lacks(role) ? [...TOLD_BY, "roles-keep-policies"] : TOLD_BY,
    through: [nodes.resource, nodes.maker],
  };
  const fault = (who: string): string => `The nodes of ${who} have no access to their cluster.`;
  const entry = world.thing(key);
  if (AccessEntry.is(entry))
    return fitsEntry(nodes, entry)
      ? holds(entry)
      : broken({
          ...shutOut,
          ...wrongTypeStory(nodes, entry),
          fault,
          id: today.thing(key) ? "entry" : "type",
          by: [entry],
        });

  const managedIn = (some: World): NodeGroup[] => managedGroupsWith(some, role).get(site) ?? [];
  const [last] = managedIn(today);
  // In the other modes the group's access entry outlives it.
  if (last && mode === "CONFIG_MAP" && !nodes.managedAs && managedIn(world).length === 0)
    return broken({
      ...{ ...shutOut, id: "unmapped", by: managedIn(today), ownsStory: true },
      cause: `${named(last)} is the last managed one with their role. EKS removes the role from aws-auth when it goes, even if the program maps it.`,
      fix: `keep the node group until the other nodes have a role of their own, or an access entry: see ${pageAt("guides/access-entries.md")}.`,
    });
  const maps = mapsIn(world, site);
  const mapped = maps.flatMap((map) => map.get(role) ?? []).find(({ mapping }) => isNodeMapping(mapping));
  if (mapped) return holds(mapped.map, ...world.at(site, Cluster));
  if (!world.lacks(key) && (nodes.managedAs || nodes.use === "autoNode" || last)) return holds(last);
  if (
    world
      .at(site, AwsAuth)
      .some(({ inputs }) => isOpaque(inputs.data) || Object.values(inputs.data ?? {}).some(isOpaque))
  )
    return UNSEEN;
  return broken({
    ...{ ...shutOut, by: [world.lacks(key)] },
    cause: "their role has no access entry, and no mapping for nodes in aws-auth.",
    fix: `first deploy an access entry of type ${entryTypeOf(nodes)} for it. ${ENTRY_ELSEWHERE}`,
    fault: mode === "API" || maps.length > 0 ? fault : undefined,
  });
}

/** Where nothing else tells the cluster of some nodes, what lets their role in does. */
const sitesThatKnow = perWorld((world, role: Reference | undefined): Site[] => {
  const knowers = [...world.users(role, AccessEntry).filter(isNodeEntry), ...world.users(role, NodeGroup)];
  const mapping = world
    .sitesOf(AwsAuth)
    .filter((site) => mapsIn(world, site).some((map) => map.has(String(role))));
  return [...new Set([...knowers.flatMap((each) => world.siteOf(each) ?? []), ...mapping])];
});

export const nodesAreAdmitted = defineCheck({
  ...ofNodes(NODE_MAKERS, (maker, world) => {
    const nodes = nodesOf(world, maker);
    const { role } = nodes ?? {};
    if (!nodes?.isMarked || typeof role !== "string") return {};
    const { today } = world;
    const roleToday = nodesOf(today, world.asToday(maker))?.role;
    const sites = nodes.site ? [nodes.site] : sitesThatKnow(today, roleToday);
    return Object.fromEntries(
      sites.filter(world.hasSite).map((site) => [site, admits(world, site, nodes, role)]),
    );
  }),
  inGap: "blocks",
  stops: { preview: [AccessEntry, InstanceProfile] },
  awaitsUsers: [InstanceProfile],
});
