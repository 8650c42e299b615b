import { withCharts } from "../charts/join";
import { hiddenUsers } from "../estate/hidden-users";
import { withStacks } from "../estate/join";
import { lostOutputs } from "../estate/reach";
import { referredAmong } from "../estate/references";
import { ownStack, survey } from "../estate/survey";
import { onRelease } from "../explain/chart-story";
import { counted, listed } from "../explain/wording";
import type { Resource } from "../model/resource";
import { RootStack } from "../model/resource-type";
import { askRules, keyOf, onlyIn, type Told } from "../needs/wider";
import { groupBy, remembered } from "../plan/memo";
import type { Plan } from "../plan/plan";
import { type Finding, isWarning, narrowed, onProgram, type Rule } from "../rule";
import type { Gap, OtherStacks } from "../run/other-stacks";

const MOST_CAUSES = 10;

/** By the program, which every copy of a run's plan shares. */
const surveys = new WeakMap<Plan["program"], OtherStacks | undefined>();

/** It asks `rules` again, of a plan that holds the other stacks too. */
export function otherStacksKeepWorking(rules: readonly Rule[]): Rule {
  const verdictOf = remembered((_, plan: Plan) => judge(rules, plan));
  return {
    name: "other-stacks-keep-working",
    displayName: "Other stacks keep working",
    description: "An update must not take away what another stack stands on.",
    remediationSteps: "Move the other stack off it first, and make this change in a later update.",
    protects: "Other stacks, and Helm releases",
    reports: "A need of another stack that this update breaks, or an output that it reads",
    stopsWithNoPreview: "no",
    level: "mandatory",
    severity: "critical",
    tags: ["estate"],
    options: { run: "Read other stacks with `pulumi stack export`, when an update could break one." },
    lists: { stacks: "The stacks to read, such as acme/*/prod. With none, the pack finds them." },
    defaultOptions: ["run"],
    needsState: true,
    isIdle: ({ options }) => !options.has("run"),
    guards: (plan, { options }) => options.has("run") && plan.deployed.all().some(({ kind }) => kind.links),
    async gather(plan, { lists }): Promise<void> {
      if (!surveys.has(plan.program))
        surveys.set(plan.program, await survey(withCharts(plan), lists.stacks ?? []));
    },
    settles: (plan, policy, finding) => verdictOf(plan, plan).settled.has(keyOf({ policy, finding })),
    checks: [onProgram((plan) => verdictOf(plan, plan).findings)],
  };
}

function judge(rules: readonly Rule[], plan: Plan): { findings: Finding[]; settled: ReadonlySet<string> } {
  const [others, [root]] = [surveys.get(plan.program), plan.program.of(RootStack)];
  if (!others || !root) return { findings: [], settled: new Set() };
  const isWhole = !others.isByReference && others.gaps.length === 0;
  const own = withCharts(plan);
  const estate = withStacks(own, ownStack(plan).name, others.stacks);
  const [narrow, wide] = [askRules(rules, own), askRules(rules, estate)];
  const fresh = onlyIn(wide, narrow, ({ inStack }) => inStack);
  const [stillSaid, blamed] = [
    new Set(wide.map(keyOf)),
    new Set(fresh.map(({ finding }) => finding.resource.urn)),
  ];
  for (const each of fresh) stillSaid.delete(keyOf(each));
  const settled = narrow.filter(
    (each) =>
      isWarning(each.finding) &&
      !stillSaid.has(keyOf(each)) &&
      (isWhole || blamed.has(each.finding.resource.urn)),
  );
  return {
    findings: [
      ...fresh.map((each) => asOwn(own, each, root)),
      ...outputFindings(plan, others, root),
      ...unread([...others.gaps, ...hiddenUsers(estate)], root),
    ],
    settled: new Set(settled.map(keyOf)),
  };
}

function asOwn(plan: Plan, { policy, finding }: Told, root: Resource): Finding {
  const { resource, lost, ...rest } = onRelease(plan, finding);
  const stacks = [
    ...new Set([resource, ...(finding.hits ?? [])].flatMap(({ inStack }) => inStack ?? [])),
  ].sort();
  return {
    ...rest,
    scope: narrowed(rest.scope, {
      names: stacks.map((name) => `stack ${name}` as const),
      isAmbiguous: stacks.length > 1,
    }),
    ...{ id: `need:${policy}:${rest.id}`, foldsUnder: undefined, canBeDeliberate: true },
    ...(resource.inStack ? { resource: root } : { resource, lost }),
  };
}

function outputFindings(plan: Plan, { stacks }: OtherStacks, root: Resource): Finding[] {
  const lost = lostOutputs(plan).map((name) => JSON.stringify(name));
  const referred = referredAmong([ownStack(plan)]);
  const readers = stacks.filter((stack) => stack.resources.some((each) => referred(stack, each)));
  if (lost.length === 0 || readers.length === 0) return [];
  return [
    {
      id: "output",
      resource: root,
      consequence: `This update removes the output ${listed(lost)}, which ${listed(readers.map(({ name }) => name))} may read.`,
      cause: "they refer to this stack, and state does not show which output they use.",
      fix: "search their programs for it, and keep it until none reads it.",
      onlyWarns: true,
    },
  ];
}

function unread(gaps: readonly Gap[], root: Resource): Finding[] {
  const [first] = gaps;
  if (!first) return [];
  const names = [...new Set(gaps.flatMap(({ stack }) => stack ?? []))];
  const causes = [...groupBy(gaps, ({ cause }) => cause)].map(([cause, some]) => {
    const stacks = [...new Set(some.flatMap(({ stack }) => stack ?? []))];
    return stacks.length > 0 ? `${listed(stacks)}: ${cause}` : cause;
  });
  return [
    {
      id: "unread",
      resource: root,
      consequence: `Could not tell whether this update breaks ${names.length > 0 ? counted(names.length, "other stack") : "other stacks"}.`,
      cause: causes.slice(0, MOST_CAUSES).join(" "),
      fix: [...new Set(gaps.map(({ fix }) => fix))].join(" Also, "),
      couldNotTell: true,
    },
  ];
}
