import { ENTRY_ELSEWHERE, named } from "../../explain/wording";
import { isNodeMapping } from "../../formats/aws-auth";
import type { ClusterId } from "../../inventory/cluster-id";
import { type Key, keyAt, type Reference } from "../../inventory/identity";
import { perSnapshot, type Snapshot } from "../../inventory/snapshot";
import { groupBy } from "../../model/group-by";
import type { Resource } from "../../model/resource";
import { isOpaque, textOf, valuesAlong } from "../../model/value";
import { Cluster } from "../../providers/aws/cluster";
import { AccessEntry, AccessPolicy, NodeGroup } from "../../providers/aws/eks";
import { ENTRY } from "../../providers/aws/object-kinds";
import { AwsAuth } from "../../providers/kubernetes/config";
import { pageAt } from "../../run/pages";
import { defineCheck, fail, type Fail, NOT_VISIBLE, pass, type Result } from "../check";
import { ofNodes } from "../nodes/node-subjects";
import { entryTypeOf, fitsEntry, isNodeEntry, NODE_MAKERS, type Nodes, nodesOf } from "../nodes/nodes";
import { mapsIn, modeIn } from "./principals";

const CUT_OFF = "they turn NotReady, and new ones cannot join.";

export const cutsOff = (who: string, edit: string): string =>
  `${edit} cuts off the nodes of ${who}: ${CUT_OFF}`;

export function explainWrongType(nodes: Nodes, entry: AccessEntry): Pick<Fail, "cause" | "fix"> {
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

const managedGroupsWith = perSnapshot((snapshot, role: Key) =>
  groupBy(snapshot.users(role, NodeGroup), snapshot.clusterIdOf),
);

/** An entry of type EC2 gives Auto Mode's nodes no rights by itself. */
function keepsAutoNodePolicy(snapshot: Snapshot, key: Key, entry: AccessEntry, nodes: Nodes): Result {
  const giversIn = (some: Snapshot): Resource[] =>
    [some.get(key) ?? [], ...some.users(key, AccessPolicy)]
      .flat()
      .filter(({ inputs }) =>
        ["policyArn", "accessPolicies.policyArn"]
          .flatMap((path) => valuesAlong(inputs, path))
          .some((arn) => isOpaque(arn) || textOf(arn)?.endsWith("/AmazonEKSAutoNodePolicy")),
      );
  const had = nodes.use === "autoNode" ? giversIn(snapshot.today) : [];
  if (had.length === 0 || giversIn(snapshot).length > 0) return pass(entry);
  return fail({
    id: "entry",
    by: had,
    affected: [nodes.resource],
    consequence: cutsOff,
    cause: "the access entry of their role no longer has AmazonEKSAutoNodePolicy.",
    fix: "keep that policy associated with the entry.",
  });
}

function admits(snapshot: Snapshot, clusterId: ClusterId, nodes: Nodes, role: Key): Result {
  const { today } = snapshot;
  const mode = modeIn(snapshot, clusterId);
  const key = keyAt(clusterId, ENTRY, role);
  const shutOut = {
    id: "entry",
    consequence: (who: string, edit: string, culprit: Resource): string =>
      culprit.urn === nodes.resource.urn ? `${edit} cuts off its nodes: ${CUT_OFF}` : cutsOff(who, edit),
    affected: [nodes.resource],
    foldsUnder: snapshot.lacks(role) ? [...TOLD_BY, "roles-keep-policies"] : TOLD_BY,
    through: [nodes.resource, nodes.maker],
  };
  const fault = (who: string): string => `The nodes of ${who} have no access to their cluster.`;
  const entry = snapshot.get(key);
  if (AccessEntry.is(entry))
    return fitsEntry(nodes, entry)
      ? keepsAutoNodePolicy(snapshot, key, entry, nodes)
      : fail({
          ...shutOut,
          ...explainWrongType(nodes, entry),
          fault,
          id: today.get(key) ? "entry" : "type",
          by: [entry],
        });

  const managedIn = (some: Snapshot): NodeGroup[] => managedGroupsWith(some, role).get(clusterId) ?? [];
  const [last] = managedIn(today);
  // In the other modes the group's access entry outlives it.
  if (last && mode === "CONFIG_MAP" && !nodes.managedAs && managedIn(snapshot).length === 0)
    return fail({
      ...shutOut,
      id: "unmapped",
      by: managedIn(today),
      explainsLoss: true,
      cause: `${named(last)} is the last managed one with their role. EKS removes the role from aws-auth when the group is deleted, even if the program maps it.`,
      fix: `keep the node group until the other nodes have a role of their own, or an access entry: see ${pageAt("guides/access-entries.md")}.`,
    });
  const maps = mapsIn(snapshot, clusterId);
  const mapped = maps.flatMap((map) => map.get(role) ?? []).find(({ mapping }) => isNodeMapping(mapping));
  if (mapped) return pass(mapped.map, ...snapshot.at(clusterId, Cluster));
  if (!snapshot.lacks(key) && (nodes.managedAs || nodes.use === "autoNode" || last)) return pass(last);
  if (
    snapshot
      .at(clusterId, AwsAuth)
      .some(({ inputs }) => isOpaque(inputs.data) || Object.values(inputs.data ?? {}).some(isOpaque))
  )
    return NOT_VISIBLE;
  return fail({
    ...shutOut,
    by: [snapshot.lacks(key)],
    cause: "their role has no access entry, and no mapping for nodes in aws-auth.",
    fix: `first deploy an access entry of type ${entryTypeOf(nodes)} for it. ${ENTRY_ELSEWHERE}`,
    fault: mode === "API" || maps.length > 0 ? fault : undefined,
  });
}

/** Where nothing else tells the cluster of some nodes, what lets their role in does. */
const clustersThatAdmit = perSnapshot((snapshot, role: Reference | undefined): ClusterId[] => {
  const knowers = [
    ...snapshot.users(role, AccessEntry).filter(isNodeEntry),
    ...snapshot.users(role, NodeGroup),
  ];
  const mapping = snapshot
    .clusterIdsOf(AwsAuth)
    .filter((clusterId) => mapsIn(snapshot, clusterId).some((map) => map.has(String(role))));
  return [...new Set([...knowers.flatMap((each) => snapshot.clusterIdOf(each) ?? []), ...mapping])];
});

export const nodesAreAdmitted = defineCheck({
  ...ofNodes(NODE_MAKERS, (maker, snapshot) => {
    const nodes = nodesOf(snapshot, maker);
    const { role } = nodes ?? {};
    if (!nodes?.isMarked || typeof role !== "string") return {};
    const { today } = snapshot;
    const roleToday = nodesOf(today, snapshot.asToday(maker))?.role;
    const clusterIds = nodes.clusterId ? [nodes.clusterId] : clustersThatAdmit(today, roleToday);
    return Object.fromEntries(
      clusterIds
        .filter(snapshot.hasCluster)
        .map((clusterId) => [clusterId, admits(snapshot, clusterId, nodes, role)]),
    );
  }),
  inGap: "blocks",
  isUrgent: true,
  waitsAfter: [Cluster, AwsAuth],
});
