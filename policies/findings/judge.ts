import { groupBy } from "../model/group-by";
import { RootStack } from "../model/resource-type";
import type { Props } from "../model/value";
import { recordEngineSteps } from "../plan/engine-plan";
import { Plan } from "../plan/plan";
import { recordEnd, recordResource, type ShownAtEnd, type ShownResource, toDesired } from "../plan/record";
import { type Finding, type Rule } from "../rule";
import type { Baseline } from "../run/state-reader";
import { type PolicyConfig, readConfig } from "./config";
import { Evaluated, evaluateBeforeStep, asEvaluated, loadSources, evaluate } from "./evaluate";
import { failureFinding, faultIn, mistakeFinding, NO_ENGINE_STEPS, noStateFinding } from "./failure";
import { Groups } from "./groups";
import { closingNotices, openingNotices } from "./notices";
import type { Outcome } from "./outcome";
import { previewFirst } from "./preview-first";
import { Reporter } from "./reporter";
import { Seat } from "./seat";
import { planAsOfNow } from "./second-look";
import { StackWaivers } from "./stack-waivers";
import type { Surroundings } from "./surroundings";
import { Teller, type Violation } from "./teller";
import { callBeforeStep, isSkipped, loadsBeforeStep, mayConcern } from "./timing";

interface Opened {
  readonly plan: Plan;
  readonly baseline: Baseline;
}

const findingsOf = (evaluated: readonly Evaluated[]): Finding[] => evaluated.map(({ finding }) => finding);

/** Holds the plan of one run, and calls the rules on it. */
export class Judge {
  private opened?: Promise<Opened>;
  private stackWaivers?: StackWaivers;
  private readonly seats = new Map<Rule, Seat>();
  private readonly groups = new Groups();
  private readonly teller: Teller;

  constructor(private readonly surroundings: Surroundings) {
    this.teller = new Teller(surroundings);
  }

  configure(rule: Rule, raw: Record<string, unknown>): Seat {
    const known = this.seats.get(rule);
    if (known) return known;
    const config = readConfig(rule, raw);
    if (config.waivers.some(({ reason }) => reason === "<why>"))
      this.teller.notify(
        `${rule.name}: a waiver's reason is still "<why>". Say why the change is deliberate.`,
      );
    const { now, stackWaivers } = this.surroundings;
    this.stackWaivers ??= new StackWaivers(stackWaivers?.(), (notice) => this.teller.notify(notice));
    const waivers = [
      ...config.waivers,
      ...this.stackWaivers.allowedFor(rule.name, config.stackWaiverDays, now()),
    ];
    const isMandatory = this.surroundings.isMandatory?.(rule.name) ?? rule.level === "mandatory";
    const seat = new Seat(rule, config, new Reporter(rule, config, waivers, now), isMandatory);
    this.seats.set(rule, seat);
    return seat;
  }

  async record(resource: ShownResource): Promise<void> {
    const { plan } = await this.open();
    if (plan.run.mode !== "upkeep") recordResource(plan, resource);
  }

  async recordEnd(resources: readonly ShownAtEnd[]): Promise<void> {
    const { plan } = await this.open();
    const { readEngineSteps } = this.surroundings;
    if (readEngineSteps && plan.run.mode === "preview") {
      const steps = await readEngineSteps();
      if (steps) recordEngineSteps(plan, steps);
      else this.teller.note({ status: "incomplete", problem: NO_ENGINE_STEPS });
    }
    recordEnd(plan, resources);
    this.stackWaivers?.refuseAllBut([...this.seats.keys()].map(({ name }) => name));
    for (const notice of closingNotices(plan, [...this.seats.keys()])) this.teller.warn(notice);
  }

  async judgeResource(rules: readonly Rule[], urn: string): Promise<Map<Rule, Violation[]>> {
    const { plan, baseline } = await this.open();
    const resource = plan.program.get(urn);
    if (!resource) return new Map();
    const evaluated: Evaluated[] = [];
    const check = (rule: Rule, on: Plan): Finding[] =>
      this.seatOf(rule).attempt(on, (each) => callBeforeStep(on, each, resource) ?? []);
    let later: Promise<Plan> | undefined;
    const prior = plan.priorOf(resource);
    for (const rule of rules) {
      const seat = this.seatOf(rule);
      const { config, reporter } = seat;

      if (rule.source && loadsBeforeStep(plan, rule.source, resource)) {
        const part = await seat.load(plan, (source) => source.loadBeforeStep?.(plan, resource, baseline));
        if (part) evaluated.push(...evaluateBeforeStep(part, [...this.seats.values()], resource));
        if (seat.fault) evaluated.push(asEvaluated(seat, failureFinding(resource, seat.fault.error)));
      }
      if (!config.mistake && !mayConcern(rule, resource) && !mayConcern(rule, prior)) continue;
      if (rule.previewsFirst && RootStack.is(resource)) await this.preview(plan, config);

      let findings = check(rule, plan);
      const blocks = (finding: Finding): boolean => reporter.blocks(plan, finding);
      if (findings.some(blocks) && plan.run.mode === "update" && resource.provider && prior) {
        later ??= planAsOfNow(plan, baseline, resource);
        const again = check(rule, await later);
        if (!again.some(blocks)) findings = again;
      }
      if (config.mistake && this.teller.isFirstTime(`${rule.name} config`))
        findings.unshift(mistakeFinding(resource, config.mistake));
      const problem = plan.state.resources ? undefined : plan.state.problem;
      if (problem && rule.insistsOnState && seat.settings && this.teller.isFirstTime(`${rule.name} state`))
        findings.push(noStateFinding(resource, problem));
      for (const finding of findings) evaluated.push(asEvaluated(seat, finding));
    }
    const bySeat = groupBy(this.groups.group(plan, evaluated), ({ seat }) => seat);
    const violations = new Map(
      [...bySeat].map(([{ rule, reporter }, own]) => [
        rule,
        this.teller.publish(reporter.onResource(plan, findingsOf(own))),
      ]),
    );
    await this.teller.tell();
    return violations;
  }

  async judgeStack(rules: readonly Rule[]): Promise<Map<Rule, Violation[]>> {
    const { plan, baseline } = await this.open();
    const [root] = plan.program.all();
    if (!root) return new Map();
    const seats = rules.map((rule) => this.seatOf(rule));
    const loaded = await loadSources(plan, seats, baseline);
    const bySeat = groupBy(
      this.groups.group(loaded, evaluate(plan, loaded, seats, root)),
      ({ seat }) => seat.rule,
    );
    const outcomesOf = (rule: Rule): Outcome[] =>
      isSkipped(rule, plan)
        ? [{ rule: rule.name, status: "skipped" }]
        : this.seatOf(rule).reporter.atEnd(plan, findingsOf(bySeat.get(rule) ?? []));
    const violations = new Map(rules.map((rule) => [rule, this.teller.publish(outcomesOf(rule))]));
    this.teller.note({
      status: "ended",
      root: root.urn,
      policies: [...this.seats.keys()].map(({ name }) => name),
    });
    await this.teller.tell();
    return violations;
  }

  async remediate(rule: Rule, shown: ShownResource): Promise<Props | undefined> {
    const { plan } = await this.open();
    const seat = this.seatOf(rule);
    seat.remediating = true;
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
      if (!inputs || !seat.reporter.isWaived(plan, finding)) return inputs;
      this.teller.publish([seat.reporter.outcomeOf(plan, finding)]);
    } catch (error) {
      this.teller.notify(`${rule.name}: "${resource.name}" was not remediated. Cause: ${faultIn(error)}`);
    }
    await this.teller.tell();
    return undefined;
  }

  /** The first callback waits here. Until it returns the engine changes nothing, so the export is the prior state. */
  private open(): Promise<Opened> {
    this.opened ??= (async (): Promise<Opened> => {
      const baseline = this.surroundings.readState();
      const plan = new Plan(this.surroundings.providers, baseline.run, await baseline.state);
      if (plan.state.problem) this.teller.note({ status: "unread", problem: plan.state.problem });
      for (const notice of openingNotices(plan)) this.teller.notify(notice);
      return { plan, baseline };
    })();
    return this.opened;
  }

  private async preview(plan: Plan, config: PolicyConfig): Promise<void> {
    const { preview, ownRules = [] } = this.surroundings;
    if (!preview || plan.ownPreview) return;
    const enabled = [...this.seats.keys(), ...ownRules].map(
      (rule) => [rule, this.seats.get(rule)?.config ?? readConfig(rule, {})] as const,
    );
    plan.ownPreview = await previewFirst(plan, config, enabled, (order) => {
      this.teller.warn("this update has no preview, so the pack runs one first.");
      return preview(order);
    });
    if (plan.ownPreview?.result === "passed")
      for (const remark of plan.ownPreview.remarks) this.teller.warn(remark);
  }

  private seatOf(rule: Rule): Seat {
    return this.configure(rule, {});
  }
}
