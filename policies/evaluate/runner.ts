import { groupBy } from "../model/group-by";
import { RootStack } from "../model/resource-type";
import type { Props } from "../model/value";
import { recordEngineSteps } from "../plan/engine-plan";
import { Plan } from "../plan/plan";
import { recordEnd, recordResource, type ShownAtEnd, type ShownResource, toDesired } from "../plan/record";
import { type PolicyConfig, readConfig } from "../report/config";
import { failureFinding, faultIn, mistakeFinding, NO_ENGINE_STEPS, noStateFinding } from "../report/failure";
import type { Outcome } from "../report/outcome";
import { Reporter } from "../report/reporter";
import { StackWaivers } from "../report/stack-waivers";
import type { Finding, Rule } from "../rule";
import type { Baseline } from "../run/state-reader";
import { Emitter, type Violation } from "./emitter";
import { asEvaluated, evaluateBeforeStep, type Evaluated, evaluateWithSources } from "./evaluate";
import { Groups } from "./groups";
import type { Host } from "./host";
import { impactOf } from "./impact";
import { closingNotices, openingNotices } from "./notices";
import { previewFirst } from "./preview-first";
import { RuleContext } from "./rule-context";
import { planAsOfNow } from "./second-export";
import { callBeforeStep, isSkipped, loadsBeforeStep, mayConcern } from "./timing";

interface Opened {
  readonly plan: Plan;
  readonly baseline: Baseline;
}

/** An update with this many blocks has failed, so a later export can no longer save it. */
const MOST_CONFIRMED = 5;

const findingsOf = (evaluated: readonly Evaluated[]): Finding[] => evaluated.map(({ finding }) => finding);

/** Holds the plan of one run, and calls the rules on it. */
export class Runner {
  private opened?: Promise<Opened>;
  private stackWaivers?: StackWaivers;
  private confirmedBlocks = 0;
  private readonly contexts = new Map<Rule, RuleContext>();
  private readonly observers: RuleContext[] = [];
  private readonly groups = new Groups();
  private readonly emitter: Emitter;

  constructor(private readonly host: Host) {
    this.emitter = new Emitter(host);
  }

  configure(rule: Rule, raw: Record<string, unknown>): RuleContext {
    const known = this.contexts.get(rule);
    if (known) return known;
    const config = readConfig(rule, raw);
    if (config.waivers.some(({ reason }) => reason === "<why>"))
      this.emitter.notify(
        `${rule.name}: a waiver's reason is still "<why>". Say why the change is deliberate.`,
      );
    const { now, stackWaivers } = this.host;
    this.stackWaivers ??= new StackWaivers(stackWaivers?.(), (notice) => this.emitter.notify(notice));
    const waivers = [
      ...config.waivers,
      ...this.stackWaivers.allowedFor(rule.name, config.stackWaiverDays, now()),
    ];
    const isMandatory = this.host.isMandatory?.(rule.name) ?? rule.level === "mandatory";
    const context = new RuleContext(rule, config, new Reporter(rule, config, waivers, now), isMandatory);
    this.contexts.set(rule, context);
    if (rule.source?.observe) this.observers.push(context);
    return context;
  }

  async record(resource: ShownResource): Promise<void> {
    const { plan } = await this.open();
    if (plan.run.mode !== "upkeep") recordResource(plan, resource);
  }

  async recordEnd(resources: readonly ShownAtEnd[]): Promise<void> {
    const { plan } = await this.open();
    const { readEngineSteps } = this.host;
    if (readEngineSteps && plan.run.mode === "preview") {
      const steps = await readEngineSteps();
      if (steps) recordEngineSteps(plan, steps);
      else this.emitter.note({ status: "incomplete", problem: NO_ENGINE_STEPS });
    }
    recordEnd(plan, resources);
    this.stackWaivers?.refuseAllBut([...this.contexts.keys()].map(({ name }) => name));
    for (const notice of closingNotices(plan, [...this.contexts.keys()])) this.emitter.warn(notice);
  }

  async evaluateResource(rules: readonly Rule[], urn: string): Promise<Map<Rule, Violation[]>> {
    const { plan, baseline } = await this.open();
    for (const context of this.observers) await context.observe(plan, urn, baseline);
    const resource = plan.program.get(urn);
    if (!resource) return new Map();
    const evaluated: Evaluated[] = [];
    const check = (rule: Rule, on: Plan): Finding[] =>
      this.contextOf(rule).attempt(on, (each) => callBeforeStep(on, each, resource) ?? []);
    let later: Promise<Plan> | undefined;
    const prior = plan.priorOf(resource);
    for (const rule of rules) {
      const context = this.contextOf(rule);
      const { config, reporter } = context;

      if (rule.source && loadsBeforeStep(plan, rule.source, resource)) {
        const part = await context.load(plan, (source) => source.loadBeforeStep?.(plan, resource, baseline));
        if (part) evaluated.push(...evaluateBeforeStep(part, [...this.contexts.values()], resource));
        if (context.fault)
          evaluated.push(asEvaluated(context, failureFinding(resource, context.fault.error)));
      }
      if (
        !config.mistake &&
        !plan.state.problem &&
        !mayConcern(plan, rule, resource) &&
        !mayConcern(plan, rule, prior)
      )
        continue;
      if (rule.previewsFirst && RootStack.is(resource)) await this.preview(plan, config);

      let findings = check(rule, plan);
      const blocks = (finding: Finding): boolean => reporter.blocks(plan, finding);
      if (
        findings.some(blocks) &&
        plan.run.mode === "update" &&
        resource.provider &&
        prior &&
        this.confirmedBlocks < MOST_CONFIRMED
      ) {
        later ??= planAsOfNow(plan, baseline, resource);
        const again = check(rule, await later);
        if (again.some(blocks)) this.confirmedBlocks++;
        else findings = again;
      }
      if (config.mistake && this.emitter.isFirstTime(`${rule.name} config`))
        findings.unshift(mistakeFinding(resource, config.mistake));
      const problem = plan.state.resources ? undefined : plan.state.problem;
      if (
        problem &&
        rule.insistsOnState &&
        context.settings &&
        this.emitter.isFirstTime(`${rule.name} state`)
      )
        findings.push(noStateFinding(resource, problem));
      for (const finding of findings) evaluated.push(asEvaluated(context, finding));
    }
    const byContext = groupBy(this.groups.group(plan, evaluated), ({ context }) => context);
    const violations = new Map(
      [...byContext].map(([{ rule, reporter }, own]) => [
        rule,
        this.emitter.publish(reporter.onResource(plan, findingsOf(own))),
      ]),
    );
    await this.emitter.tell();
    return violations;
  }

  async evaluateStack(rules: readonly Rule[]): Promise<Map<Rule, Violation[]>> {
    const { plan, baseline } = await this.open();
    const [root] = plan.program.all();
    if (!root) return new Map();
    const contexts = rules.map((rule) => this.contextOf(rule));
    const { progress, amend } = this.host;
    const found = await evaluateWithSources(plan, contexts, root, { ...baseline, progress });
    progress?.end();
    const { loaded } = found;
    const evaluated = amend?.(loaded, found.evaluated) ?? found.evaluated;
    const byContext = groupBy(this.groups.group(loaded, evaluated), ({ context }) => context.rule);
    const outcomesOf = (rule: Rule): Outcome[] =>
      isSkipped(rule, plan)
        ? [{ rule: rule.name, status: "skipped" }]
        : this.contextOf(rule).reporter.atEnd(plan, findingsOf(byContext.get(rule) ?? []));
    const violations = new Map(rules.map((rule) => [rule, this.emitter.publish(outcomesOf(rule))]));
    if (this.host.observe && plan.run.mode === "preview" && plan.state.resources)
      this.emitter.note({ status: "impact", impact: impactOf(loaded) });
    this.emitter.note({
      status: "ended",
      root: root.urn,
      policies: [...this.contexts.keys()].map(({ name }) => name),
    });
    await this.emitter.tell();
    return violations;
  }

  async remediate(rule: Rule, shown: ShownResource): Promise<Props | undefined> {
    const { plan } = await this.open();
    const context = this.contextOf(rule);
    context.remediating = true;
    const resource = toDesired(plan, shown);
    try {
      const inputs = rule.remediate?.(resource, plan);
      const finding = {
        id: "remediation",
        resource,
        consequence: rule.description,
        cause: "",
        fix: rule.remediationSteps,
      };
      if (!inputs || !context.reporter.isWaived(plan, finding)) return inputs;
      this.emitter.publish([context.reporter.outcomeOf(plan, finding)]);
    } catch (error) {
      this.emitter.notify(`${rule.name}: "${resource.name}" was not remediated. Cause: ${faultIn(error)}`);
    }
    await this.emitter.tell();
    return undefined;
  }

  /** The first callback waits here. Until it returns the engine changes nothing, so the export is the prior state. */
  private open(): Promise<Opened> {
    this.opened ??= (async (): Promise<Opened> => {
      const baseline = this.host.readState();
      const plan = new Plan(this.host.providers, baseline.run, await baseline.state);
      if (plan.state.problem) this.emitter.note({ status: "unread", problem: plan.state.problem });
      for (const notice of openingNotices(plan)) this.emitter.notify(notice);
      return { plan, baseline };
    })();
    return this.opened;
  }

  private async preview(plan: Plan, config: PolicyConfig): Promise<void> {
    const { preview, ownRules = [] } = this.host;
    if (!preview || plan.ownPreview) return;
    const enabled = [...this.contexts.keys(), ...ownRules].map(
      (rule) => [rule, this.contexts.get(rule)?.config ?? readConfig(rule, {})] as const,
    );
    plan.ownPreview = await previewFirst(plan, config, enabled, (order) => {
      this.emitter.warn("this update has no preview, so the pack runs one first.");
      return preview(order);
    });
    if (plan.ownPreview?.result === "passed")
      for (const remark of plan.ownPreview.remarks) this.emitter.warn(remark);
  }

  private contextOf(rule: Rule): RuleContext {
    return this.configure(rule, {});
  }
}
