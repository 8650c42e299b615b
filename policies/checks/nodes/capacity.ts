import type { ClusterId } from "../../inventory/cluster-id";
import type { Snapshot } from "../../inventory/snapshot";
import { isIgnored, type Resource } from "../../model/resource";
import { at, type Path, textsOf, type Value, valueAt, valuesAlong } from "../../model/value";
import { Cluster } from "../../providers/aws/cluster";
import { CloudFormationStack, ScalingGroup } from "../../providers/aws/compute";
import { FargateProfile, NodeGroup } from "../../providers/aws/eks";
import { isSet } from "../../providers/aws/replaces";
import { NodePool } from "../../providers/kubernetes/karpenter";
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
export const zeroedSize = (snapshot: Snapshot, group: Resource): Size | undefined =>
  (["most", "wanted"] as const).find(
    (size) =>
      sizeOf(group, size) === 0 &&
      (size === "most" || sizeOf(snapshot.reported(group), size) !== 0) &&
      !isIgnored(group, pathOfSize(group, size)),
  );

/** A group or profile that EKS could not create has never run a pod. */
export const hasFailed = (group: Resource): boolean =>
  (NodeGroup.is(group) || FargateProfile.is(group)) && group.outputs.status === "CREATE_FAILED";

export const givesNodes = (snapshot: Snapshot, group: Resource): boolean =>
  !zeroedSize(snapshot, group) && !hasFailed(snapshot.reported(group));

/** State shows no nodes in it, though an autoscaler may have added some since. */
export const seemsIdle = (group: Resource): boolean =>
  sizeOf(group, "wanted") === 0 && (valueAt(group.outputs, pathOfSize(group, "wanted")) ?? 0) === 0;

const builtInPools = (snapshot: Snapshot, cluster: Cluster): Value =>
  isAutoMode(snapshot, cluster) && at(snapshot.inputs(cluster), "computeConfig", "nodePools");

/** The cluster itself is among them if Auto Mode's own pools are on. */
export const capacityIn = (snapshot: Snapshot, clusterId: ClusterId): Resource[] => [
  ...snapshot.at(clusterId, ...CAPACITY).filter((group) => givesNodes(snapshot, group)),
  ...snapshot
    .at(clusterId, Cluster)
    .filter((cluster) => isAutoMode(snapshot, cluster) && isSet(builtInPools(snapshot, cluster))),
];

/** Whether its nodes take only the pods that ask for them. Auto Mode's `system` pool is like that. */
export function isTainted(snapshot: Snapshot, group: Resource): boolean {
  if (Cluster.is(group)) return textsOf(builtInPools(snapshot, group)).join() === "system";
  const effects = ["taints.effect", "spec.template.spec.taints.effect"].flatMap((path) =>
    valuesAlong(group.inputs, path),
  );
  return textsOf(effects).some((effect) => /^no_?(?:schedule|execute)$/i.test(effect));
}
