import { catalogue } from "./catalogue";
import { realHost } from "./crossguard/host";
import { type GuardPolicy, policyMaker } from "./crossguard/policies";
import type { ChangePolicyArgs, ResourceClass } from "./own/change";
import { providersFor, ruleOf } from "./own/registry";
import { toRule } from "./own/rule";
import type { Rule } from "./rule";

export type { Waiver } from "./report/config";
export type { Change, ChangePolicyArgs } from "./own/change";
export type { GuardPolicy };

const ownRules: Rule[] = [];
let make: ((rule: Rule) => GuardPolicy) | undefined;

/** A process serves one pack, so all its policies share one export and one plan. */
function policyFor(rule: Rule): GuardPolicy {
  make ??= policyMaker({ ...realHost(providersFor(ownRules)), ownRules });
  const policy = make(rule);
  ruleOf.set(policy, rule);
  return policy;
}

/**
 * The policies of eks-guard, for a `PolicyPack` of your own. Any subset will do. Nothing is read or started until the
 * engine first calls one of them.
 */
export function eksGuardPolicies(): GuardPolicy[] {
  return catalogue.map(policyFor);
}

/** A policy that is shown what an update does to each resource of some types, with its inputs before and after. */
export function changePolicy<const Type extends string | ResourceClass>(
  args: ChangePolicyArgs<Type>,
): GuardPolicy {
  const rule = toRule(args);
  ownRules.push(rule);
  return policyFor(rule);
}
