// The nodes that stay, at their largest, have room for what the pods request. Only the cluster shows a node's size.
import { nameOfCluster } from "../../explain/wording";
import { parseQuantity } from "../../formats/quantity";
import type { ClusterId } from "../../inventory/cluster-id";
import type { Snapshot } from "../../inventory/snapshot";
import type { Resource } from "../../model/resource";
import { at, valueAt, valuesAlong } from "../../model/value";
import { NodeGroup } from "../../providers/aws/eks";
import { NodePool } from "../../providers/kubernetes/karpenter";
import {
  Deployment,
  Rollout,
  RunningNode,
  RunningPod,
  StatefulSet,
} from "../../providers/kubernetes/workloads";
import { defineCheck, fail, NOT_VISIBLE, pass, type Result } from "../check";
import { fewestReplicas } from "../workloads/pods";
import { capacityIn, sizeOf } from "./capacity";
import { liveNodesOf, otherLiveNodes } from "./node-labels";

const UNITS = {
  cpu: (amount: number): string => `${amount.toFixed(1)} CPUs`,
  memory: (amount: number): string => `${(amount / 2 ** 30).toFixed(1)} GiB of memory`,
};
type Quantity = keyof typeof UNITS;

const sum = (amounts: readonly number[]): number => amounts.reduce((total, each) => total + each, 0);

/** A container with only a limit requests that much. */
function requestedBy(snapshot: Snapshot, workload: Resource, quantity: Quantity): number {
  const replicas = fewestReplicas(snapshot, workload) ?? 1;
  const ofPod = valuesAlong(workload.inputs, "spec.template.spec.containers.resources").map(
    (resources) =>
      parseQuantity(at(resources, "requests", quantity) ?? at(resources, "limits", quantity)) ?? 0,
  );
  return typeof replicas === "number" ? replicas * sum(ofPod) : 0;
}

const allocatableOn = ({ inputs }: Resource, quantity: Quantity): number =>
  parseQuantity(valueAt(inputs, ["status", "allocatable", quantity])) ?? Infinity;

/** Anything but a managed group that runs today may grow as it needs to. */
function roomIn(snapshot: Snapshot, clusterId: ClusterId, giver: Resource, quantity: Quantity): number {
  const nodes = NodeGroup.is(giver) ? liveNodesOf(snapshot, clusterId, giver) : undefined;
  const most = sizeOf(giver, "most");
  if (!nodes || typeof most !== "number") return Infinity;
  return most * nodes.reduce((largest, node) => Math.max(largest, allocatableOn(node, quantity)), 0);
}

function hasRoom(snapshot: Snapshot, clusterId: ClusterId, quantity: Quantity): Result {
  const givers = capacityIn(snapshot, clusterId);
  const room =
    sum(givers.map((giver) => roomIn(snapshot, clusterId, giver, quantity))) +
    sum(otherLiveNodes(snapshot, clusterId).map((node) => allocatableOn(node, quantity)));
  // `clustersHaveNodes` reports the loss of them all.
  if (room === Infinity || givers.length === 0)
    return snapshot === snapshot.today ? pass(...givers) : NOT_VISIBLE;
  const workloads = snapshot.at(clusterId, Deployment, StatefulSet, Rollout, RunningPod);
  const requested = sum(workloads.map((each) => requestedBy(snapshot, each, quantity)));
  if (requested <= room || !snapshot.hasSeenAll(clusterId, RunningNode, NodePool)) return pass(...givers);
  return fail({
    id: "room",
    affected: [],
    through: workloads,
    blamesOne: true,
    onlyWarns: true,
    explainsLoss: true,
    consequence: (_, edit) =>
      `${edit} leaves ${nameOfCluster(snapshot, clusterId)} with too little room. Its pods request ${UNITS[quantity](requested)}, and its nodes can have ${UNITS[quantity](room)} at most.`,
    cause: "the node groups that stay cannot grow past their maxSize.",
    fix: "first raise the maxSize of a group that stays, or add another.",
  });
}

export const podsHaveRoom = defineCheck<ClusterId>({
  subjects: (today) => today.clusterIdsOf(RunningNode),
  evaluate: (clusterId, snapshot) => ({
    cpu: hasRoom(snapshot, clusterId, "cpu"),
    memory: hasRoom(snapshot, clusterId, "memory"),
  }),
});
