import { at, isOpaque, type Value } from "../../model/value";
import type { Plan } from "../../plan/plan";
import { replacementOf } from "../../plan/predict";
import type { Cluster } from "../../providers/aws/cluster";

/** In the only order that AWS allows, one step at a time. */
export const AUTH_MODES = ["CONFIG_MAP", "API_AND_CONFIG_MAP", "API"] as const;
export type AuthMode = (typeof AUTH_MODES)[number];

const modeIn = (props: Pick<Cluster["inputs"], "accessConfig">): Value =>
  at(props, "accessConfig", "authenticationMode");
const asMode = (value: Value): AuthMode | undefined => AUTH_MODES.find((mode) => mode === value);

export const declaredMode = (cluster: Cluster): AuthMode | undefined => asMode(modeIn(cluster.inputs));
export const isModeUncertain = (cluster: Cluster): boolean => isOpaque(modeIn(cluster.inputs));

export function deployedMode(cluster: Cluster): AuthMode {
  return asMode(modeIn(cluster.outputs)) ?? declaredMode(cluster) ?? "CONFIG_MAP";
}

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
