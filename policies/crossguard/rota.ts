import type { Rule } from "../rule";
import type { Violation } from "./judge";

type Verdicts = Promise<Map<Rule, Violation[]>>;

/**
 * Decides which policies the SDK needs to call. It copies a resource, or the whole stack, afresh for each callback, so
 * twenty callbacks would cost twenty copies. Instead the first policy to be called judges for every policy that has
 * been called before, and the others offer a callback only while they have something to report.
 */
export class Rota {
  private leader?: Rule;
  private readonly waiting = new Map<Rule, Map<string, Violation[]>>();

  /** `enabled` fills as policies are called: the SDK says in no other way which ones are on. */
  constructor(private readonly enabled: Set<Rule>) {}

  isDue(rule: Rule): boolean {
    return (
      !this.leader || rule === this.leader || !this.enabled.has(rule) || Boolean(this.waiting.get(rule)?.size)
    );
  }

  async take(
    rule: Rule,
    subject: string,
    record: () => Promise<void>,
    judge: (rules: Rule[]) => Verdicts,
  ): Promise<Violation[]> {
    const isNew = !this.enabled.has(rule);
    this.enabled.add(rule);
    this.leader ??= rule;
    if (rule === this.leader) await record();
    if (rule === this.leader || isNew) {
      for (const [judged, violations] of await judge(rule === this.leader ? [...this.enabled] : [rule])) {
        if (violations.length > 0)
          this.waiting.set(
            judged,
            (this.waiting.get(judged) ?? new Map<string, Violation[]>()).set(subject, violations),
          );
      }
    }
    const violations = this.waiting.get(rule)?.get(subject) ?? [];
    this.waiting.get(rule)?.delete(subject);
    return violations;
  }
}
