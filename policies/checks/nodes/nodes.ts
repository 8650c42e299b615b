// The one model of nodes: what starts them, the role that they sign in with, and their cluster.
import { entryTypeFor, NODE_IDENTITIES, type NodeIdentity } from "../../formats/node-identity";
import type { ClusterId } from "../../inventory/cluster-id";
import type { Reference } from "../../inventory/identity";
import { oncePerSnapshot, perSnapshot, type Snapshot } from "../../inventory/snapshot";
import { groupBy } from "../../model/group-by";
import type { Resource } from "../../model/resource";
import { at, itemsOf, textOf, type Value } from "../../model/value";
import { AUTO_NODE_ROLE, Cluster } from "../../providers/aws/cluster";
import {
  CloudFormationStack,
  LaunchConfiguration,
  LaunchTemplate,
  ScalingGroup,
} from "../../providers/aws/compute";
import { AccessEntry, FargateProfile, NodeGroup } from "../../providers/aws/eks";
import { Attachment, InstanceProfile } from "../../providers/aws/iam";
import { PROFILE, ROLE } from "../../providers/aws/object-kinds";
import { NodeClass } from "../../providers/kubernetes/karpenter";

export const NODE_MAKERS = [
  NodeGroup,
  FargateProfile,
  Cluster,
  NodeClass,
  LaunchTemplate,
  LaunchConfiguration,
] as const;

export interface Nodes {
  readonly maker: Resource;
  /** What a finding names: their instance profile if they have one, and else their maker. */
  readonly resource: Resource;
  readonly use: "node" | "autoNode" | "fargate";
  readonly clusterId?: ClusterId;
  readonly profile?: Reference;
  readonly role?: Reference;
  /** Set for managed nodes. EKS maps their roles itself, in this way, and gives them access entries. */
  readonly managedAs?: NodeIdentity;
  /** An instance profile may just as well belong to a bastion, which nothing would mark as nodes. */
  readonly isMarked: boolean;
}

export const isAutoMode = (snapshot: Snapshot, cluster: Cluster): boolean =>
  at(snapshot.inputs(cluster), "computeConfig", "enabled") === true;

export const isNodeEntry = ({ inputs }: AccessEntry): boolean =>
  typeof inputs.type === "string" && inputs.type !== "STANDARD";

/** The groups that start nodes from a launch template or configuration. */
export const groupsOf = (snapshot: Snapshot, launcher: Resource): Resource[] => [
  ...snapshot.users(snapshot.keyOf(launcher), NodeGroup, ScalingGroup),
  ...snapshot.users(launcher.urn, ScalingGroup, CloudFormationStack),
];

const isForNodes = perSnapshot(
  (snapshot, role: Reference | undefined): boolean =>
    snapshot.users(role, AccessEntry).some(isNodeEntry) ||
    snapshot
      .users(role, Attachment)
      .some(({ inputs }) => textOf(inputs.policyArn)?.includes("/AmazonEKSWorkerNode")),
);

/** Undefined if it starts none. */
export function nodesOf(snapshot: Snapshot, maker: Resource): Nodes | undefined {
  const own: Omit<Nodes, "use"> = {
    maker,
    resource: maker,
    clusterId: snapshot.clusterIdOf(maker),
    role: snapshot.ref(maker, ROLE),
    isMarked: true,
  };
  if (FargateProfile.is(maker)) return { ...own, use: "fargate", managedAs: NODE_IDENTITIES.fargate };
  if (NodeGroup.is(maker)) {
    const isWindows = textOf(maker.inputs.amiType)?.startsWith("WINDOWS");
    return { ...own, use: "node", managedAs: NODE_IDENTITIES[isWindows ? "windows" : "linux"] };
  }
  if (Cluster.is(maker))
    return isAutoMode(snapshot, maker)
      ? { ...own, use: "autoNode", role: snapshot.ref(maker, AUTO_NODE_ROLE) }
      : undefined;
  if (own.role && !InstanceProfile.is(maker))
    return { ...own, use: maker.type.includes("eks.amazonaws.com") ? "autoNode" : "node" };

  const { today } = snapshot;
  const deployed = snapshot.asToday(maker);
  const groups = groupsOf(today, deployed);
  if (groups.length > 0 && !groups.some((group) => snapshot.now(group))) return undefined;
  const profile = InstanceProfile.is(maker) ? snapshot.keyOf(maker) : snapshot.ref(maker, PROFILE);
  const clusterId = own.clusterId ?? groups.map(today.clusterIdOf).find(Boolean);
  const roleToday = today.ref(today.get(today.ref(deployed, PROFILE)), ROLE);
  const isMarked = clusterId !== undefined || isForNodes(today, roleToday);
  const resource = snapshot.get(profile);
  return snapshot.hasCluster(clusterId)
    ? {
        maker,
        resource: resource ?? maker,
        use: "node",
        clusterId,
        profile,
        role: snapshot.ref(resource, ROLE),
        isMarked,
      }
    : undefined;
}

/** The nodes that run with a role. With a `clusterId`: those of that cluster, and those whose cluster cannot be told. */
export function nodesWithRole(
  snapshot: Snapshot,
  role: Reference | undefined,
  clusterId?: ClusterId,
): Nodes[] {
  const launchers = snapshot
    .users(role, InstanceProfile)
    .flatMap((profile) =>
      snapshot.users(snapshot.keyOf(profile), LaunchTemplate, LaunchConfiguration, NodeClass),
    );
  return [...snapshot.users(role, NodeGroup, FargateProfile, Cluster, NodeClass), ...launchers]
    .flatMap((maker) => nodesOf(snapshot, maker) ?? [])
    .filter(
      (nodes) =>
        nodes.isMarked &&
        nodes.role === role &&
        (clusterId === undefined || (nodes.clusterId ?? clusterId) === clusterId),
    );
}

/** Nodes whose role is given as text: an ARN for managed nodes, and only a name for the others. */
export type NodesWithArn = Nodes & { readonly roleArn: string };

function roleIn(resource: Resource): Value {
  if (NodeGroup.is(resource)) return resource.inputs.nodeRoleArn;
  if (FargateProfile.is(resource)) return resource.inputs.podExecutionRoleArn;
  if (InstanceProfile.is(resource)) return resource.inputs.role ?? itemsOf(resource.inputs.roles)[0];
  return NodeClass.is(resource) ? at(resource.inputs, "spec", "role") : undefined;
}

const nodesByCluster = oncePerSnapshot((snapshot) => {
  // A profile that nothing here launches is used from elsewhere.
  const idle = snapshot
    .all(InstanceProfile)
    .filter(
      (profile) => snapshot.users(snapshot.keyOf(profile), LaunchTemplate, LaunchConfiguration).length === 0,
    );
  const all = [
    ...snapshot.all(NodeGroup, FargateProfile, NodeClass, LaunchTemplate, LaunchConfiguration),
    ...idle,
  ]
    .flatMap((maker) => nodesOf(snapshot, maker) ?? [])
    .flatMap((nodes): NodesWithArn | [] => {
      const roleArn = textOf(roleIn(nodes.resource));
      return roleArn ? { ...nodes, roleArn } : [];
    });
  return groupBy(all, ({ resource, clusterId }) =>
    InstanceProfile.is(resource) ? "any" : snapshot.clusterAt(clusterId),
  );
});

/** A cluster's own nodes, and all that have an instance profile: a mapping of their role may be all that ties them to it. */
export const nodesNear = (snapshot: Snapshot, cluster: Cluster | undefined): NodesWithArn[] =>
  [cluster, "any" as const].flatMap((key) => nodesByCluster(snapshot).get(key) ?? []);

/** Whether more than a mapping of their role shows that they belong to this cluster. */
export const belongsTo = (snapshot: Snapshot, nodes: Nodes, cluster: Cluster | undefined): boolean =>
  NodeClass.is(nodes.resource) || (cluster !== undefined && snapshot.clusterAt(nodes.clusterId) === cluster);

/** What this snapshot has in the place of some of today's nodes. */
export function nodesNow(snapshot: Snapshot, { maker }: Nodes): Nodes | undefined {
  const now = snapshot.now(maker);
  return now && nodesOf(snapshot, now);
}

export const entryTypeOf = ({ use, managedAs }: Nodes): string =>
  use === "autoNode" ? "EC2" : managedAs ? entryTypeFor(managedAs) : "EC2_LINUX";

/** Nothing shows the operating system of nodes that EKS does not manage. */
export const fitsEntry = (nodes: Nodes, { inputs: { type = "STANDARD" } }: AccessEntry): boolean =>
  typeof type !== "string" ||
  type === entryTypeOf(nodes) ||
  (nodes.use === "node" && !nodes.managedAs && /^(?:EC2|HYBRID|HYPERPOD)/.test(type));
