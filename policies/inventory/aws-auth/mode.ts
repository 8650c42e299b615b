import type { Plan } from "../../plan/plan";
import { replacementOf } from "../../plan/predict";
import { type AuthMode, declaredMode, deployedMode } from "../../providers/aws/auth-mode";
import type { Cluster } from "../../providers/aws/cluster";

/** A cluster in another stack is taken to read aws-auth. */
export function modeAfter(plan: Plan, cluster: Cluster | undefined): AuthMode {
  if (!cluster) return "CONFIG_MAP";
  const { prior, desired } = plan.pairOf(cluster);
  const kept = prior && !replacementOf(plan, cluster) ? prior : undefined;
  return (desired && declaredMode(desired)) ?? deployedMode(kept ?? cluster);
}

export function movesToApi(plan: Plan, cluster: Cluster): boolean {
  const { prior } = plan.pairOf(cluster);
  return prior !== undefined && deployedMode(prior) !== "API" && modeAfter(plan, cluster) === "API";
}
