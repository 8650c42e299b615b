// What a command found, as data. schema/report.json describes it, and `render/` turns it into words.
import type { Problem } from "../policies/model/explanation";
import { parseUrn } from "../policies/model/urn";
import { readConfig, type Waiver } from "../policies/report/config";
import { NO_STATE } from "../policies/report/failure";
import { type Offers, offersFor } from "../policies/report/message";
import type { Entry, Impact, Judged, Outcome } from "../policies/report/outcome";
import { deployedStateReadable } from "../policies/rules/deployed-state-readable";
import type { Link } from "../policies/sources/stacks/links";
import { type BreakGlass, isInEffect } from "./break-glass";
import { type Config, type EngineLevel, settingsOf } from "./config";
import type { PlanSummary } from "./plan-summary";
import { COMMAND_POLICIES } from "./policies";
import { explainError } from "./refusal";
import type { Verification } from "./verify/verifier";

export const EXIT_CODES = { passed: 0, blocked: 1, "could-not-check": 2 } as const;
export type Result = keyof typeof EXIT_CODES;

/** How the engine took an outcome. One of CrossGuard's exceptions lifts a block at any level. */
export interface Applied {
  readonly level: EngineLevel;
  readonly exceptions?: readonly { readonly id: string; readonly reason: string }[];
  /** The copies of the pack that give this verdict. An audit has none. */
  readonly sources?: readonly string[];
}

export interface ReportedOutcome
  extends
    Applied,
    Offers,
    Pick<Judged, "status" | "couldNotTell" | "resource" | "step" | "origin" | "waiver">,
    Pick<Judged, "consequence" | "cause" | "fix" | "details" | "more" | "way"> {
  readonly policy: string;
  readonly finding: string;
  readonly blocks: boolean;
}

export interface StackReport {
  readonly name: string;
  readonly result: Result;
  /** Why the stack was not checked, or not all of it. */
  readonly problem?: Problem;
  readonly plan?: PlanSummary;
  readonly impact?: Impact;
  /** Of a destroy: what holds data that it deletes. */
  readonly data?: readonly string[];
  readonly outcomes: readonly ReportedOutcome[];
  readonly skipped: readonly string[];
  readonly unusedWaivers: readonly (Waiver & { readonly policy: string })[];
  readonly notices: readonly string[];
}

export interface Report {
  readonly version: 1;
  readonly command: "preview" | "audit";
  readonly result: Result;
  readonly operation?: "destroy";
  /** The team's file. */
  readonly config?: string;
  readonly breakGlass?: BreakGlass;
  /** Under `eks-guard up` and `destroy`: what became of the update. */
  readonly update?: "not-started" | "not-confirmed" | "done" | "failed";
  /** Under `eks-guard up --verify`, once the update has run. */
  readonly verification?: Verification;
  readonly levels: Readonly<Record<string, EngineLevel>>;
  readonly stacks: readonly StackReport[];
  /** Of an audit of several stacks. */
  readonly links?: readonly Link[];
}

export interface Checked {
  readonly name: string;
  readonly entries: readonly Entry[];
  readonly problem?: Problem;
  readonly appliedTo?: (outcome: Outcome & Judged) => Partial<Applied> | undefined;
  readonly isBlockedElsewhere?: boolean;
  /** Pulumi exited with an error, as it also does for a block. */
  readonly hasFailed?: boolean;
  readonly plan?: PlanSummary;
  readonly data?: readonly string[];
}

const UNHEALTHY = 3;

/** A script must not go on as if the stack had been updated, or verified. */
export function exitCodeOf({ result: found, update, verification, breakGlass }: Report): number {
  if (verification?.result === "unhealthy") return UNHEALTHY;
  const isOverridden = isInEffect(breakGlass) && update !== undefined;
  const result = isOverridden ? (update === "done" ? "passed" : "could-not-check") : found;
  const isUnfinished =
    update === "not-confirmed" || (result === "passed" && verification?.result === "could-not-check");
  return EXIT_CODES[isUnfinished ? "could-not-check" : result];
}

const WORST_FIRST: readonly Result[] = ["blocked", "could-not-check", "passed"];

export const isAboutState = (policy: string, finding: string): boolean =>
  policy === deployedStateReadable.name || finding === NO_STATE;

export const isUnchecked = ({ status, policy, finding }: ReportedOutcome): boolean =>
  status === "failed" || (status === "reported" && isAboutState(policy, finding));

export function reportOf(command: Report["command"], config: Config, checked: readonly Checked[]): Report {
  const waivers = COMMAND_POLICIES.filter(
    ({ name }) => (config.policies[name]?.enforcementLevel ?? "disabled") !== "disabled",
  ).flatMap((rule) =>
    readConfig(rule, settingsOf(config, rule.name)).waivers.map((waiver) => ({
      policy: rule.name,
      ...waiver,
    })),
  );
  const shared = config.sharedWaivers ?? [];
  const sharedKeys = new Set(shared.map((waiver) => waiverKey("all", waiver)));
  const listed = [
    ...waivers.filter((waiver) => !sharedKeys.has(waiverKey("all", waiver))),
    ...shared.map((waiver) => ({ policy: "all", ...waiver })),
  ];
  const stacks = checked
    // A destroy has no use for the waivers of an update.
    .map((each) => stackReport(config, each.data ? [] : listed, each))
    .sort((a, b) => WORST_FIRST.indexOf(a.result) - WORST_FIRST.indexOf(b.result));
  const ran =
    config.own &&
    checked.flatMap(({ entries }) =>
      entries.flatMap((entry) => (entry.status === "ended" && entry.policies) || []),
    );
  // A user's pack may have any of the policies, or none.
  const levels = Object.entries(config.policies).map(
    ([name, entry]) => [name, ran?.includes(name) === false ? "disabled" : entry.enforcementLevel] as const,
  );
  return {
    version: 1,
    command,
    result: stacks[0]?.result ?? "could-not-check",
    config: config.file,
    levels: Object.fromEntries(levels),
    stacks,
  };
}

/** A run that cannot start still has a report, so that an earlier "Passed" does not stand in its place. */
export function reportOfError(command: Report["command"], name: string, error: unknown): Report {
  return reportOf(command, { policies: {}, forEngine: {} }, [
    { name, entries: [], problem: explainError(error) },
  ]);
}

function stackReport(config: Config, waivers: StackReport["unusedWaivers"], checked: Checked): StackReport {
  const { name, entries, problem, plan, data } = checked;
  const outcomes = entries
    .filter((entry) => "id" in entry)
    .map((outcome) => reportedOutcome(config, outcome, checked.appliedTo?.(outcome)))
    .sort((a, b) => Number(b.blocks) - Number(a.blocks));
  const isBlocked = checked.isBlockedElsewhere || outcomes.some((each) => each.blocks && !isUnchecked(each));
  const skipped = entries.flatMap((entry) => (entry.status === "skipped" ? entry.rule : []));
  const root = entries.find((entry) => entry.status === "ended")?.root;
  const used = new Set(
    outcomes.flatMap(({ policy, status, waiver }) =>
      status === "waived" && waiver && !waiver.isFromStack
        ? [policy, "all"].map((each) => waiverKey(each, waiver))
        : [],
    ),
  );
  // Only a run that reached its end shows that a waiver is not needed.
  const unusedWaivers =
    root && !problem
      ? waivers.filter(
          (each) =>
            isForStack(each, root) &&
            !skipped.includes(each.policy) &&
            !used.has(waiverKey(each.policy, each)),
        )
      : [];
  return {
    name,
    result: isBlocked ? "blocked" : problem || outcomes.some(isUnchecked) ? "could-not-check" : "passed",
    problem: problem && { cause: problem.cause, fix: problem.fix },
    plan,
    impact: plan && entries.find((entry) => entry.status === "impact")?.impact,
    data,
    outcomes,
    skipped,
    unusedWaivers,
    notices: entries.flatMap((entry) => (entry.status === "notice" ? entry.text : [])),
  };
}

function reportedOutcome(
  config: Config,
  outcome: Outcome & Judged,
  applied: Partial<Applied> = {},
): ReportedOutcome {
  const { rule: policy, id: finding, status, couldNotTell, resource, step, origin, waiver } = outcome;
  const { consequence, cause, fix, details, more, way } = outcome;
  const isViolation = status === "reported" || status === "failed";
  const configured = (config.policies[policy] ?? config.own?.entries[policy])?.enforcementLevel ?? "advisory";
  // The engine counts a violation that is left at level `remediate` as mandatory.
  const {
    level = isViolation && configured === "remediate" ? "mandatory" : configured,
    exceptions,
    sources,
  } = applied;
  return {
    policy,
    finding,
    status,
    couldNotTell,
    level,
    exceptions,
    sources,
    blocks: isViolation && level === "mandatory" && !exceptions,
    resource,
    step,
    origin,
    consequence,
    cause,
    fix,
    details,
    waiver,
    more,
    way,
    ...(isViolation && offersFor(outcome, Date.now())),
  };
}

const waiverKey = (policy: string, { urn, finding, cause, only, expires }: Waiver): string =>
  JSON.stringify([policy, urn, finding, cause, only, expires]);

/** One file may serve many stacks, and a waiver for another one is not unused. */
function isForStack({ urn }: Waiver, root: string): boolean {
  const waived = parseUrn(urn);
  const own = parseUrn(root);
  return waived?.project === own?.project && (waived?.stack === "*" || waived?.stack === own?.stack);
}
