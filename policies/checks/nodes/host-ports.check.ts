// A node can run only one pod with a host port. A rollout that stops no pod first needs one node more.
import type { Snapshot } from "../../inventory/snapshot";
import type { Resource } from "../../model/resource";
import { at, valuesAlong } from "../../model/value";
import { NodeGroup } from "../../providers/aws/eks";
import { Deployment, StatefulSet } from "../../providers/kubernetes/workloads";
import { defineCheck, fail, NOT_VISIBLE, ofEach, pass } from "../check";
import { fewestReplicas } from "../workloads/pods";
import { sizeOf } from "./capacity";
import { nodeSetsIn } from "./node-labels";
import { meetsSelectors, placementOf, podTemplateOf, tolerates } from "./placement";

function takesHostPort(workload: Resource): boolean {
  const pod = at(podTemplateOf(workload), "spec");
  return valuesAlong(pod, "containers.ports").some(
    (port) => at(pod, "hostNetwork") === true || ![undefined, 0].includes(at(port, "hostPort") as number),
  );
}

/** By default a quarter of the pods may be unavailable, rounded down. */
function needsSpareNode(workload: Resource, replicas: number): boolean {
  if (!Deployment.is(workload)) return false;
  const strategy = at(workload.inputs, "spec", "strategy");
  const unavailable = at(strategy, "rollingUpdate", "maxUnavailable") ?? "25%";
  const count = typeof unavailable === "string" ? (parseFloat(unavailable) * replicas) / 100 : unavailable;
  const hasNoSurge = [0, "0%"].some((none) => at(strategy, "rollingUpdate", "maxSurge") === none);
  return at(strategy, "type") !== "Recreate" && !hasNoSurge && typeof count === "number" && count < 1;
}

/** Anything but a managed group may have any number. */
function nodesFor(snapshot: Snapshot, workload: Resource): number {
  const placement = placementOf(workload);
  return nodeSetsIn(snapshot, snapshot.clusterIdOf(workload) ?? "")
    .filter(
      ({ labels, taints }) => meetsSelectors(labels, placement) !== false && tolerates(placement, taints),
    )
    .map(({ giver }) => (NodeGroup.is(giver) ? sizeOf(giver, "wanted") : undefined))
    .reduce<number>((total, size) => total + (typeof size === "number" ? size : Infinity), 0);
}

/** It only warns, since an autoscaler may add the node. */
export const hostPortsHaveNodes = defineCheck(
  ofEach([Deployment, StatefulSet], (workload, snapshot) => {
    const replicas = takesHostPort(workload) ? (fewestReplicas(snapshot, workload) ?? 1) : 0;
    if (typeof replicas !== "number") return { ports: NOT_VISIBLE };
    if (replicas === 0) return { ports: pass(workload) };
    const needed = replicas + (needsSpareNode(workload, replicas) ? 1 : 0);
    const nodes = nodesFor(snapshot, workload);
    // With no node at all, either none is seen, or `workloadsHaveNodes` reports it.
    if (nodes === 0 || needed <= nodes) return { ports: pass(workload) };
    return {
      ports: fail({
        id: "host-port",
        through: nodeSetsIn(snapshot, snapshot.clusterIdOf(workload) ?? "").map(({ giver }) => giver),
        blamesOne: true,
        onlyWarns: true,
        isEdit: true,
        consequence: (who, edit) =>
          `${edit} leaves ${who} with too few nodes. It needs ${needed} to roll out, and ${nodes} fit. A pod will stay Pending unless an autoscaler adds one.`,
        cause: "its pods take a port on their node, so no two can share one.",
        fix: "add a node, or let the rollout stop a pod first with maxUnavailable.",
      }),
    };
  }),
);
