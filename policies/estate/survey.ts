// Reads the other stacks, if this update can reach them.
import type { DeployedResource } from "../model/resource";
import type { Plan } from "../plan/plan";
import { AwsAuth } from "../providers/kubernetes/config";
import type { Sources } from "../rule";
import { isSealed } from "../run/deployment";
import { type OtherStacks, ownName, readOtherStacks, type Stack } from "../run/other-stacks";
import { lostOutputs, reachesOtherStacks } from "./reach";

export interface Survey extends OtherStacks {
  /** This stack's resources. With no cluster among them, the runner leaves their secrets sealed. */
  readonly own: readonly DeployedResource[];
}

const SEALED_THERE = {
  cause: "a value that the rules read is a secret there, and the pack decrypts no other stack.",
  fix: "check by hand that it does not use what this update changes.",
};

export const ownStack = (plan: Plan): Stack => ({
  name: ownName(plan.run.env),
  resources: plan.deployed.all(),
});

/** Undefined if there was no need to read any. `widen` adds what the stack's charts render. */
export async function survey(
  plan: Plan,
  widen: (plan: Plan) => Plan,
  patterns: readonly string[],
  { decrypted }: Sources,
): Promise<Survey | undefined> {
  // A sealed kubeconfig is usual, and a stack reference makes up for it.
  const hidesLinks = (resources: readonly DeployedResource[]): boolean =>
    resources.some((each) => (each.kind.links ?? each.kind === AwsAuth) && isSealed(each, plan.providers));
  const { resources: stored = [], problem } = plan.state;
  const state = !problem && hidesLinks(stored) ? await decrypted() : plan.state;
  const own = state.resources ?? stored;
  const gaps = !problem && state.problem ? [state.problem] : [];
  const isNeeded =
    reachesOtherStacks(widen(own === stored ? plan : plan.holding(own))) || lostOutputs(plan).length > 0;
  if (!isNeeded) return gaps.length > 0 ? { own, gaps, stacks: [], isByReference: false } : undefined;

  const types = { ...plan.providers, isWatched: undefined };
  const found = await readOtherStacks(plan.run, types, ownStack(plan), patterns);
  const sealed = found.stacks
    .filter(({ resources }) => hidesLinks(resources))
    .map(({ name }) => ({ stack: name, ...SEALED_THERE }));
  return { ...found, own, gaps: [...gaps, ...found.gaps, ...sealed] };
}
