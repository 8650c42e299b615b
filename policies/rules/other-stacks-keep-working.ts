import { listed } from "../explain/wording";
import type { Resource } from "../model/resource";
import { RootStack } from "../model/resource-type";
import type { Plan } from "../plan/plan";
import { type Finding, onProgram, type Rule } from "../rule";
import type { OtherStacks } from "../run/other-stacks";
import { referredAmong } from "../sources/stacks/references";
import { lostOutputs, otherStacksOf, ownStack, stacksSource } from "../sources/stacks/source";

export const otherStacksKeepWorking: Rule = {
  name: "other-stacks-keep-working",
  displayName: "Other stacks keep working",
  description: "An update must not remove or break what another stack uses.",
  remediationSteps: "Move the other stack off it first, and make this change in a later update.",
  protects: "Other stacks, Helm releases and the live cluster",
  reports: "Something that another stack uses and this update breaks, or an output that it reads",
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
  source: stacksSource,
  checks: [onProgram(check)],
};

function check(plan: Plan): Finding[] {
  const others = otherStacksOf(plan);
  const [root] = plan.program.of(RootStack);
  return others && root ? outputFindings(plan, others, root) : [];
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
