import { at, contains, isProps, keysOf, UNKNOWN, type Value } from "../model/value";
import { groupBy, perPlanState } from "../plan/memo";
import type { Plan } from "../plan/plan";
import type { Cluster } from "../providers/aws/cluster";
import type { KubernetesObject } from "../providers/kubernetes/object";
import { namespaceOf } from "../providers/kubernetes/provider";
import { Deployment, DisruptionBudget, StatefulSet } from "../providers/kubernetes/workloads";
import { siteOfCluster } from "../locate/site";
import { worldsOf } from "../world/world";
import { fewestReplicas } from "./pods";

const budgetsOn = (plan: Plan, cluster: Cluster): DisruptionBudget[] =>
  worldsOf(plan).after.at(siteOfCluster(plan, cluster), DisruptionBudget);

const namespaceIn = (plan: Plan, object: KubernetesObject): Value => namespaceOf(plan, object) ?? "default";

const workloadsByNamespace = perPlanState((plan, cluster: Cluster) =>
  groupBy(worldsOf(plan).after.at(siteOfCluster(plan, cluster), Deployment, StatefulSet), (workload) =>
    namespaceIn(plan, workload),
  ),
);

/** The pods that a budget covers, if this stack declares how many there are. */
function podsUnder(plan: Plan, cluster: Cluster, budget: DisruptionBudget): number | undefined {
  const wanted = at(budget.inputs, "spec", "selector", "matchLabels");
  const counts = (workloadsByNamespace(plan, cluster).get(namespaceIn(plan, budget)) ?? [])
    .filter(
      ({ inputs }) =>
        isProps(wanted) &&
        keysOf(wanted).every(
          (key) => wanted[key] === at(inputs, "spec", "template", "metadata", "labels", key),
        ),
    )
    .map((workload): Value => fewestReplicas(worldsOf(plan).after, workload));
  return counts.length > 0 && counts.every((count) => typeof count === "number")
    ? counts.reduce((sum, count) => sum + count)
    : undefined;
}

function allowsNoEviction(plan: Plan, cluster: Cluster, budget: DisruptionBudget): boolean {
  const [most, least]: Value[] = [
    at(budget.inputs, "spec", "maxUnavailable"),
    at(budget.inputs, "spec", "minAvailable"),
  ];
  const pods = podsUnder(plan, cluster, budget);
  if (pods === 0) return false;
  if (most === 0 || most === "0%" || least === "100%") return true;
  // Kubernetes rounds a percentage up.
  const needed = typeof least === "string" ? Math.ceil(((pods ?? 0) * Number.parseInt(least)) / 100) : least;
  return pods !== undefined && typeof needed === "number" && needed >= pods;
}

/** A budget that is relaxed in the same update may come after the nodes, but it comes within the time that EKS waits. */
export const blockingBudgets = perPlanState((plan, cluster: Cluster): DisruptionBudget[] =>
  budgetsOn(plan, cluster).filter((budget) => allowsNoEviction(plan, cluster, budget)),
);

export const unknownBudgets = perPlanState((plan, cluster: Cluster): DisruptionBudget[] =>
  budgetsOn(plan, cluster).filter(({ inputs }) => contains(inputs.spec, UNKNOWN)),
);
