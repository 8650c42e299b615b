// Reads the other stacks, if this update can reach them.
import type { DeployedResource } from "../model/resource";
import type { Plan } from "../plan/plan";
import { AwsAuth } from "../providers/kubernetes/config";
import type { Sources } from "../rule";
import { isSealed } from "../run/deployment";
import { type OtherStacks, ownName, readOtherStacks, type Stack } from "../run/other-stacks";
import type { DeployedState } from "../run/state-reader";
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

/** A sealed kubeconfig is usual, and a stack reference makes up for it. */
const hidesLinks = (plan: Plan, resources: readonly DeployedResource[]): boolean =>
  resources.some((each) => (each.kind.links ?? each.kind === AwsAuth) && isSealed(each, plan.providers));

export const ownState = async (plan: Plan, { decrypted }: Sources): Promise<DeployedState> =>
  !plan.state.problem && hidesLinks(plan, plan.state.resources ?? []) ? decrypted() : plan.state;

/** Undefined if there was no need to read any. */
export async function survey(
  plan: Plan,
  patterns: readonly string[],
  sources: Sources,
  withCharts: (plan: Plan) => Plan,
): Promise<Survey | undefined> {
  const { resources: stored = [], problem } = plan.state;
  const state = await ownState(plan, sources);
  const own = state.resources ?? stored;
  const gaps = !problem && state.problem ? [state.problem] : [];
  const isNeeded =
    reachesOtherStacks(withCharts(own === stored ? plan : plan.holding(own))) || lostOutputs(plan).length > 0;
  if (!isNeeded) return gaps.length > 0 ? { own, gaps, stacks: [], isByReference: false } : undefined;

  const types = { ...plan.providers, isWatched: undefined };
  const found = await readOtherStacks(plan.run, types, ownStack(plan), patterns);
  const sealed = found.stacks
    .filter(({ resources }) => hidesLinks(plan, resources))
    .map(({ name }) => ({ stack: name, ...SEALED_THERE }));
  return { ...found, own, gaps: [...gaps, ...found.gaps, ...sealed] };
}
