// The two records of what every case gives: findings.txt has the ids, and messages.txt the wording.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { groupBy } from "../../policies/model/group-by";
import { ROOT } from "../support/process";

/** A change's id depends on its place among the others, and the rest on the run or the machine. */
const steady = (text) =>
  text
    .replace(/c\d+x[-.]/g, "")
    .replaceAll(ROOT, "<checkout>")
    .replace(/\/\S*eks-guard-\w{6}\b/g, "<folder>");

const distinct = (lines: string[]) => [...new Set(lines.map(steady))].sort();

export const findingLines = (outcomes) =>
  distinct(
    outcomes.map(
      ({ title, rule, id, status, resource }) => `${title} => ${rule} ${id} ${status} on ${resource.name}\n`,
    ),
  ).join("");

/** Each message once, under its policy and id, with the cases that give it. */
export function messageBlocks(outcomes) {
  const byMessage = groupBy(outcomes, ({ rule, id, consequence, cause, fix }: any) =>
    steady(`${rule} ${id}\n  ${consequence}\n  Cause: ${cause}\n  Fix: ${fix}\n`),
  );
  return [...byMessage]
    .map(
      ([message, given]) => message + distinct(given.map(({ title }: any) => `    in ${title}\n`)).join(""),
    )
    .sort()
    .join("\n");
}

export function assertRecorded(t, name, text) {
  const file = join(__dirname, name);
  if (process.env.RECORD_FINDINGS) writeFileSync(file, text);
  t.is(text, readFileSync(file, "utf8"));
}
