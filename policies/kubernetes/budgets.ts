import type { Site } from "../locate/site";
import { at, contains, isProps, keysOf, UNKNOWN, type Value } from "../model/value";
import { LABEL } from "../providers/kubernetes/things";
import { Deployment, DisruptionBudget, StatefulSet } from "../providers/kubernetes/workloads";
import { perWorld, type World } from "../world/world";
import { fewestReplicas } from "./pods";

/** The pods that a budget covers, if the stacks declare how many there are. */
function podsUnder(world: World, budget: DisruptionBudget): number | undefined {
  const wanted = at(budget.inputs, "spec", "selector", "matchLabels");
  if (!isProps(wanted)) return undefined;
  const { things } = world;
  const labels = things.keysIn(LABEL, wanted, budget).filter((key) => typeof key === "string");
  const workloads =
    keysOf(wanted).length > 0
      ? world.usersOfAll(labels, LABEL, Deployment, StatefulSet)
      : world
          .at(world.siteOf(budget), Deployment, StatefulSet)
          .filter((workload) => things.namespaceOf(workload) === things.namespaceOf(budget));
  const counts = workloads.map((workload): Value => fewestReplicas(world, workload));
  return counts.length > 0 && counts.every((count) => typeof count === "number")
    ? counts.reduce((sum, count) => sum + count)
    : undefined;
}

export function allowsNoEviction(world: World, budget: DisruptionBudget): boolean {
  const most: Value = at(budget.inputs, "spec", "maxUnavailable");
  const least: Value = at(budget.inputs, "spec", "minAvailable");
  const pods = podsUnder(world, budget);
  if (pods === 0) return false;
  if (most === 0 || most === "0%" || least === "100%") return true;
  // Kubernetes rounds a percentage up.
  const needed = typeof least === "string" ? Math.ceil(((pods ?? 0) * Number.parseInt(least)) / 100) : least;
  return pods !== undefined && typeof needed === "number" && needed >= pods;
}

/** A budget that is relaxed in the same update may come after the nodes, but it comes within the time that EKS waits. */
export const blockingBudgets = perWorld((world, site: Site): DisruptionBudget[] =>
  world.at(site, DisruptionBudget).filter((budget) => allowsNoEviction(world, budget)),
);

export const unknownBudgets = perWorld((world, site: Site): DisruptionBudget[] =>
  world.at(site, DisruptionBudget).filter(({ inputs }) => contains(inputs.spec, UNKNOWN)),
);
