import type { Plan } from "../plan/plan";
import type { PolicyConfig } from "../report/config";
import type { Reporter } from "../report/reporter";
import type { Check, Finding, Rule, Settings, Source } from "../rule";
import { failureFinding } from "../report/failure";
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

  attempt(plan: Plan, callsOf: (check: Check) => Call | Call[]): Finding[] {
    const { settings, fault } = this;
    if (!settings) return [];
    return checksFor(this.rule, plan)
      .flatMap(callsOf)
      .flatMap(({ resource, run }) => {
        try {
          if (fault) throw fault.error;
          return [run(settings)].flat().filter((finding) => finding !== undefined);
        } catch (error) {
          return failureFinding(resource, error);
        }
      });
  }
}
