// `--break-glass`: goes ahead past what blocks, and leaves a record of that.
import { withKind } from "../policies/model/urn";
import { printable } from "../policies/report/message";
import type { CommandLine } from "../policies/run/command-line";
import type { Config } from "./config";
import { Refusal } from "./refusal";
import type { Checked, Report, ReportedOutcome } from "./report";
import { GROUP_SOURCE, OWN_SOURCE } from "./sources";

export interface BreakGlass {
  readonly reason: string;
  readonly overrode: readonly Pick<ReportedOutcome, "policy" | "finding" | "resource">[];
  /** What had kept the stack from being checked in full. */
  readonly unchecked?: string;
  /** Why it did not go ahead. */
  readonly refused?: string;
}

const LONGEST_REASON = 1000;
const MOST_IN_MESSAGE = 20;

export function refuseUnfitReason(reason: string | undefined): void {
  // A flag there means that the reason was left out.
  if (
    reason === undefined ||
    (/[\p{L}\p{N}]/u.test(reason) && !reason.startsWith("--") && reason.length <= LONGEST_REASON)
  )
    return;
  throw new Refusal({
    cause: `break-glass needs a reason, of at most ${LONGEST_REASON} characters.`,
    fix: 'say why this cannot wait, as in --break-glass "INC-42: the payments API is down".',
  });
}

function whyRefused(config: Config, report: Report, checked: Checked): string | undefined {
  const outcomes = report.stacks[0]?.outcomes ?? [];
  const sources = outcomes.flatMap((each) => (each.blocks && each.sources) || []);
  if (sources.includes(GROUP_SOURCE))
    return "it cannot lift a policy group. Ask whoever owns the group for a waiver, or to take the stack out of it.";
  if (sources.some((source) => source !== OWN_SOURCE) || (checked.isBlockedElsewhere && !config.own))
    return "it cannot lift a policy group, or another policy pack. Pulumi's output names the pack that blocks.";
  return checked.hasFailed && report.result !== "blocked" ? "the preview itself failed." : undefined;
}

/** The report, with what the reason overrides. It may go ahead unless `refused` is set. */
export function withGlassBroken(
  report: Report,
  reason: string | undefined,
  config: Config,
  checked: Checked,
): Report {
  if (reason === undefined) return report;
  const [stack] = report.stacks;
  const refused = whyRefused(config, report, checked);
  // An update runs with its policies lowered, so there the level that it would have had tells.
  const wouldBlock = ({ blocks, status, policy, exceptions }: ReportedOutcome): boolean =>
    blocks || (status === "reported" && !exceptions && report.levels[policy] === "mandatory");
  const overrode = (refused ? [] : (stack?.outcomes ?? []))
    .filter(wouldBlock)
    .map(({ policy, finding, resource }) => ({ policy, finding, resource }));
  const unchecked = refused ? undefined : stack?.problem?.cause;
  return { ...report, breakGlass: { reason: reason.trim(), overrode, unchecked, refused } };
}

/** It was asked for, and nothing that it cannot lift stands in its way. */
export const isInEffect = (breakGlass: BreakGlass | undefined): breakGlass is BreakGlass =>
  breakGlass !== undefined && !breakGlass.refused;

export const mayGoAhead = ({ result, breakGlass }: Report): boolean =>
  breakGlass ? !breakGlass.refused : result === "passed";

/** Every policy still runs and reports. One that remediates goes on doing so, unless it is what blocks. */
export function lowered(config: Config, { breakGlass }: Report): Config {
  if (!breakGlass) return config;
  const blocking = new Set(breakGlass.overrode.map(({ policy }) => policy));
  const advisory = { enforcementLevel: "advisory" } as const;
  const policies = Object.entries(config.policies).map(
    ([name, entry]) =>
      [
        name,
        entry.enforcementLevel === "mandatory" || blocking.has(name) ? { ...entry, ...advisory } : entry,
      ] as const,
  );
  const { own } = config;
  const ownBlocking = [...blocking]
    .filter((name) => !(name in config.policies))
    .map((name) => [name, { ...own?.entries[name], ...advisory }] as const);
  return {
    ...config,
    policies: Object.fromEntries(policies),
    own: own && { ...own, entries: { ...own.entries, ...Object.fromEntries(ownBlocking) } },
  };
}

export const overriddenLines = ({ overrode }: BreakGlass): string[] =>
  overrode.map(({ policy, finding, resource }) => `${policy} (${finding}) on ${withKind(resource)}`);

/** The flag that puts it in the stack's history, after any message of the user's own. */
export function messageFlag({ breakGlass }: Report, { values }: CommandLine): string[] {
  if (!breakGlass) return [];
  const lines = overriddenLines(breakGlass);
  const rest = lines.length - MOST_IN_MESSAGE;
  const overridden = [
    ...lines.slice(0, MOST_IN_MESSAGE).map((line) => line.slice(0, 300)),
    ...(rest > 0 ? [`${rest} more`] : []),
    ...(breakGlass.unchecked ? ["an unfinished check"] : []),
  ];
  const record = printable(
    `Break-glass: ${breakGlass.reason} | Overrode: ${overridden.join("; ") || "nothing"}`,
  );
  const own = values.get("message")?.at(-1) ?? process.env.PULUMI_OPTION_MESSAGE;
  return [`--message=${own ? `${own} | ` : ""}${record}`];
}
