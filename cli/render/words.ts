// What the text and the Markdown both say around the findings. Nothing here is escaped yet.
import { counted } from "../../policies/explain/wording";
import { withKind } from "../../policies/model/urn";
import { isInEffect, overriddenLines } from "../break-glass";
import type { PlannedLoss } from "../plan-summary";
import type { Report, Result, StackReport } from "../report";
import type { Item, Label } from "./items";

export const TABLE_HEAD = ["State", "Stack", "Policy", "Resource"];
export const rowOf = ({ label, stack, outcome }: Item): string[] => [
  label,
  stack,
  outcome?.policy ?? "",
  outcome?.resource.name ?? "",
];

export function remarksOf({ command, stacks, config }: Report): string[] {
  const remarks = ({ notices, unusedWaivers }: StackReport): string[] => [
    ...notices,
    ...unusedWaivers.map(
      ({ policy, urn, reason }) => `a waiver of ${policy} was not used: ${urn} (${reason})`,
    ),
  ];
  return [
    ...stacks.flatMap((stack) =>
      remarks(stack).map((remark) => `${command === "audit" ? stack.name : "Note"}: ${remark}`),
    ),
    ...(config === undefined ? [] : [`Config: ${config}`]),
  ];
}

export function breakGlassLines({ breakGlass }: Report): string[] {
  if (!breakGlass) return [];
  const { reason, unchecked, refused } = breakGlass;
  if (refused) return [`Break-glass did not go ahead: ${refused}`];
  const lines = [...overriddenLines(breakGlass), ...(unchecked ? [`an unfinished check: ${unchecked}`] : [])];
  return [`Break-glass: ${reason}`, ...capped("  overrides", lines.length > 0 ? lines : ["nothing"])];
}

export function dataLines({ stacks }: Report): string[] {
  const { data = [] } = stacks[0] ?? {};
  return data.length > 0 ? ["This destroy deletes the data in:", ...capped(" ", data)] : [];
}

const countOf = (items: readonly Item[], ...labels: Label[]): number =>
  items.filter(({ label }) => labels.includes(label)).length;

/** Of an audit. It holds none of the user's text. */
export function tallyOf({ stacks }: Report, items: readonly Item[]): string {
  const count = (result: Result): number => stacks.filter((stack) => stack.result === result).length;
  const exposed = new Set(items.filter(({ label }) => label === "one edit away").map(({ stack }) => stack))
    .size;
  return `${counted(stacks.length, "stack")}: ${count("blocked")} with a fault, ${count("could-not-check")} not checked, ${count("passed")} passed. One edit from an outage: ${exposed}.`;
}

/** Of a preview. It holds none of the user's text. */
export function verdictOf(report: Report, items: readonly Item[]): string {
  const { result, update, stacks, verification, breakGlass } = report;
  if (verification?.result === "unhealthy") return "Unhealthy after the update";
  if (verification?.result === "could-not-check" && result === "passed") return "Updated, and not verified";
  const failed = `The ${report.operation ?? "update"} failed`;
  if (isInEffect(breakGlass) && (breakGlass.overrode.length > 0 || breakGlass.unchecked))
    return update === "failed"
      ? `${failed}, under break-glass`
      : `Break-glass overrides ${breakGlass.overrode.length > 0 ? counted(breakGlass.overrode.length, "finding") : "an unfinished check"}`;
  const blocking = countOf(items, "blocks");
  const lowered = countOf(items, "not enforced");
  const verdict = {
    passed:
      lowered > 0 ? `Not enforced: ${counted(lowered, "finding")} would block at the full stage` : "Passed",
    blocked: `Blocked by ${blocking > 0 ? counted(blocking, "finding") : "another policy pack"}`,
    "could-not-check": update === "failed" ? failed : "Could not check",
  }[result];
  const warnings =
    (result === "passed" ? 0 : lowered) +
    countOf(items, "one edit away", "advice", "could not tell", "warning") +
    (stacks[0]?.notices.length ?? 0);
  const rest = Object.entries({ warning: warnings, "waived finding": countOf(items, "excepted", "waived") })
    .filter(([, count]) => count > 0)
    .map(([noun, count]) => counted(count, noun));
  return rest.length > 0 ? `${verdict}, with ${rest.join(" and ")}` : verdict;
}

const UPDATES: Readonly<Record<NonNullable<Report["update"]>, string>> = {
  "not-started": "Nothing was updated.",
  "not-confirmed": "Nothing was updated, because nobody confirmed it. With no terminal, add `-- --yes`.",
  done: "The stack is updated.",
  failed: "The update stopped part-way or before it began: Pulumi's output shows what it did.",
};

const DESTROYS: typeof UPDATES = {
  "not-started": "Nothing was destroyed.",
  "not-confirmed":
    "Nothing was destroyed, because nobody confirmed this plan. With no terminal, add `-- --yes`.",
  done: "The destroy is done.",
  failed: "The destroy stopped part-way or before it began: Pulumi's output shows what it did.",
};

/** The plan in figures, and what became of it. It holds none of the user's text. */
export function planOf({ operation, update, stacks, verification }: Report): string {
  const plan = stacks[0]?.plan;
  const figures =
    plan &&
    `Plan: ${plan.created} to create, ${plan.changed} to change, ${plan.replaced.length} to replace, ${plan.deleted.length} to delete.`;
  return [
    figures,
    update && (operation ? DESTROYS : UPDATES)[update],
    verification?.result === "healthy" && "What was healthy before it is healthy again.",
  ]
    .filter(Boolean)
    .join(" ");
}

const MOST_LOSSES = 50;
const LONGEST_NAME = 200;

const capped = (lead: string, lines: readonly string[]): string[] => [
  ...lines.slice(0, MOST_LOSSES).map((line) => `${lead} ${line}`),
  ...(lines.length > MOST_LOSSES ? [`${lead} ${lines.length - MOST_LOSSES} more, which the JSON lists`] : []),
];

/** What `--verify` found, and then what the plan replaces or deletes. */
export function lossesOf({ stacks, verification }: Report): string[] {
  const { unhealthy = [], gaps = [] } = verification ?? {};
  const verified = [
    ...capped("unhealthy", unhealthy),
    ...gaps.map(({ cause, fix }) => `not verified: ${cause} Fix: ${fix}`),
  ];
  const { replaced = [], deleted = [] } = stacks[0]?.plan ?? {};
  const linesOf = (verb: string, losses: readonly PlannedLoss[]): string[] =>
    capped(
      verb,
      losses.map(
        (loss) => `${withKind(loss).slice(0, LONGEST_NAME)}${loss.retained ? ", which is retained" : ""}`,
      ),
    );
  return [...verified, ...linesOf("replace", replaced), ...linesOf("delete", deleted)];
}
