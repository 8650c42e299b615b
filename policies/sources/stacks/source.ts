// Other stacks as a source. They are read once, and only if this update takes away or alters something that they may use.
import { RootStack } from "../../model/resource-type";
import type { Plan } from "../../plan/plan";
import { AwsAuth } from "../../providers/kubernetes/config";
import { type Finding, narrowed, type Source } from "../../rule";
import { isSealed } from "../../run/deployment";
import { ownName } from "../../run/export-command";
import { type OtherStacks, readOtherStacks, type Stack } from "../../run/other-stacks";
import type { Run } from "../../run/run";
import { unread } from "./gaps";
import { hiddenUsers } from "./hidden-users";
import { withStacks } from "./join";

const SEALED_THERE = {
  cause: "a value that the rules read is a secret there, and the pack decrypts no other stack.",
  fix: "check by hand that it does not use what this update changes.",
};

/** By the run, which every copy of a plan shares. */
const read = new WeakMap<Run, OtherStacks>();

/** Undefined if there was no need to read any. */
export const otherStacksOf = (plan: Plan): OtherStacks | undefined => read.get(plan.run);

export const ownStack = (plan: Plan): Stack => ({
  name: ownName(plan.run.env),
  resources: plan.deployed.all().filter(({ inStack }) => !inStack),
});

/** The stack's outputs that this update removes. */
export function lostOutputs(plan: Plan): string[] {
  const prior = plan.deployed.of(RootStack).find(({ inStack }) => !inStack);
  const [root] = plan.program.of(RootStack);
  const now = new Set(root?.outputNames ?? prior?.outputNames);
  return (prior?.outputNames ?? []).filter((name) => !now.has(name));
}

/** A sealed kubeconfig is usual, and a stack reference makes up for it. */
const hidesLinks = (plan: Plan, { resources }: Stack): boolean =>
  resources.some((each) => (each.kind.links ?? each.kind === AwsAuth) && isSealed(each, plan.providers));

const stacksHarmedBy = ({ resource, hits = [] }: Finding): string[] =>
  [...new Set([resource, ...hits].flatMap(({ inStack }) => inStack ?? []))].sort();

export const stacksSource: Source = {
  activity: "reading other stacks",
  gaps(plan) {
    const [root] = plan.program.of(RootStack);
    const others = otherStacksOf(plan);
    return root && others ? unread([...others.gaps, ...hiddenUsers(plan)], root) : [];
  },
  async load(plan, queries, { lists }, { progress }) {
    if (
      read.has(plan.run) ||
      (queries.every(({ isOnlyLive }) => isOnlyLive) && lostOutputs(plan).length === 0)
    )
      return plan;
    const own = ownStack(plan);
    const found = await readOtherStacks(
      plan.run,
      { ...plan.providers, isWatched: undefined },
      own,
      lists.stacks ?? [],
      progress,
    );
    const sealed = found.stacks
      .filter((stack) => hidesLinks(plan, stack))
      .map(({ name }) => ({ stack: name, ...SEALED_THERE }));
    read.set(plan.run, { ...found, gaps: [...found.gaps, ...sealed] });
    return found.stacks.length > 0 ? withStacks(plan, own.name, found.stacks) : plan;
  },

  claims(_, finding) {
    if (stacksHarmedBy(finding).length === 0) return undefined;
    return finding.hits?.some(({ inStack }) => !inStack) ? "too" : "instead";
  },

  adopt(_, finding) {
    const stacks = stacksHarmedBy(finding);
    const scope = narrowed(finding.scope, {
      names: stacks.map((name) => `stack ${name}` as const),
      isAmbiguous: stacks.length > 1,
    });
    return { ...finding, scope, canBeDeliberate: true };
  },

  relocate(plan, finding) {
    const [root] = plan.program.of(RootStack);
    return finding.resource.inStack && root ? { ...finding, resource: root, lost: undefined } : finding;
  },
};
