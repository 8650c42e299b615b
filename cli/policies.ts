import { catalogue } from "../policies/catalogue";
import { destroyIsSafe } from "../policies/destroy/rule";
import type { Rule } from "../policies/rule";

/** The pack's policies, and the one that only `eks-guard destroy` runs. */
export const COMMAND_POLICIES: readonly Rule[] = [...catalogue, destroyIsSafe];

export const policyNamed = (name: string): Rule | undefined =>
  COMMAND_POLICIES.find((rule) => rule.name === name);
