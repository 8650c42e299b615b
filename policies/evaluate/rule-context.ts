import { type Reads, recording } from "../inventory/reads";
import { isChanged } from "../plan/changed";
import type { Plan } from "../plan/plan";
import type { PolicyConfig } from "../report/config";
import { failureFinding } from "../report/failure";
import type { Reporter } from "../report/reporter";
import type { Check, Finding, Rule, Settings, Source, StateAccess } from "../rule";
import { type Call, checksFor } from "./timing";

/** An enabled rule, and what the run has learnt about it. A rule that throws has a finding of its own, and stops no other. */
export class RuleContext {
  remediating = false;
  /** What its source threw. */
  fault?: { readonly error: unknown };

  constructor(
    readonly rule: Rule,
    readonly config: PolicyConfig,
    readonly reporter: Reporter,
    readonly isMandatory: boolean,
  ) {}

  /** Undefined if they leave the rule nothing to do. */
  get settings(): Settings | undefined {
    const { rule, config, remediating } = this;
    return rule.isIdle?.(config) ? undefined : { options: config.options, lists: config.lists, remediating };
  }

  /** Undefined if its source is off, has nothing to add, or throws. */
  async load(
    plan: Plan,
    read: (source: Source, settings: Settings) => Promise<Plan | undefined> | undefined,
  ): Promise<Plan | undefined> {
    const { settings, rule } = this;
    if (!settings || !rule.source || this.fault || !plan.state.resources) return undefined;
    try {
      return await read(rule.source, settings);
    } catch (error) {
      this.fault = { error };
      return undefined;
    }
  }

  async observe(plan: Plan, urn: string, state: StateAccess): Promise<void> {
    const resource = plan.program.get(urn);
    if (resource)
      await this.load(plan, (source) => source.observe?.(plan, resource, state)?.then(() => undefined));
  }

  /** What its source could not read, or what it threw. */
  gapsIn(plan: Plan): Finding[] {
    const [root] = plan.program.all();
    if (!root || !plan.state.resources) return [];
    try {
      if (this.fault) throw this.fault.error;
      return this.rule.source?.gaps(plan) ?? [];
    } catch (error) {
      return [failureFinding(root, error)];
    }
  }

  /** `reads` is given what the calls read. */
  attempt(plan: Plan, callsOf: (check: Check) => Call | Call[], reads?: Reads[]): Finding[] {
    const { settings } = this;
    if (!settings) return [];
    return checksFor(this.rule, plan)
      .flatMap(callsOf)
      .flatMap(({ resource, run }) => {
        try {
          // What a rule reads about an edit or a removal, a source may know more of.
          const isRecorded = reads && plan.pairOf(resource).prior && isChanged(plan, resource);
          const [findings, own] = isRecorded ? recording(() => run(settings)) : [run(settings)];
          if (own) reads?.push(own);
          return [findings].flat().filter((finding) => finding !== undefined);
        } catch (error) {
          return failureFinding(resource, error);
        }
      });
  }
}
