import type { DesiredResource } from "../model/resource";
import type { Plan } from "../plan/plan";
import type { Baseline } from "../run/state-reader";

/**
 * By now a refresh, or the replacement of something upstream, may have found or left the resource gone, and stopping its
 * re-creation would prolong an outage. The later state is half-updated, so it may lift a block and do nothing else.
 */
export async function planAsOfNow(plan: Plan, baseline: Baseline, resource: DesiredResource): Promise<Plan> {
  const prior = plan.priorOf(resource);
  const { resources, problem } = await baseline.readAgain();
  if (!prior || !resources || problem) return plan;
  const later = resources.find(
    ({ urn, pendingDelete }) => [prior.urn, resource.urn].includes(urn) && !pendingDelete,
  );
  return plan.withLater(
    later ? { ...later, urn: prior.urn, observed: prior.observed } : { ...prior, pendingReplacement: true },
  );
}
