import type { Plan } from "../plan/plan";
import type { Check, Finding, Rule, Settings } from "../rule";
import type { PolicyConfig } from "./config";
import { failureFinding } from "./failure";
import type { Reporter } from "./reporter";
import { type Call, checksFor } from "./timing";

/** An enabled rule, and what the run has learnt about it. A rule that throws has a finding of its own, and stops no other. */
export class Seat {
  remediating = false;
  /** What it threw while it gathered. */
  fault?: { readonly error: unknown };

  constructor(
    private readonly rule: Rule,
    readonly config: PolicyConfig,
    readonly reporter: Reporter,
  ) {}

  /** Undefined if they leave the rule nothing to do. */
  get settings(): Settings | undefined {
    const { rule, config, remediating } = this;
    return rule.isIdle?.(config) ? undefined : { options: config.options, lists: config.lists, remediating };
  }

  async gather(plan: Plan, read: (settings: Settings) => Promise<unknown> | undefined): Promise<void> {
    const { settings } = this;
    if (!settings || !plan.state.resources) return;
    try {
      await read(settings);
    } catch (error) {
      this.fault = { error };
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
