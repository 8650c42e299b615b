import type { DesiredResource } from "../model/resource";
import { RootStack } from "../model/resource-type";
import type { Props } from "../model/value";
import { recordEngineSteps } from "../plan/engine-plan";
import { Plan } from "../plan/plan";
import type { Providers } from "../plan/provider-model";
import { recordEnd, recordResource, type ShownAtEnd, type ShownResource, toDesired } from "../plan/record";
import { type Check, type Finding, isWarning, type Rule, type Settings } from "../rule";
import type { EngineSteps } from "../run/engine-steps";
import type { OwnPreview, PreviewOrder } from "../run/own-preview";
import type { Baseline } from "../run/state-reader";
import { type PolicyConfig, readConfig } from "./config";
import { couldNotTell, fearsOf } from "./doubts";
import {
  failureFinding,
  faultIn,
  misshapenFindings,
  mistakeFinding,
  NO_ENGINE_STEPS,
  noStateFinding,
} from "./failure";
import { layOut, linesOf, printable } from "./message";
import { closingNotices, openingNotices } from "./notices";
import type { Entry, Outcome } from "./outcome";
import { previewFirst } from "./preview-first";
import { Reporter } from "./reporter";
import { Roots } from "./roots";
import { planAsOfNow } from "./second-look";
import { type StackSetting, StackWaivers } from "./stack-waivers";
import {
  type Call,
  callBeforeStep,
  callsAtEnd,
  checksFor,
  gathersAtEnd,
  gathersBefore,
  isSkipped,
  mayConcern,
} from "./timing";

/** All that judging takes from outside. */
export interface Surroundings {
  readonly providers: Providers;
  readonly readState: () => Baseline;
  readonly warn: (message: string) => void;
  /** Is given everything that the run tells, as data, before the engine has its answer. */
  readonly observe?: (entries: readonly Entry[]) => Promise<void> | void;
  readonly now: () => number;
  /** Undefined where the policy config does not say. */
  readonly isMandatory?: (policy: string) => boolean | undefined;
  readonly stackWaivers?: () => StackSetting | undefined;
  /** At the end of a preview whose event log the pack may read. Undefined if it could not. */
  readonly readEngineSteps?: () => Promise<EngineSteps | undefined>;
  /** A user's rules may come after the one that previews, and so not have been called when it asks what they guard. */
  readonly ownRules?: readonly Rule[];
  readonly preview?: (order: PreviewOrder) => Promise<OwnPreview>;
}

export interface Violation {
  readonly message: string;
  readonly urn?: string;
}

interface Opened {
  readonly plan: Plan;
  readonly baseline: Baseline;
}

/** An enabled rule, and what the run has learnt about it. */
interface Seat {
  readonly config: PolicyConfig;
  readonly reporter: Reporter;
  remediating: boolean;
  /** What it threw while it gathered. */
  fault?: { readonly error: unknown };
}

/** Holds the plan of one run, and calls the rules on it. */
export class Judge {
  private opened?: Promise<Opened>;
  private stackWaivers?: StackWaivers;
  private readonly seats = new Map<Rule, Seat>();
  private readonly roots = new Roots();
  private readonly said = new Set<string>();
  private readonly untold: Entry[] = [];

  constructor(private readonly surroundings: Surroundings) {}

  configure(rule: Rule, raw: Record<string, unknown>): Seat {
    const known = this.seats.get(rule);
    if (known) return known;
    const config = readConfig(rule, raw);
    if (config.waivers.some(({ reason }) => reason === "<why>"))
      this.notify(`${rule.name}: a waiver's reason is still "<why>". Say why the change is deliberate.`);
    const { now, stackWaivers } = this.surroundings;
    this.stackWaivers ??= new StackWaivers(stackWaivers?.(), (notice) => this.notify(notice));
    const waivers = [
      ...config.waivers,
      ...this.stackWaivers.allowedFor(rule.name, config.stackWaiverDays, now()),
    ];
    const seat = { config, reporter: new Reporter(rule, config, waivers, now), remediating: false };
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
      else this.untold.push({ status: "incomplete", problem: NO_ENGINE_STEPS });
    }
    recordEnd(plan, resources);
    this.stackWaivers?.refuseAllBut([...this.seats.keys()].map(({ name }) => name));
    for (const notice of closingNotices(plan, [...this.seats.keys()])) this.warn(notice);
  }

  async judgeResource(rules: readonly Rule[], urn: string): Promise<Map<Rule, Violation[]>> {
    const { plan, baseline } = await this.open();
    const resource = plan.program.get(urn);
    const violations = new Map<Rule, Violation[]>();
    if (!resource) return violations;
    const check = (rule: Rule, on: Plan): Finding[] =>
      this.attempt(rule, on, (each) => callBeforeStep(on, each, resource) ?? []);
    let later: Promise<Plan> | undefined;
    const prior = plan.priorOf(resource);
    for (const rule of rules) {
      const { config, reporter } = this.seatOf(rule);
      if (!config.mistake && !mayConcern(rule, resource) && !mayConcern(rule, prior)) continue;
      if (rule.previewsFirst && RootStack.is(resource)) await this.preview(plan, config);
      if (gathersBefore(plan, rule, resource)) await this.gather(rule, resource);
      let findings = check(rule, plan);
      const blocks = (finding: Finding): boolean => reporter.blocks(plan, finding);
      if (findings.some(blocks) && plan.run.mode === "update" && resource.provider && prior) {
        later ??= planAsOfNow(plan, baseline, resource);
        const again = check(rule, await later);
        if (!again.some(blocks)) findings = again;
      }
      if (config.mistake && this.isFirstTime(`${rule.name} config`))
        findings.unshift(mistakeFinding(resource, config.mistake));
      const problem = plan.state.resources ? undefined : plan.state.problem;
      if (problem && rule.insistsOnState && this.settingsOf(rule) && this.isFirstTime(`${rule.name} state`))
        findings.push(noStateFinding(resource, problem));
      this.noteRoots(plan, rule, findings);
      const untold = this.withoutTold(plan, rule, findings);
      if (untold.length > 0) violations.set(rule, this.publish(reporter.onResource(plan, untold)));
    }
    if (this.untold.length > 0) await this.tell();
    return violations;
  }

  async judgeStack(rules: readonly Rule[]): Promise<Map<Rule, Violation[]>> {
    const { plan } = await this.open();
    const [root] = plan.program.all();
    if (!root) return new Map();
    for (const rule of rules) if (gathersAtEnd(plan, rule)) await this.gather(rule);
    const fears = fearsOf(plan);
    const findingsOf = (rule: Rule): Finding[] => {
      const findingsOn = (on: Plan): Finding[] =>
        this.attempt(rule, on, (check) => callsAtEnd(on, check, root));
      const findings = findingsOn(plan);
      const doubts = fears.flatMap((fear) => couldNotTell(fear, findingsOn(fear.plan), findings));
      const open = findings.filter((finding) => !this.isSettled(plan, rule, finding, rules));
      return [...open, ...doubts, ...(isSkipped(rule, plan) ? [] : misshapenFindings(plan, rule))];
    };
    const found = new Map(rules.map((rule) => [rule, findingsOf(rule)]));
    for (const [rule, findings] of found) this.noteRoots(plan, rule, findings);
    const outcomesOf = (rule: Rule): Outcome[] =>
      isSkipped(rule, plan)
        ? [{ rule: rule.name, status: "skipped" }]
        : this.seatOf(rule).reporter.atEnd(plan, this.withoutTold(plan, rule, found.get(rule) ?? []));
    const violations = new Map(rules.map((rule) => [rule, this.publish(outcomesOf(rule))]));
    this.untold.push({
      status: "ended",
      root: root.urn,
      policies: [...this.seats.keys()].map(({ name }) => name),
    });
    await this.tell();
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
      this.publish([seat.reporter.outcomeOf(plan, finding)]);
    } catch (error) {
      this.notify(`${rule.name}: "${resource.name}" was not remediated. Cause: ${faultIn(error)}`);
    }
    if (this.untold.length > 0) await this.tell();
    return undefined;
  }

  /** The first callback waits here. Until it returns the engine changes nothing, so the export is the prior state. */
  private open(): Promise<Opened> {
    this.opened ??= (async (): Promise<Opened> => {
      const baseline = this.surroundings.readState();
      const plan = new Plan(this.surroundings.providers, baseline.run, await baseline.state);
      if (plan.state.problem) this.untold.push({ status: "unread", problem: plan.state.problem });
      for (const notice of openingNotices(plan)) this.notify(notice);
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
      this.warn("this update has no preview, so the pack runs one first.");
      return preview(order);
    });
    if (plan.ownPreview?.result === "passed") for (const remark of plan.ownPreview.remarks) this.warn(remark);
  }

  private async gather(rule: Rule, next?: DesiredResource): Promise<void> {
    const { plan, baseline } = await this.open();
    const settings = this.settingsOf(rule);
    if (!settings || !plan.state.resources) return;
    try {
      await rule.gather?.(plan, settings, baseline, next);
    } catch (error) {
      this.seatOf(rule).fault = { error };
    }
  }

  /** Advice never takes the place of a warning that the config makes a block. */
  private isSettled(plan: Plan, rule: Rule, finding: Finding, rules: readonly Rule[]): boolean {
    if (!isWarning(finding)) return false;
    const blocks = this.isMandatory(rule) && this.seatOf(rule).reporter.blocks(plan, finding);
    const settlers = rules.filter(
      (other) => !this.seatOf(other).fault && (!blocks || this.isMandatory(other)),
    );
    try {
      return settlers.some((other) => other.settles?.(plan, rule.name, finding));
    } catch {
      // The settler's own check fails in the same way, and says so.
      return false;
    }
  }

  /** Undefined if they leave the rule nothing to do. */
  private settingsOf(rule: Rule): Settings | undefined {
    const { config, remediating } = this.seatOf(rule);
    return rule.isIdle?.(config) ? undefined : { options: config.options, lists: config.lists, remediating };
  }

  private isMandatory = (rule: Rule): boolean =>
    this.surroundings.isMandatory?.(rule.name) ?? rule.level === "mandatory";

  private noteRoots(plan: Plan, rule: Rule, findings: readonly Finding[]): void {
    const { reporter } = this.seatOf(rule);
    for (const finding of findings)
      this.roots.record(plan, rule.name, finding, this.isMandatory(rule) || reporter.isWaived(plan, finding));
  }

  private withoutTold(plan: Plan, rule: Rule, findings: readonly Finding[]): Finding[] {
    const { reporter } = this.seatOf(rule);
    return findings.filter(
      (finding) => !this.roots.tells(plan, finding, this.isMandatory(rule) && reporter.blocks(plan, finding)),
    );
  }

  private seatOf(rule: Rule): Seat {
    return this.configure(rule, {});
  }

  /** A rule that throws has a finding of its own, and stops no other. */
  private attempt(rule: Rule, plan: Plan, callsOf: (check: Check) => Call | Call[]): Finding[] {
    const [settings, { fault }] = [this.settingsOf(rule), this.seatOf(rule)];
    if (!settings) return [];
    return checksFor(rule, plan)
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

  private publish(outcomes: readonly Outcome[]): Violation[] {
    return outcomes.flatMap((outcome) => {
      this.untold.push(outcome);
      if (outcome.status === "reported" || outcome.status === "failed")
        return { message: layOut(outcome, this.surroundings.now()), urn: outcome.reportedOn };
      return [];
    });
  }

  private async tell(): Promise<void> {
    const entries = this.untold.splice(0);
    const quiet = entries
      .filter((entry) => "id" in entry)
      .filter(({ status }) => status === "warned" || status === "waived");
    for (const line of linesOf(quiet)) this.warn(line);
    await this.surroundings.observe?.(entries);
  }

  private notify(text: string): void {
    if (this.isFirstTime(`notice ${text}`)) this.untold.push({ status: "notice", text });
    this.warn(text);
  }

  private warn(message: string): void {
    if (this.isFirstTime(message)) this.surroundings.warn(printable(`eks-guard: ${message}`));
  }

  private isFirstTime(key: string): boolean {
    return this.said.size < this.said.add(key).size;
  }
}
