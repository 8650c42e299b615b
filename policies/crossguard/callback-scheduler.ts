import type { Violation } from "../evaluate/emitter";
import type { Rule } from "../rule";

type Verdicts = Promise<Map<Rule, Violation[]>>;

/**
 * Decides which policies the SDK needs to call. It copies a resource, or the whole stack, afresh for each callback, so
 * twenty callbacks would cost twenty copies. Instead the first policy to be called judges for every policy that has
 * been called before, and the others offer a callback only while they have something to report.
 */
export class CallbackScheduler {
  private leader?: Rule;
  private readonly subjects: string[] = [];
  /** For each rule, the subjects that it must still be called for: with its violations, or with none if not yet judged. */
  private readonly owed = new Map<Rule, Map<string, Violation[] | undefined>>();

  /** `enabled` fills as policies are called: the SDK says in no other way which ones are on. */
  constructor(private readonly enabled: Set<Rule>) {}

  isDue(rule: Rule): boolean {
    return !this.leader || rule === this.leader || !this.enabled.has(rule) || this.owedBy(rule).size > 0;
  }

  async take(
    rule: Rule,
    subject: string,
    record: () => Promise<void>,
    judge: (rules: Rule[]) => Verdicts,
  ): Promise<Violation[]> {
    const owed = this.owedBy(rule);
    // The engine's first calls may overlap, and the leader has judged none of them for this rule.
    if (!this.enabled.has(rule)) for (const earlier of this.subjects) owed.set(earlier, undefined);
    this.enabled.add(rule);
    this.leader ??= rule;
    if (rule === this.leader) {
      const rules = [...this.enabled];
      this.subjects.push(subject);
      await record();
      for (const [judged, violations] of await judge(rules))
        if (violations.length > 0) this.owedBy(judged).set(subject, violations);
    }
    if (!owed.has(subject)) return [];
    const violations = owed.get(subject) ?? (await judge([rule])).get(rule) ?? [];
    owed.delete(subject);
    return violations;
  }

  private owedBy(rule: Rule): Map<string, Violation[] | undefined> {
    const owed = this.owed.get(rule) ?? new Map<string, Violation[] | undefined>();
    this.owed.set(rule, owed);
    return owed;
  }
}
