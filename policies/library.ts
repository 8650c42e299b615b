import { catalogue } from "./catalogue";
import { type GuardPolicy, surroundingsFor, toPolicies } from "./crossguard/policies";
import { startReadingState } from "./stack/state-reader";

export type { Waiver } from "./crossguard/config";
export type { GuardPolicy };

/**
 * The policies of eks-guard, for a `PolicyPack` of your own. Any subset will do. Nothing is read or started until the
 * engine first calls one of them.
 */
export function eksGuardPolicies(): GuardPolicy[] {
  return toPolicies(catalogue, surroundingsFor(startReadingState));
}
