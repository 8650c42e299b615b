// Runs the scenarios and changes of `test:cluster` with no tool, and the tables of cases. Between them they must give
// every finding of every rule.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { assertRecorded, findingLines, messageBlocks } from "./record";
import test from "ava";
import { catalogue } from "../../policies/catalogue";
import { runChange } from "../support/changes/batch";
import { allChanges } from "../support/changes/change";
import { ROOT } from "../support/process";
import { recentOutcomes, seenFindings } from "../support/replay";
import { assertMovesAreSilent } from "../support/routine-moves";
import { deployBefore, runScenario } from "../support/run-scenario";
import { allScenarios } from "../support/scenario";
import { StandInStack } from "../support/stand-ins/stack";
import { ANY_POLICY_IDS, FINDING_IDS } from "./finding-ids";

const recorded = [];

test.afterEach.always((t) => {
  const title = t.title.replace(/^.*? hook for /, "");
  for (const outcome of recentOutcomes.splice(0)) recorded.push({ title, ...outcome });
});

const testOnStandIns = (title, run) =>
  test.serial(title, async (t) => {
    const stack = new StandInStack();
    t.teardown(() => stack.remove());
    await run(t, stack);
    for (const [first, second] of stack.unsteady)
      t.is(second, first, "the order of resources changes the verdict");
  });

for (const entry of allScenarios().filter(({ scenario }) => scenario.inProcess !== false))
  testOnStandIns(`${entry.group}, scenario: ${entry.title}`, async (t, stack) =>
    runScenario(t, await deployBefore(stack, entry), entry),
  );

for (const change of allChanges().filter(({ inProcess }) => inProcess !== false))
  testOnStandIns(`${change.rule}, change: ${change.title}`, (t, stack) => runChange(t, stack, change));

testOnStandIns("the larger moves of a routine year are silent", (t, stack) =>
  assertMovesAreSilent(t, stack, {
    config: JSON.parse(readFileSync(join(ROOT, "config", "full.json"), "utf8")),
  }),
);

for (const { name } of catalogue) {
  const files = readdirSync(join(__dirname, name)).filter((file) => file.endsWith("cases.ts"));
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- some for each rule
  for (const file of files) require(join(__dirname, name, file));
}

test.serial("the cases give every finding of every rule, and no other", (t) => {
  const listed = catalogue.flatMap(({ name }) => FINDING_IDS[name].map((id) => `${name} ${id}`));
  const seen = [...seenFindings].filter((finding) => !ANY_POLICY_IDS.includes(finding.split(" ")[1]));
  const only = (these, others) => these.filter((finding) => !others.includes(finding));
  t.deepEqual({ unseen: only(listed, seen), unlisted: only(seen, listed) }, { unseen: [], unlisted: [] });
});

// Stored waivers name a finding's id and its resource, so a change to either must be seen and meant.
test.serial("each case gives the recorded findings: RECORD_FINDINGS=true records them again", (t) =>
  assertRecorded(t, "findings.txt", findingLines(recorded)),
);

test.serial("each finding has the recorded wording", (t) =>
  assertRecorded(t, "messages.txt", messageBlocks(recorded)),
);

test.serial("every id that a rule spells out is listed", (t) => {
  for (const { name } of catalogue) {
    const source = readFileSync(join(ROOT, "policies", "rules", `${name}.ts`), "utf8");
    const spelt = [...source.matchAll(/\bid: .*/g)].flatMap(([line]) =>
      [...line.split(",")[0].matchAll(/[?:] "([a-z0-9-]+)"/g)].map(([, id]) => id),
    );
    t.deepEqual(
      spelt.filter((id) => !FINDING_IDS[name].includes(id)),
      [],
      name,
    );
  }
});
