// The findings of a report, as the text and the Markdown both say them. Nothing here is escaped yet.
import { groupBy } from "../../policies/model/group-by";
import { withKind } from "../../policies/model/urn";
import { offerLines, termsOf } from "../../policies/report/message";
import { isInEffect } from "../break-glass";
import { isUnchecked, type Report, type ReportedOutcome, type StackReport } from "../report";
import { GROUP_SOURCE, OWN_SOURCE } from "../sources";
import { byCause } from "./causes";
import { blocksOnlyAtFull } from "./full-stage";

const LABELS = [
  "blocks",
  "fault",
  "not checked",
  "overridden",
  "not enforced",
  "one edit away",
  "advice",
  "could not tell",
  "warning",
  "excepted",
  "waived",
] as const;
export type Label = (typeof LABELS)[number];

/** A cause, with the outcome that tells it best, or a stack that could not be read. */
export interface Item {
  readonly label: Label;
  readonly stack: string;
  readonly outcome?: ReportedOutcome;
  readonly lines: readonly string[];
}

const ONE_EDIT_AWAY = ["not-mutable", "only-group", "lone-admin"];

function labelOf({ command, breakGlass }: Report, outcome: ReportedOutcome): Label {
  if (outcome.status === "waived") return "waived";
  if (outcome.status === "warned") return outcome.couldNotTell ? "could not tell" : "warning";
  if (isUnchecked(outcome)) return "not checked";
  if (outcome.exceptions) return "excepted";
  if (outcome.blocks && command === "audit") return "fault";
  if (outcome.blocks) return isInEffect(breakGlass) ? "overridden" : "blocks";
  if (command !== "audit" && blocksOnlyAtFull(outcome)) return "not enforced";
  return ONE_EDIT_AWAY.includes(outcome.finding) ? "one edit away" : "advice";
}

const sourceOf = ({ sources = [] }: ReportedOutcome): string => sources.join(" and ");
const identityOf = ({ policy, finding, resource }: ReportedOutcome): string =>
  `${policy} ${finding} ${resource.urn}`;
const isWaived = ({ status }: ReportedOutcome): boolean => status === "waived";

/** `twins` are the same finding, as other copies of the pack waive it. */
function standingOf(outcome: ReportedOutcome, twins: readonly ReportedOutcome[] = []): string[] {
  const { waiver, exceptions = [] } = outcome;
  const canDefer = sourceOf(outcome) === OWN_SOURCE && twins.some((twin) => sourceOf(twin) === GROUP_SOURCE);
  return [
    ...(waiver ? [`The waiver for this ("${waiver.reason}") expired on ${waiver.expires ?? ""}.`] : []),
    ...exceptions.map(({ id, reason }) => `Exception ${id}: ${reason}`),
    ...twins.map((twin) => `Only in ${sourceOf(twin)} is it waived${termsOf(twin.waiver)}`),
    ...(canDefer ? ["To go by the policy group alone, use the option group-only."] : []),
  ];
}

function itemsOfStack(report: Report, { name: stack, problem, outcomes }: StackReport): Item[] {
  const rank = (outcome: ReportedOutcome): number =>
    2 * LABELS.indexOf(labelOf(report, outcome)) + (outcome.resource.urn === outcome.origin ? 0 : 1);
  const standing = outcomes.filter((outcome) => !isWaived(outcome)).sort((a, b) => rank(a) - rank(b));
  const waived = groupBy(outcomes.filter(isWaived), identityOf);
  const stands = new Set(standing.map(identityOf));
  const namesSource = outcomes.some(({ sources }) => sources?.some((source) => source !== OWN_SOURCE));
  const from = (outcome: ReportedOutcome): string[] => (namesSource ? [`From: ${sourceOf(outcome)}.`] : []);
  const verdictOf = (outcome: ReportedOutcome): string[] => [
    ...from(outcome),
    ...standingOf(outcome, waived.get(identityOf(outcome))),
  ];
  const itemOf = (outcome: ReportedOutcome, lines: string[]): Item => ({
    stack,
    outcome,
    label: labelOf(report, outcome),
    lines: [outcome.consequence, ...lines],
  });
  const causes = report.command === "audit" ? standing.map((outcome) => [outcome]) : byCause(standing);
  const told = causes.flatMap(([lead, ...others]) => {
    if (!lead) return [];
    const needWaivers = [lead, ...others.filter(({ blocks }) => blocks)].filter(
      ({ exceptions }) => !exceptions,
    );
    return itemOf(lead, [
      ...[`Cause: ${lead.cause}`, `Fix: ${lead.fix}`, ...(lead.details ?? []), ...verdictOf(lead)],
      ...others.flatMap((other) => [
        `Also [${labelOf(report, other)}] ${other.policy} on ${withKind(other.resource)}: ${other.consequence}`,
        ...verdictOf(other),
      ]),
      ...needWaivers.flatMap((outcome) => offerLines(outcome.policy, outcome).flat()),
    ]);
  });
  return [
    ...(problem
      ? [{ label: "not checked" as const, stack, lines: [`${problem.cause} Fix: ${problem.fix}`] }]
      : []),
    ...told,
    ...outcomes
      .filter((outcome) => isWaived(outcome) && !stands.has(identityOf(outcome)))
      .map((outcome) => itemOf(outcome, [`Waived${termsOf(outcome.waiver)}`, ...from(outcome)])),
  ];
}

/** Worst first. */
export const itemsOf = (report: Report): Item[] =>
  report.stacks
    .flatMap((stack) => itemsOfStack(report, stack))
    .sort((a, b) => LABELS.indexOf(a.label) - LABELS.indexOf(b.label));
