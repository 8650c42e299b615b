import type { PolicyResource, ResourceValidationArgs } from "@pulumi/policy";
import { Plan } from "../plan/plan";
import type { Finding, Rule, Settings } from "../rule";
import type { DesiredResource, Resource } from "../stack/resource";
import type { Baseline } from "../stack/state-reader";
import type { Props } from "../stack/value";
import { type PolicyConfig, readConfig } from "./config";
import { layOut, printable } from "./message";
import { closingNotices, openingNotices } from "./notices";
import { recordEnd, toDesired } from "./record";
import { findWaiver, utcDay } from "./waivers";

export interface Violation {
  readonly message: string;
  readonly urn?: string;
}

export interface Surroundings {
  readonly readState: () => Baseline;
  readonly warn: (message: string) => void;
  readonly now: () => number;
}

interface Opened {
  readonly plan: Plan;
  readonly baseline: Baseline;
}

/** Holds the plan of one run, and turns the rules' findings into violations: waived, laid out and each said once. */
export class Judge {
  private opened?: Promise<Opened>;
  private readonly configs = new Map<Rule, PolicyConfig>();
  private readonly remediating = new Set<Rule>();
  private readonly said = new Set<string>();

  constructor(private readonly surroundings: Surroundings) {}

  configure(rule: Rule, raw: Record<string, unknown>): void {
    if (!this.configs.has(rule)) this.configs.set(rule, readConfig(rule, raw));
  }

  async recordResource(args: ResourceValidationArgs): Promise<void> {
    const { plan } = await this.open();
    plan.program.put(toDesired(plan, args));
  }

  async recordEnd(resources: readonly PolicyResource[]): Promise<void> {
    const { plan } = await this.open();
    recordEnd(plan, resources);
    for (const notice of closingNotices(plan, [...this.configs.keys()])) this.warn(notice);
  }

  async judgeResource(rules: readonly Rule[], urn: string): Promise<Map<Rule, Violation[]>> {
    const { plan, baseline } = await this.open();
    const resource = plan.program.get(urn);
    const violations = new Map<Rule, Violation[]>();
    if (!resource) return violations;
    let later: Promise<Plan> | undefined;
    for (const rule of rules) {
      const mistake = this.configMistake(rule, resource);
      let finding = this.check(rule, resource, plan);
      if (finding && plan.run.mode === "update" && plan.priorOf(resource)?.kind === "awsAuth") {
        later ??= planAsOfNow(plan, baseline, resource);
        if (!this.check(rule, resource, await later)) finding = undefined;
      }
      if (mistake ?? finding)
        violations.set(rule, [
          ...(mistake ? [mistake] : []),
          ...(finding ? this.deliver(rule, finding, plan) : []),
        ]);
    }
    return violations;
  }

  async judgeStack(rules: readonly Rule[]): Promise<Map<Rule, Violation[]>> {
    const { plan } = await this.open();
    const findingsOf = (rule: Rule): readonly Finding[] =>
      (applies(rule, plan) && rule.checkStack?.(plan, this.settingsOf(rule))) || [];
    return new Map(
      rules.map((rule) => [rule, findingsOf(rule).flatMap((finding) => this.deliver(rule, finding, plan))]),
    );
  }

  async remediate(rule: Rule, args: ResourceValidationArgs): Promise<Props | undefined> {
    const { plan } = await this.open();
    this.remediating.add(rule);
    const resource = toDesired(plan, args);
    const inputs = rule.remediate?.(resource, plan);
    return inputs && !this.isWaived(rule, resource, plan) ? inputs : undefined;
  }

  /** The first callback waits here. Until it returns the engine changes nothing, so the export is the prior state. */
  private open(): Promise<Opened> {
    this.opened ??= (async (): Promise<Opened> => {
      const baseline = this.surroundings.readState();
      const plan = new Plan(baseline.run, await baseline.state);
      for (const notice of openingNotices(plan)) this.warn(notice);
      return { plan, baseline };
    })();
    return this.opened;
  }

  private check(rule: Rule, resource: DesiredResource, plan: Plan): Finding | undefined {
    return applies(rule, plan) ? rule.checkResource?.(resource, plan, this.settingsOf(rule)) : undefined;
  }

  private settingsOf(rule: Rule): Settings {
    return { options: this.configs.get(rule)?.options ?? new Set(), remediating: this.remediating.has(rule) };
  }

  private configMistake(rule: Rule, resource: Resource): Violation | undefined {
    const mistake = this.configs.get(rule)?.mistake;
    if (!mistake || !this.isFirstTime(`${rule.name} config`)) return undefined;
    const finding = {
      resource,
      consequence: "The config of this policy has a mistake, so none of its waivers apply.",
      ...mistake,
    };
    return { message: layOut(rule.name, finding, undefined, this.surroundings.now()) };
  }

  private deliver(rule: Rule, finding: Finding, plan: Plan): Violation[] {
    const { resource } = finding;
    if (!this.isFirstTime(`${rule.name} ${resource.urn}`) || this.isWaived(rule, resource, plan)) return [];
    if (finding.onlyWarns) {
      this.warn(`${rule.name}: ${finding.consequence} Cause: ${finding.cause} Fix: ${finding.fix}`);
      return [];
    }
    // The engine moves a violation on a departed resource to the root, where one exception would excuse them all.
    const staying = [resource, ...plan.ancestorsOf(resource)]
      .map((each) => plan.latest(each))
      .find(({ side }) => side === "desired");
    const message = layOut(
      rule.name,
      finding,
      this.waiverFor(rule, resource, plan).expired,
      this.surroundings.now(),
    );
    return [{ message, urn: staying?.urn }];
  }

  private waiverFor(rule: Rule, resource: Resource, plan: Plan): ReturnType<typeof findWaiver> {
    return findWaiver(plan, this.configs.get(rule)?.waivers ?? [], resource, utcDay(this.surroundings.now()));
  }

  private isWaived(rule: Rule, resource: Resource, plan: Plan): boolean {
    const { valid } = this.waiverFor(rule, resource, plan);
    if (valid)
      this.warn(
        `${rule.name} is waived for "${resource.name}"${valid.expires ? ` until ${valid.expires}` : ""}: ${valid.reason}`,
      );
    return valid !== undefined;
  }

  private warn(message: string): void {
    if (this.isFirstTime(message)) this.surroundings.warn(printable(`eks-guard: ${message}`));
  }

  private isFirstTime(key: string): boolean {
    return this.said.size < this.said.add(key).size;
  }
}

const applies = (rule: Rule, plan: Plan): boolean => !rule.needsState || plan.state.resources !== undefined;

/**
 * By now a refresh, or the replacement of something upstream, may have found or left aws-auth gone, and stopping its
 * re-creation would prolong an outage. The later state is half-updated, so it may lift a block and do nothing else.
 */
async function planAsOfNow(plan: Plan, baseline: Baseline, resource: DesiredResource): Promise<Plan> {
  const prior = plan.priorOf(resource);
  const { resources, problem } = await baseline.readAgain();
  if (!prior || !resources || problem) return plan;
  const gone = { ...prior, pendingReplacement: true };
  return plan.withLater(
    resources.find(({ urn, pendingDelete }) => urn === prior.urn && !pendingDelete) ?? gone,
  );
}
