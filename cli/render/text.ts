import { withKind } from "../../policies/model/urn";
import { printable } from "../../policies/report/message";
import type { Report } from "../report";
import { withEqualsGrouped } from "./equal-findings";
import { impactLines } from "./impact";
import { type Item, itemsOf } from "./items";
import { table, wrapped } from "./layout";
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

function paragraphOf({ label, stack, outcome, lines }: Item): string {
  const [problem = ""] = lines;
  if (!outcome) return printable(`[${label}] ${problem.startsWith(stack) ? "" : `${stack}: `}${problem}`);
  const body = [
    ...lines.map(printable).flatMap(wrapped),
    ...(outcome.more ? [printable(`More: ${outcome.more}`)] : []),
  ];
  return [printable(`[${label}] ${stack}: ${outcome.policy} on ${withKind(outcome.resource)}`), ...body].join(
    "\n  ",
  );
}

/** A preview opens with its verdict and its plan. An audit ends with its table, where a terminal leaves the reader. */
export function asText(report: Report): string {
  const items = itemsOf(report);
  const [only] = items;
  const isOneLine =
    report.stacks.length === 1 && items.length === 1 && !report.stacks[0]?.plan && !report.breakGlass;
  if (isOneLine && only && !only.outcome) return paragraphOf(only);
  const told = withEqualsGrouped(items);
  const body = [...told.map(paragraphOf), remarksOf(report).map(printable).join("\n")];
  const head = [
    `${verdictOf(report, items)}: ${report.stacks[0]?.name ?? ""}`,
    planOf(report),
    ...lossesOf(report).map((line) => `  ${line}`),
  ];
  const parts =
    report.command === "audit"
      ? [...body, tallyOf(report, items), items.length > 0 && table([TABLE_HEAD, ...told.map(rowOf)])]
      : [
          ...[head.filter(Boolean), breakGlassLines(report), dataLines(report), impactLines(report)].map(
            (lines) => lines.map(printable).join("\n"),
          ),
          ...body,
        ];
  return parts.filter(Boolean).join("\n\n");
}
