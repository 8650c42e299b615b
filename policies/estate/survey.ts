// Reads the other stacks, if this update can reach them.
import type { DeployedResource } from "../model/resource";
import type { Plan } from "../plan/plan";
import { AwsAuth } from "../providers/kubernetes/config";
import { isSealed } from "../run/deployment";
import { type OtherStacks, ownName, readOtherStacks, type Stack } from "../run/other-stacks";
import { lostOutputs, reachesOtherStacks } from "./reach";

const SEALED_THERE = {
  cause: "a value that the rules read is a secret there, and the pack decrypts no other stack.",
  fix: "check by hand that it does not use what this update changes.",
};

export const ownStack = (plan: Plan): Stack => ({
  name: ownName(plan.run.env),
  resources: plan.deployed.all(),
});

/** A sealed kubeconfig is usual, and a stack reference makes up for it. */
const hidesLinks = (plan: Plan, resources: readonly DeployedResource[]): boolean =>
  resources.some((each) => (each.kind.links ?? each.kind === AwsAuth) && isSealed(each, plan.providers));

/** Undefined if there was no need to read any. `plan` holds what its charts render. */
export async function survey(plan: Plan, patterns: readonly string[]): Promise<OtherStacks | undefined> {
  if (!reachesOtherStacks(plan) && lostOutputs(plan).length === 0) return undefined;
  const types = { ...plan.providers, isWatched: undefined };
  const found = await readOtherStacks(plan.run, types, ownStack(plan), patterns);
  const sealed = found.stacks
    .filter(({ resources }) => hidesLinks(plan, resources))
    .map(({ name }) => ({ stack: name, ...SEALED_THERE }));
  return { ...found, gaps: [...found.gaps, ...sealed] };
}
