// What the text and the Markdown both say. Nothing here is escaped yet.
import { awsAuthUpdatesInPlace } from "../../policies/rules/aws-auth-updates-in-place";
import { counted } from "../../policies/explain/wording";
import { isUnchecked, type Report, type ReportedOutcome, type Result, type StackReport } from "../report";

const LABELS = [
  "blocks",
  "fault",
  "not checked",
  "one edit away",
  "advice",
  "could not tell",
  "warning",
  "excepted",
  "waived",
] as const;
type Label = (typeof LABELS)[number];

/** A finding, or a stack that could not be read. */
export interface Item {
  readonly label: Label;
  readonly stack: string;
  readonly outcome?: ReportedOutcome;
  readonly lines: readonly string[];
}

function labelOf(command: Report["command"], outcome: ReportedOutcome): Label {
  if (outcome.status === "waived") return "waived";
  if (outcome.status === "warned") return outcome.couldNotTell ? "could not tell" : "warning";
  if (isUnchecked(outcome)) return "not checked";
  if (outcome.exceptions) return "excepted";
  if (outcome.blocks) return command === "audit" ? "fault" : "blocks";
  return outcome.policy === awsAuthUpdatesInPlace.name ? "one edit away" : "advice";
}

function linesOf({
  policy,
  status,
  consequence,
  cause,
  fix,
  waiver,
  exceptions = [],
  offeredWaiver,
}: ReportedOutcome): string[] {
  if (status === "waived")
    return [
      consequence,
      `Waived${waiver?.expires ? ` until ${waiver.expires}` : ""}: ${waiver?.reason ?? ""}`,
    ];
  return [
    ...[consequence, `Cause: ${cause}`, `Fix: ${fix}`],
    ...(waiver ? [`The waiver for this ("${waiver.reason}") expired on ${waiver.expires ?? ""}.`] : []),
    ...exceptions.map(({ id, reason }) => `Exception ${id}: ${reason}`),
    ...(offeredWaiver && exceptions.length === 0
      ? [
          `If it is deliberate, add this, with a reason, to the "allow" list of "${policy}" in the policy config:`,
          JSON.stringify(offeredWaiver),
        ]
      : []),
  ];
}

/** Worst first. */
export function itemsOf({ command, stacks }: Report): Item[] {
  const items = stacks.flatMap(({ name: stack, problem, outcomes }): Item[] => [
    ...(problem
      ? [{ label: "not checked" as const, stack, lines: [`${problem.cause} Fix: ${problem.fix}`] }]
      : []),
    ...outcomes.map((outcome) => ({
      label: labelOf(command, outcome),
      stack,
      outcome,
      lines: linesOf(outcome),
    })),
  ]);
  return items.sort((a, b) => LABELS.indexOf(a.label) - LABELS.indexOf(b.label));
}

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

export const VERDICTS: Readonly<Record<Result, string>> = {
  passed: "Passed",
  blocked: "Blocked",
  "could-not-check": "Could not check",
};

/** It holds none of the user's text. */
export function tallyOf(report: Report, items: readonly Item[]): string {
  if (report.command === "audit") {
    const count = (result: Result): number => report.stacks.filter((stack) => stack.result === result).length;
    const exposed = new Set(items.filter(({ label }) => label === "one edit away").map(({ stack }) => stack))
      .size;
    return `${counted(report.stacks.length, "stack")}: ${count("blocked")} with a fault, ${count("could-not-check")} not checked, ${count("passed")} passed. One edit from an outage: ${exposed}.`;
  }
  const counts = LABELS.map((label) => [label, items.filter((item) => item.label === label).length] as const);
  const present = counts.filter(([, count]) => count > 0).map(([label, count]) => `${label}: ${count}`);
  return present.length > 0 ? `Findings by state: ${present.join(", ")}.` : "No finding.";
}
