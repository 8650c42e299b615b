// The one model of nodes: what starts them, the role that they sign in with, and their cluster.
import { entryTypeFor, NODE_IDENTITIES, type NodeIdentity } from "../formats/node-identity";
import type { Site } from "../locate/site";
import type { Resource } from "../model/resource";
import { at, textOf } from "../model/value";
import { AUTO_NODE_ROLE, Cluster } from "../providers/aws/cluster";
import { CloudFormationStack, Launcher, LaunchTemplate, ScalingGroup } from "../providers/aws/compute";
import { AccessEntry, FargateProfile, NodeGroup } from "../providers/aws/eks";
import { Attachment, InstanceProfile } from "../providers/aws/iam";
import { PROFILE, ROLE } from "../providers/aws/things";
import { NodeClass } from "../providers/kubernetes/karpenter";
import type { Reference } from "../world/identity";
import { perWorld, type World } from "../world/world";

export const NODE_MAKERS = [NodeGroup, FargateProfile, Cluster, NodeClass, LaunchTemplate, Launcher] as const;

export interface Nodes {
  readonly maker: Resource;
  /** What a finding names: their instance profile if they have one, and else their maker. */
  readonly resource: Resource;
  readonly use: "node" | "autoNode" | "fargate";
  readonly site?: Site;
  readonly profile?: Reference;
  readonly role?: Reference;
  /** Set for managed nodes. EKS maps their roles itself, in this way, and gives them access entries. */
  readonly managedAs?: NodeIdentity;
  /** An instance profile may just as well belong to a bastion, which nothing would mark as nodes. */
  readonly isMarked: boolean;
}

export const isAutoMode = (world: World, cluster: Cluster): boolean =>
  at(world.inputs(cluster), "computeConfig", "enabled") === true;

export const isNodeEntry = ({ inputs }: AccessEntry): boolean =>
  typeof inputs.type === "string" && inputs.type !== "STANDARD";

/** The groups that start nodes from a launch template or configuration. */
export const groupsOf = (world: World, launcher: Resource): Resource[] => [
  ...world.users(world.keyOf(launcher), NodeGroup, ScalingGroup),
  ...world.users(launcher.urn, ScalingGroup, CloudFormationStack),
];

const isForNodes = perWorld(
  (world, role: Reference | undefined): boolean =>
    world.users(role, AccessEntry).some(isNodeEntry) ||
    world
      .users(role, Attachment)
      .some(({ inputs }) => textOf(inputs.policyArn)?.includes("/AmazonEKSWorkerNode")),
);

/** Undefined if it starts none. */
export function nodesOf(world: World, maker: Resource): Nodes | undefined {
  const own: Omit<Nodes, "use"> = {
    maker,
    resource: maker,
    site: world.siteOf(maker),
    role: world.ref(maker, ROLE),
    isMarked: true,
  };
  if (FargateProfile.is(maker)) return { ...own, use: "fargate", managedAs: NODE_IDENTITIES.fargate };
  if (NodeGroup.is(maker)) {
    const isWindows = textOf(maker.inputs.amiType)?.startsWith("WINDOWS");
    return { ...own, use: "node", managedAs: NODE_IDENTITIES[isWindows ? "windows" : "linux"] };
  }
  if (Cluster.is(maker))
    return isAutoMode(world, maker)
      ? { ...own, use: "autoNode", role: world.ref(maker, AUTO_NODE_ROLE) }
      : undefined;
  if (own.role && !InstanceProfile.is(maker))
    return { ...own, use: maker.type.includes("eks.amazonaws.com") ? "autoNode" : "node" };

  const { today } = world;
  const deployed = world.asToday(maker);
  const groups = groupsOf(today, deployed);
  if (groups.length > 0 && !groups.some((group) => world.now(group))) return undefined;
  const profile = InstanceProfile.is(maker) ? world.keyOf(maker) : world.ref(maker, PROFILE);
  const site = own.site ?? groups.map(today.siteOf).find(Boolean);
  const roleToday = today.ref(today.thing(today.ref(deployed, PROFILE)), ROLE);
  const isMarked = site !== undefined || isForNodes(today, roleToday);
  const resource = world.thing(profile);
  return world.hasSite(site)
    ? {
        maker,
        resource: resource ?? maker,
        use: "node",
        site,
        profile,
        role: world.ref(resource, ROLE),
        isMarked,
      }
    : undefined;
}

/** The nodes that run with a role. With a `site`: those of that cluster, and those whose cluster cannot be told. */
export function nodesWithRole(world: World, role: Reference | undefined, site?: Site): Nodes[] {
  const launchers = world
    .users(role, InstanceProfile)
    .flatMap((profile) => world.users(world.keyOf(profile), LaunchTemplate, Launcher, NodeClass));
  return [...world.users(role, NodeGroup, FargateProfile, Cluster, NodeClass), ...launchers]
    .flatMap((maker) => nodesOf(world, maker) ?? [])
    .filter(
      (nodes) =>
        nodes.isMarked && nodes.role === role && (site === undefined || (nodes.site ?? site) === site),
    );
}

export const entryTypeOf = ({ use, managedAs }: Nodes): string =>
  use === "autoNode" ? "EC2" : managedAs ? entryTypeFor(managedAs) : "EC2_LINUX";

/** Nothing shows the operating system of nodes that EKS does not manage. */
export const fitsEntry = (nodes: Nodes, { inputs: { type = "STANDARD" } }: AccessEntry): boolean =>
  typeof type !== "string" ||
  type === entryTypeOf(nodes) ||
  (nodes.use === "node" && !nodes.managedAs && /^(?:EC2|HYBRID|HYPERPOD)/.test(type));
