import { at, isOpaque, type Value } from "../../model/value";
import type { Cluster } from "./cluster";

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
