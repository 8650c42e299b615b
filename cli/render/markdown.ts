// Users' text goes only into code. An escape would not do: GitHub finds mentions and links in escaped text too.
import { withKind } from "../../policies/model/urn";
import { printable } from "../../policies/report/message";
import { isDocsUrl } from "../../policies/run/pages";
import { policyNamed } from "../policies";
import type { Report } from "../report";
import { withEqualsGrouped } from "./equal-findings";
import { impactLines } from "./impact";
import { type Item, itemsOf } from "./items";
import { wrapped } from "./layout";
import { pictureOf, saysMore } from "./mermaid";
import {
  breakGlassLines,
  dataLines,
  lossesOf,
  planOf,
  remarksOf,
  rowOf,
  TABLE_HEAD,
  tallyOf,
  verdictOf,
} from "./words";

const LONGEST_NAME = 300;

function span(text: string): string {
  const safe = printable(text.slice(0, LONGEST_NAME)).replaceAll("`", "\\u0060").replaceAll("|", "\\u007c");
  return safe.trim() === "" ? "" : `\`${safe}\``;
}

function block(lines: readonly string[]): string {
  const text = lines.map(printable).flatMap(wrapped).join("\n");
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = "`".repeat(longest + 1);
  return `${fence}text\n${text}\n${fence}`;
}

function sectionOf({ label, stack, outcome, lines }: Item, namesStack: boolean): string {
  const subject = outcome ? `${span(outcome.policy)} on ${span(withKind(outcome.resource))}` : span(stack);
  const indexKey = `### ${label.charAt(0).toUpperCase()}${label.slice(1)}: ${subject}${outcome && namesStack ? ` in ${span(stack)}` : ""}`;
  // A file on the machine that ran the preview is of no use in a pull request.
  const more =
    outcome &&
    (isDocsUrl(outcome.more)
      ? `More: <${outcome.more}>`
      : policyNamed(outcome.policy) && `More: ${span(`eks-guard explain ${outcome.policy}`)}`);
  const picture =
    outcome?.way && saysMore(outcome.way) && `\`\`\`mermaid\n${pictureOf(stack, outcome.way)}\n\`\`\``;
  return [indexKey, block(lines), picture, more].filter(Boolean).join("\n\n");
}

function tableOf(items: readonly Item[]): string {
  const rows = items.map((item) => rowOf(item).map((cell, at) => (at === 0 ? cell : span(cell))));
  return [TABLE_HEAD, TABLE_HEAD.map(() => "---"), ...rows].map((row) => `| ${row.join(" | ")} |`).join("\n");
}

/** Past `mostBytes` it leaves out whole sections, the mildest first, and says so. */
export function asMarkdown(report: Report, mostBytes = Infinity): string {
  const items = itemsOf(report);
  const told = withEqualsGrouped(items);
  const remarks = remarksOf(report);
  const isAudit = report.command === "audit";
  const losses = lossesOf(report);
  const head = isAudit
    ? ["## eks-guard audit", tallyOf(report, items)]
    : [`## eks-guard: ${verdictOf(report, items)}: ${span(report.stacks[0]?.name ?? "")}`, planOf(report)];
  const sections = [
    ...head.filter(Boolean),
    ...[breakGlassLines(report), losses, dataLines(report), impactLines(report)]
      .filter((lines) => lines.length > 0)
      .map(block),
    ...told.map((item) => sectionOf(item, isAudit)),
    ...(remarks.length > 0 ? [block(remarks)] : []),
    ...(isAudit && items.length > 0 ? [tableOf(told)] : []),
  ];
  let size = 0;
  const fitting = sections.filter((section) => (size += Buffer.byteLength(section) + 2) <= mostBytes);
  const left = sections.length - fitting.length;
  return [
    ...fitting,
    ...(left > 0 ? [`${left} more did not fit here. The job's log has them all.`] : []),
  ].join("\n\n");
}
