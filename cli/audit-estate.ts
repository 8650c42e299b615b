// Several stacks as one estate: the state checks run on all of them together.
import { catalogue } from "../policies/catalogue";
import { groupBy } from "../policies/model/group-by";
import { typeAndName } from "../policies/model/urn";
import { Plan } from "../policies/plan/plan";
import { providers } from "../policies/providers";
import { type Finding, onAudit, type Rule, type Settings } from "../policies/rule";
import type { Stack } from "../policies/run/other-stacks";
import { runWithNoEngine } from "../policies/run/run";
import { urnAtHome, withStacks } from "../policies/sources/stacks/join";
import { type Link, linksAmong } from "../policies/sources/stacks/links";
import { liveGapsOf, withLiveClusters } from "./audit-live";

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
  private plan?: Plan;
  private found?: Map<string | undefined, Told[]>;

  add(stack: Stack): void {
    this.stacks.set(stack.name, stack);
  }

  /** Call it once every stack is added. With no live cluster, one stack alone is judged by itself. */
  async judge({ live }: { readonly live?: boolean }): Promise<void> {
    if (this.stacks.size < 2 && !live) return;
    const stacks = [...this.stacks.values()].sort((a, b) => a.name.localeCompare(b.name));
    const declared = withStacks(new Plan(providers, runWithNoEngine("audit"), {}), "", stacks);
    this.links = linksAmong(declared, stacks);
    const plan = (this.plan = live ? await withLiveClusters(declared) : declared);
    this.found = groupBy(
      faultsIn(plan),
      ({ finding: { resource } }) => resource.inStack ?? plan.providerOf(resource)?.inStack,
    );
  }

  gapsOf = (stack: string): ReturnType<typeof liveGapsOf> =>
    this.plan ? liveGapsOf(this.plan, stack) : { notices: [] };

  /** The catalogue for one stack, with the estate's answers in place of those that the stack alone would give. */
  rulesFor(stack: string): Rule[] {
    const atHome = (plan: Plan, { finding }: Told): Finding | undefined => {
      // A live object is in no stack. Its id keeps it apart from the others that are reported on the root.
      const { isOnlyLive, urn } = finding.resource;
      const [root] = plan.program.all();
      if (isOnlyLive) return root && { ...finding, id: `${finding.id}:${typeAndName(urn)}`, resource: root };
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
