// What the text and the Markdown both say around the findings. Nothing here is escaped yet.
import { counted } from "../../policies/explain/wording";
import { withKind } from "../../policies/model/urn";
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

export function remarksOf({ command, stacks }: Report): string[] {
  const remarks = ({ notices, unusedWaivers }: StackReport): string[] => [
    ...notices,
    ...unusedWaivers.map(
      ({ policy, urn, reason }) => `a waiver of ${policy} was not used: ${urn} (${reason})`,
    ),
  ];
  return stacks.flatMap((stack) =>
    remarks(stack).map((remark) => `${command === "audit" ? stack.name : "Note"}: ${remark}`),
  );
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
export function verdictOf({ result, update, stacks, verification }: Report, items: readonly Item[]): string {
  if (verification?.result === "unhealthy") return "Unhealthy after the update";
  if (verification?.result === "could-not-check" && result === "passed") return "Updated, and not verified";
  const blocking = countOf(items, "blocks");
  const verdict = {
    passed: "Passed",
    blocked: `Blocked by ${blocking > 0 ? counted(blocking, "finding") : "another policy pack"}`,
    "could-not-check": update === "failed" ? "The update failed" : "Could not check",
  }[result];
  const warnings =
    countOf(items, "one edit away", "advice", "could not tell", "warning") + (stacks[0]?.notices.length ?? 0);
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

/** The plan in figures, and what became of it. It holds none of the user's text. */
export function planOf({ update, stacks, verification }: Report): string {
  const plan = stacks[0]?.plan;
  const figures =
    plan &&
    `Plan: ${plan.created} to create, ${plan.changed} to change, ${plan.replaced.length} to replace, ${plan.deleted.length} to delete.`;
  return [
    figures,
    update && UPDATES[update],
    verification?.result === "healthy" && "What was healthy before it is healthy again.",
  ]
    .filter(Boolean)
    .join(" ");
}

const MOST_LOSSES = 50;
const LONGEST_NAME = 200;

/** What `--verify` found, and then what the plan replaces or deletes. */
export function lossesOf({ stacks, verification }: Report): string[] {
  const { unhealthy = [], gaps = [] } = verification ?? {};
  const more = unhealthy.length - MOST_LOSSES;
  const verified = [
    ...unhealthy.slice(0, MOST_LOSSES).map((each) => `unhealthy ${each}`),
    ...(more > 0 ? [`unhealthy ${more} more, which the JSON lists`] : []),
    ...gaps.map(({ cause, fix }) => `not verified: ${cause} Fix: ${fix}`),
  ];
  const { replaced = [], deleted = [] } = stacks[0]?.plan ?? {};
  const linesOf = (verb: string, losses: readonly PlannedLoss[]): string[] => [
    ...losses
      .slice(0, MOST_LOSSES)
      .map(
        (loss) =>
          `${verb} ${withKind(loss).slice(0, LONGEST_NAME)}${loss.retained ? ", which is retained" : ""}`,
      ),
    ...(losses.length > MOST_LOSSES
      ? [`${verb} ${losses.length - MOST_LOSSES} more, which the JSON lists`]
      : []),
  ];
  return [...verified, ...linesOf("replace", replaced), ...linesOf("delete", deleted)];
}
