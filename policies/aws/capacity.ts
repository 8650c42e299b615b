import type { Site } from "../locate/site";
import type { Resource } from "../model/resource";
import { at, type Path, textsOf, type Value, valueAt, valuesAlong } from "../model/value";
import { isIgnored } from "../plan/inputs";
import { Cluster } from "../providers/aws/cluster";
import { CloudFormationStack, ScalingGroup } from "../providers/aws/compute";
import { FargateProfile, NodeGroup } from "../providers/aws/eks";
import { isSet } from "../providers/aws/replaces";
import { NodePool } from "../providers/kubernetes/karpenter";
import type { World } from "../world/world";
import { isAutoMode } from "./nodes";

/** What gives a cluster nodes. An instance profile alone does not. */
export const CAPACITY = [NodeGroup, FargateProfile, ScalingGroup, CloudFormationStack, NodePool] as const;

type Size = "most" | "wanted";

export const pathOfSize = (group: Resource, size: Size): Path =>
  NodeGroup.is(group)
    ? ["scalingConfig", size === "most" ? "maxSize" : "desiredSize"]
    : [size === "most" ? "maxSize" : "desiredCapacity"];
export const sizeOf = (group: Resource, size: Size): Value => valueAt(group.inputs, pathOfSize(group, size));

/** The size that has just been set to 0. An autoscaler may raise a `desiredSize` that was deployed as 0. */
export const zeroedSize = (world: World, group: Resource): Size | undefined =>
  (["most", "wanted"] as const).find(
    (size) =>
      sizeOf(group, size) === 0 &&
      (size === "most" || sizeOf(world.reported(group), size) !== 0) &&
      !isIgnored(group, pathOfSize(group, size)),
  );

/** A group or profile that EKS could not create has never run a pod. */
export const hasFailed = (group: Resource): boolean =>
  (NodeGroup.is(group) || FargateProfile.is(group)) && group.outputs.status === "CREATE_FAILED";

export const givesNodes = (world: World, group: Resource): boolean =>
  !zeroedSize(world, group) && !hasFailed(world.reported(group));

/** State shows no nodes in it, though an autoscaler may have added some since. */
export const seemsIdle = (group: Resource): boolean =>
  sizeOf(group, "wanted") === 0 && (valueAt(group.outputs, pathOfSize(group, "wanted")) ?? 0) === 0;

const builtInPools = (world: World, cluster: Cluster): Value =>
  isAutoMode(world, cluster) && at(world.inputs(cluster), "computeConfig", "nodePools");

/** The cluster itself is among them if Auto Mode's own pools are on. */
export const capacityIn = (world: World, site: Site): Resource[] => [
  ...world.at(site, ...CAPACITY).filter((group) => givesNodes(world, group)),
  ...world
    .at(site, Cluster)
    .filter((cluster) => isAutoMode(world, cluster) && isSet(builtInPools(world, cluster))),
];

/** Whether its nodes take only the pods that ask for them. Auto Mode's `system` pool is like that. */
export function isTainted(world: World, group: Resource): boolean {
  if (Cluster.is(group)) return textsOf(builtInPools(world, group)).join() === "system";
  const effects = ["taints.effect", "spec.template.spec.taints.effect"].flatMap((path) =>
    valuesAlong(group.inputs, path),
  );
  return textsOf(effects).some((effect) => /^no_?(?:schedule|execute)$/i.test(effect));
}
