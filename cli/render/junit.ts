// JUnit's XML, which GitLab, Jenkins and Azure Pipelines show. A stack is a suite, and a finding is a case.
import { withKind } from "../../policies/model/urn";
import { printable } from "../../policies/report/message";
import { exitCodeOf, type Report, type StackReport } from "../report";
import { type Item, itemsOf, type Label } from "./items";
import { lossesOf, planOf, verdictOf } from "./words";

type Verdict = "failure" | "error" | "skipped";

interface Case {
  readonly name: string;
  readonly verdict?: Verdict;
  readonly lines: readonly string[];
}

const VERDICTS: Partial<Record<Label, Verdict>> = {
  blocks: "failure",
  fault: "failure",
  "not checked": "error",
  overridden: "skipped",
  excepted: "skipped",
  waived: "skipped",
};

/** XML has no way to write the characters that are replaced. */
const escaped = (text: string): string =>
  printable(text)
    .replace(/[\p{Surrogate}\ufffe\uffff]/gu, "\ufffd")
    .replace(/[<>&"']/g, (character) => `&#${character.charCodeAt(0)};`);

const caseOf = ({ label, outcome, lines }: Item): Case => ({
  name: outcome
    ? `[${label}] ${outcome.policy} (${outcome.finding}) on ${withKind(outcome.resource)}`
    : `[${label}]`,
  verdict: VERDICTS[label],
  lines,
});

/** Every suite has one, so that a stack with no finding shows too. It fails if the run does and no finding says why. */
function summaryOf(report: Report, items: readonly Item[], cases: readonly Case[]): Case {
  const hasFailure = cases.some(({ verdict }) => verdict === "failure" || verdict === "error");
  if (report.command === "audit") return { name: "audit", lines: [] };
  return {
    name: report.operation ?? (report.update ? "up" : "preview"),
    verdict: exitCodeOf(report) !== 0 && !hasFailure ? "failure" : undefined,
    lines: [verdictOf(report, items), planOf(report), ...lossesOf(report)].filter(Boolean),
  };
}

function suiteOf(report: Report, stack: StackReport): string[] {
  const items = itemsOf({ ...report, stacks: [stack] });
  const found = items.map(caseOf);
  const cases = [summaryOf(report, items, found), ...found];
  const count = (verdict: Verdict): number => cases.filter((each) => each.verdict === verdict).length;
  const suite = escaped(stack.name);
  return [
    `<testsuite name="${suite}" tests="${cases.length}" failures="${count("failure")}" errors="${count("error")}" skipped="${count("skipped")}">`,
    ...cases.map(({ name, verdict, lines }) => {
      const text = lines.map(escaped).join("\n");
      const body = verdict
        ? `<${verdict} message="${escaped(lines[0] ?? "")}">${text}</${verdict}>`
        : `<system-out>${text}</system-out>`;
      return `  <testcase classname="${suite}" name="${escaped(name)}">${body}</testcase>`;
    }),
    "</testsuite>",
  ];
}

export const asJunit = (report: Report): string =>
  [
    '<?xml version="1.0" encoding="UTF-8"?>',
    '<testsuites name="eks-guard">',
    ...report.stacks.flatMap((stack) => suiteOf(report, stack)),
    "</testsuites>",
  ].join("\n");
