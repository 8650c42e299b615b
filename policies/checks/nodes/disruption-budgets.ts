import type { ClusterId } from "../../inventory/cluster-id";
import { perSnapshot, type Snapshot } from "../../inventory/snapshot";
import { at, contains, isProps, keysOf, UNKNOWN, type Value } from "../../model/value";
import { LABEL } from "../../providers/kubernetes/object-kinds";
import { Deployment, DisruptionBudget, StatefulSet } from "../../providers/kubernetes/workloads";
import { fewestReplicas } from "../workloads/pods";

/** The pods that a budget covers, if the stacks declare how many there are. */
function podsUnder(snapshot: Snapshot, budget: DisruptionBudget): number | undefined {
  const wanted = at(budget.inputs, "spec", "selector", "matchLabels");
  if (!isProps(wanted)) return undefined;
  const { inventory } = snapshot;
  const labels = inventory.keysIn(LABEL, wanted, budget).filter((key) => typeof key === "string");
  const workloads =
    keysOf(wanted).length > 0
      ? snapshot.usersOfAll(labels, LABEL, Deployment, StatefulSet)
      : snapshot
          .at(snapshot.clusterIdOf(budget), Deployment, StatefulSet)
          .filter((workload) => inventory.namespaceOf(workload) === inventory.namespaceOf(budget));
  const counts = workloads.map((workload): Value => fewestReplicas(snapshot, workload));
  return counts.length > 0 && counts.every((count) => typeof count === "number")
    ? counts.reduce((sum, count) => sum + count)
    : undefined;
}

export function allowsNoEviction(snapshot: Snapshot, budget: DisruptionBudget): boolean {
  const most: Value = at(budget.inputs, "spec", "maxUnavailable");
  const least: Value = at(budget.inputs, "spec", "minAvailable");
  const pods = podsUnder(snapshot, budget);
  if (pods === 0) return false;
  if (most === 0 || most === "0%" || least === "100%") return true;
  // Kubernetes rounds a percentage up.
  const needed = typeof least === "string" ? Math.ceil(((pods ?? 0) * Number.parseInt(least)) / 100) : least;
  return pods !== undefined && typeof needed === "number" && needed >= pods;
}

/** A budget that is relaxed in the same update may come after the nodes, but it comes within the time that EKS waits. */
export const blockingBudgets = perSnapshot((snapshot, clusterId: ClusterId): DisruptionBudget[] =>
  snapshot.at(clusterId, DisruptionBudget).filter((budget) => allowsNoEviction(snapshot, budget)),
);

export const unknownBudgets = perSnapshot((snapshot, clusterId: ClusterId): DisruptionBudget[] =>
  snapshot.at(clusterId, DisruptionBudget).filter(({ inputs }) => contains(inputs.spec, UNKNOWN)),
);
