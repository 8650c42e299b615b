// Runs many changes as one stack, since starting the real providers takes longer than any of them.
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { assertNoSecretHides, readRecording } from "../any-secret";
import { ROOT, succeeded } from "../process";
import { replay } from "../replay";
import { TestStack } from "../stack";
import { engineSteps, isDefect, score, withPredictions } from "../steps";
import { assertUndoIsTheFix, policiesOf, waiversIn, warningsOf } from "../verdict";
import { assertSays, isViolation, isWarned } from "../says";
import { allChanges, idOf } from "./change";

const FULL = JSON.parse(readFileSync(join(ROOT, "config", "full.json"), "utf8"));
const LISTED = { resources: ["aws:ssm/parameter:Parameter", "**::c*x-listed*"] };
const CONFIG = {
  ...FULL,
  "listed-resources-stay": { ...FULL["listed-resources-stay"], ...LISTED },
};
const EMPTIED = "stack-not-emptied";
const NOTHING_SAID = { findings: [], output: "" };
const SLOW = { seconds: 900, flags: ["--parallel=64"] };

/** What the pack said of one change. */
function saidOf(result, index) {
  const isOwn = ({ message, urn }) => `${message} ${urn}`.includes(`${idOf(index)}-`);
  const findings = result.findings.filter(isOwn);
  const warnings = warningsOf(result).filter(isOwn);
  const all = [...findings, ...warnings];
  return {
    findings,
    warnings,
    outcomes: (result.outcomes ?? []).filter(({ consequence, cause, resource }) =>
      isOwn({ message: consequence + cause, urn: resource.urn }),
    ),
    policies: policiesOf({ findings: all }),
    text: all.map(({ message }) => message).join("\n"),
  };
}

function finished(stack, result) {
  if (!stack.tier.isInProcess && result.predicted.end.size === 0)
    throw new Error(`the preview did not finish:\n${result.output}`);
  return result;
}

async function run(stack, changes) {
  const programAt = (stageOf, result?) => ({
    file: join(__dirname, "change.ts"),
    path: ["program"],
    args: [
      Object.fromEntries(
        changes.map((change) => [
          change.index,
          { stage: stageOf(change), printed: result && saidOf(result, change.index).text },
        ]),
      ),
    ],
  });
  const preview = async (program, config, ...preloads) =>
    finished(
      stack,
      await withPredictions(
        stack,
        (env) => stack.preview(program, { ...SLOW, config, env: { ...env, TEST_RECORDING: recording } }),
        ...preloads,
      ),
    );
  const recording = join(stack.root, "recording.jsonl");

  await stack.deploy(
    programAt(() => 0),
    SLOW,
  );
  const deployed = await stack.resources("--show-secrets");
  const changed = await preview(
    programAt(() => 1),
    CONFIG,
    "record-pack.cjs",
  );

  const hasFirstSteps = changes.some(({ fix }) => fix === "two steps");
  const firstProgram = programAt(({ fix }) => (fix === "two steps" ? 2 : 0), changed);
  const firstSteps = hasFirstSteps
    ? succeeded(await stack.upWithoutPreview(firstProgram, { ...SLOW, config: CONFIG }))
    : NOTHING_SAID;
  const waived = changes
    .filter(({ fix }) => fix === "waiver")
    .flatMap(({ index }) => saidOf(changed, index).findings);
  const waivers = Object.entries<object>(waiversIn({ findings: waived })).map(([rule, allow]) => [
    rule,
    { ...CONFIG[rule], ...allow },
  ]);
  const lastStage = ({ fix }) => ({ waiver: 1, "one step": 2, "two steps": 3 })[fix] ?? 0;
  const fixed = await preview(programAt(lastStage, changed), { ...CONFIG, ...Object.fromEntries(waivers) });

  const verdicts = { changed, firstSteps, fixed, isAlone: changes.length === 1 };
  if (stack.tier.isInProcess) return verdicts;

  const watched = changes.filter(({ destroys }) => destroys);
  const uids = () =>
    Promise.all(
      watched.map(
        async ({ destroys, index }) =>
          (await stack.tier.api.call("GET", destroys(idOf(index))))?.metadata.uid,
      ),
    );
  const before = await uids();
  if (watched.length > 0)
    await stack.deploy(
      programAt(({ destroys, fix }) => (destroys ? 1 : fix === "two steps" ? 2 : 0), changed),
      SLOW,
    );
  const after = await uids();
  const destroyed = watched.filter((_, at) => before[at] && before[at] !== after[at]);
  return {
    ...verdicts,
    deployed,
    destroyed,
    ...readRecording(recording),
    directory: stack.folder,
  };
}

function assertStepsAgree(t, { steps, predicted }, isOwn) {
  const defects = [...engineSteps(steps)]
    .filter(([urn]) => isOwn({ urn }))
    .flatMap(([urn, actual]) =>
      // What is removed from the program is never shown early.
      [...(actual.op === "delete" ? [] : [predicted.early.get(urn)]), predicted.end.get(urn)].map(
        (step) => `${score(step, actual)} ${urn}`,
      ),
    )
    .filter(isDefect);
  t.deepEqual(defects, []);
}

/** Returns the policies that speak. */
function assertVerdicts(t, batch, { index, rule, reports, warns, also = [], fix, emptiesStack }) {
  const said = saidOf(batch.changed, index);
  const speakers = [...also, ...(reports || warns ? [rule] : [])].sort();
  t.deepEqual(
    said.policies,
    [...speakers, ...(emptiesStack && batch.isAlone ? [EMPTIED] : [])].sort(),
    said.text,
  );
  const own = (findings) =>
    findings
      .filter(({ policy }) => policy === rule)
      .map(({ message }) => message)
      .join("\n");
  const outcomes = said.outcomes.filter((outcome) => outcome.rule === rule);
  assertSays(t, reports ?? /^$/, own(said.findings), outcomes.filter(isViolation));
  assertSays(t, warns ?? /^$/, own(said.warnings), outcomes.filter(isWarned));
  if (fix) t.is(saidOf(batch.firstSteps, index).text + saidOf(batch.fixed, index).text, "");
  if (fix === "undo") assertUndoIsTheFix(t, own([...said.findings, ...said.warnings]));
  return speakers;
}

/** The change alone, on a stack in this process. */
export const runChange = async (t, stack, change) => assertVerdicts(t, await run(stack, [change]), change);

async function assertChange(t, batch, change) {
  const { index, rule, destroys, stopsWithNoPreview = false } = change;
  const speakers = assertVerdicts(t, batch, change);
  const isOwn = ({ urn }) => urn.includes(`${idOf(index)}-`);
  assertStepsAgree(t, batch.changed, isOwn);
  if (destroys) t.true(batch.destroyed.includes(change), "without the pack, the object is gone");

  // The recorded preview stands in for the other kinds of run.
  // They hold the change alone, with only what it uses of the shared pieces.
  const own = [...batch.deployed, ...batch.program, ...batch.atEnd].filter(isOwn);
  const used = JSON.stringify(own.map(({ provider, dependencies }) => [provider, dependencies]));
  const isUsed = ({ urn }) => !/::(?:c\d+x-|shared$)/.test(urn) || used.includes(urn);
  const slice = (resources) => resources.filter((each) => isOwn(each) || isUsed(each));
  const recorded = {
    deployed: slice(batch.deployed),
    program: slice(batch.program),
    config: CONFIG,
    directory: batch.directory,
  };
  const inUpdate = async (...args) =>
    policiesOf(await replay({ ...recorded, mode: "update", args, atEnd: false }));
  if (stopsWithNoPreview)
    t.true((await inUpdate("up", "--skip-preview")).includes(rule), "it stops an update with no preview");
  if (saidOf(batch.changed, index).findings.length === 0)
    t.deepEqual(await inUpdate("up"), [], "an update whose preview passed goes on");
  const alone = [...speakers, ...(change.emptiesStack ? [EMPTIED] : [])].sort();
  if (speakers.length > 0) await assertNoSecretHides(t, { ...recorded, atEnd: slice(batch.atEnd) }, alone);
}

export function testChanges(test, tier, isWanted) {
  const changes = allChanges().filter(isWanted);
  // Those that need further updates have a stack to themselves, so that the rest need not sit through them.
  const isLong = ({ fix, destroys }) => fix === "two steps" || destroys !== undefined;
  const groups = [changes.filter(isLong), changes.filter((change) => !isLong(change))];
  // The replays read the charts in a stack's folder.
  const stacks = [];
  test.after.always(() => stacks.forEach((stack) => stack.remove()));
  const start = async (group) => {
    if (group.length === 0) return undefined;
    const stack = await TestStack.create(await tier);
    stacks.push(stack);
    return run(stack, group);
  };
  // The replays wait for both stacks. They hold up this process, which also answers the providers.
  let batches;
  for (const [index, group] of groups.entries())
    for (const change of group)
      test(`${change.rule}: ${change.title}`, async (t) => {
        const batch = (await (batches ??= Promise.allSettled(groups.map(start))))[index];
        if (batch.status === "rejected") throw batch.reason;
        await assertChange(t, batch.value, change);
      });
}
