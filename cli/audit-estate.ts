// Several stacks as one estate: the state checks run on all of them together.
import { catalogue } from "../policies/catalogue";
import { groupBy } from "../policies/model/group-by";
import { Plan } from "../policies/plan/plan";
import { providers } from "../policies/providers";
import { type Finding, onAudit, type Rule, type Settings } from "../policies/rule";
import type { Stack } from "../policies/run/other-stacks";
import { runWithNoEngine } from "../policies/run/run";
import { urnAtHome, withStacks } from "../policies/sources/stacks/join";
import { type Link, linksAmong } from "../policies/sources/stacks/links";

interface Told {
  readonly policy: string;
  readonly finding: Finding;
}

/** No audit check has a setting. */
const NO_SETTINGS: Settings = { options: new Set(), lists: {}, remediating: false };

const faultsIn = (plan: Plan): Told[] =>
  catalogue.flatMap(({ name: policy, checks }) =>
    checks
      .flatMap((check) => (check.on === "audit" ? (check.run(plan, NO_SETTINGS) ?? []) : []))
      .flatMap((finding) => (finding ? { policy, finding } : [])),
  );

export class Estate {
  links: readonly Link[] = [];
  private readonly stacks = new Map<string, Stack>();
  private found?: Map<string | undefined, Told[]>;

  add(stack: Stack): void {
    this.stacks.set(stack.name, stack);
  }

  /** Call it once every stack is added. One stack alone is judged by itself. */
  judge(): void {
    if (this.stacks.size < 2) return;
    const stacks = [...this.stacks.values()].sort((a, b) => a.name.localeCompare(b.name));
    const plan = withStacks(new Plan(providers, runWithNoEngine("audit"), {}), "", stacks);
    this.found = groupBy(faultsIn(plan), ({ finding }) => finding.resource.inStack);
    this.links = linksAmong(plan, stacks);
  }

  /** The catalogue for one stack, with the estate's answers in place of those that the stack alone would give. */
  rulesFor(stack: string): Rule[] {
    const atHome = (plan: Plan, { finding }: Told): Finding | undefined => {
      const resource = plan.program.get(urnAtHome(finding.resource));
      return resource && { ...finding, resource };
    };
    return catalogue.map((rule) => {
      const own = rule.checks.filter(({ on }) => on === "audit");
      if (own.length === 0) return rule;
      const together = onAudit((plan, settings) =>
        this.found
          ? (this.found.get(stack) ?? [])
              .filter(({ policy }) => policy === rule.name)
              .map((each) => atHome(plan, each))
          : own.flatMap((check) => (check.on === "audit" ? check.run(plan, settings) : [])),
      );
      return { ...rule, checks: [...rule.checks.filter((check) => !own.includes(check)), together] };
    });
  }
}
