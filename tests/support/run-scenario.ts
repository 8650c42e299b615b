// Takes one scenario through its steps, and checks each.
import { join } from "node:path";
import { assertNoSecretHides, readRecording } from "./any-secret";
import { fateOf, liveIn, liveOnCluster } from "./cluster/live";
import { plannedForAwsAuth } from "./events";
import { limiter } from "./process";
import { TestStack } from "./stack";
import { disagreements, withPredictions } from "./steps";
import { withPassphrase, withVault } from "./tiers";
import {
  assertFindings,
  assertPasses,
  assertUndoIsTheFix,
  assertWarnings,
  policiesOf,
  printedBy,
  waiversIn,
} from "./verdict";
import { says } from "./says";
import { allScenarios, type Scenario } from "./scenario";

function programsOf({ file, title, scenario }, key, ...args) {
  return [scenario[key] ?? []].flat().map((_, index) => ({
    file,
    args,
    path: ["scenarios", title, key, ...(Array.isArray(scenario[key]) ? [index] : [])],
  }));
}

async function judgeChange(t, stack, entry) {
  const {
    options = {},
    findings = {},
    warns = {},
    skipsPreview,
    stopsInUpdate,
    crashes,
    prints,
  } = entry.scenario;
  const speakers = [...new Set([...Object.keys(findings), ...Object.keys(warns)])].sort();
  // One CLI is enough for this, and the replay has the exports and the variables of a sound set-up.
  const checksSecrets =
    speakers.length > 0 &&
    !skipsPreview &&
    !stopsInUpdate &&
    !stack.tier.isInProcess &&
    !entry.scenario.hasNoPlan &&
    !stack.tier.cli.loadsFolders &&
    entry.group !== "deployed-state-readable";
  const recording = join(stack.root, "recording.jsonl");
  const [after] = programsOf(entry, "after");
  if (stopsInUpdate) t.like(await stack.preview(after, options), { exitCode: 0 });
  const update = (program, settings) => stack.up(program, { ...settings, isPreviewed: true });
  const operate = (env) =>
    (skipsPreview ? stack.upWithoutPreview : stopsInUpdate ? update : stack.preview)(after, {
      ...options,
      env: {
        ...env,
        TEST_RECORDING: recording,
        ...options.env,
        NODE_OPTIONS: `${env.NODE_OPTIONS} ${options.env?.NODE_OPTIONS ?? ""}`,
      },
    });
  const result = await withPredictions(stack, operate, ...(checksSecrets ? ["record-pack.cjs"] : []));
  const blocked = assertFindings(t, result, findings, crashes);
  // The programs here are inline ones, which the pack cannot preview by itself.
  const inline = skipsPreview &&
    entry.group !== "update-is-previewed" && { "update-is-previewed": says("not-run") };
  assertWarnings(t, result, { ...inline, ...warns });
  if (prints) t.regex(result.output, prints);
  if (checksSecrets) {
    const run = {
      ...readRecording(recording),
      deployed: await stack.resources("--show-secrets"),
      args: ["preview", ...(options.flags ?? [])],
      env: options.env,
      config: options.config,
      directory: stack.folder,
      stacks: stack.others,
      cluster: entry.scenario.inProcess?.cluster,
    };
    await assertNoSecretHides(t, run, speakers);
  }
  return { result, blocked };
}

function assertEngineAgrees(t, result, { plan, hasNoPlan, crashes, mispredicts = [] }) {
  if (hasNoPlan) t.is(result.predicted.end.size, 0, result.output);
  // An inline program that has crashed may still signal its end, and may not.
  else if (!crashes || result.predicted.end.size > 0)
    t.deepEqual(disagreements(result), mispredicts, JSON.stringify([...result.predicted.end]));
  const planned = plannedForAwsAuth(result.steps);
  const reported = policiesOf(result).some((policy: string) => policy.startsWith("aws-auth-not-"));
  if (plan) t.is(planned, plan, result.output);
  else
    t.is(
      reported,
      ["replace", "delete"].includes(planned),
      `the engine plans "${planned}"\n${result.output}`,
    );
}

function withWaivers(config = {}, result) {
  const waived = Object.entries<object>(waiversIn(result)).map(([policy, allow]) => [
    policy,
    { ...(typeof config[policy] === "object" && config[policy]), ...allow },
  ]);
  return Object.fromEntries(waived);
}

async function applyFix(t, stack, entry, result) {
  const { fix, fixFirst, fixOptions, options } = entry.scenario;
  const before = programsOf(entry, "before").slice(-1);
  const after = programsOf(entry, "after");
  const programs =
    typeof fix === "string" ? (fix === "undo" ? before : after) : programsOf(entry, "fix", printedBy(result));
  const settings = {
    ...(fixOptions ?? options),
    ...(fix === "waiver" && { config: withWaivers(options?.config, result) }),
  };
  if (fix === "undo") assertUndoIsTheFix(t, printedBy(result));
  await fixFirst?.(stack);
  for (const step of programs.slice(0, -1)) {
    const update = await stack.up(step, settings);
    t.is(update.exitCode, 0, update.output);
  }
  const last = await stack.preview(programs.at(-1), settings);
  assertPasses(t, last);
  assertWarnings(t, last, {});
  return () => stack.up(programs.at(-1), settings);
}

async function assertFate(t, stack, { watch = [], liveData }, fate, update) {
  const object = await liveIn(stack, ...watch);
  const old = await object.get();
  const { exitCode, output } = await update();
  if (fate === "refused") t.regex(output, /already exists/i);
  t.is(exitCode !== 0, fate === "refused", output);
  const now = await ((await liveOnCluster(stack, ...watch)) ?? object).get();
  if (fate === "gone") t.truthy(old);
  t.is(fateOf(old, now), fate === "refused" ? "kept" : fate);
  if (liveData && fate !== "refused") t.true(liveData(now.data ?? {}), JSON.stringify(now.data));
}

export async function deployBefore(stack, entry) {
  for (const program of programsOf(entry, "before")) await stack.deploy(program);
  return stack;
}

/** On a stack that has its `before`. */
export async function runScenario(t, stack, entry) {
  const { scenario } = entry;
  await scenario.meanwhile?.(stack);
  stack.settings = scenario.inProcess;
  const { result, blocked } = await judgeChange(t, stack, entry);
  stack.settings = undefined;
  const isReal = stack.tier.api !== undefined;
  if (isReal && !scenario.skipsPreview && !scenario.stopsInUpdate) assertEngineAgrees(t, result, scenario);
  const deployFix = scenario.fix && (await applyFix(t, stack, entry, result));
  const [after] = programsOf(entry, "after");
  if (isReal && scenario.fixLeaves) await assertFate(t, stack, scenario, scenario.fixLeaves, deployFix);
  if (isReal && scenario.live)
    await assertFate(t, stack, scenario, scenario.live, () =>
      blocked
        ? stack.upWithoutPreview(after, { ...scenario.options, pack: false })
        : stack.up(after, scenario.options),
    );
}

const onlyPreviews = ({ meanwhile, skipsPreview, stopsInUpdate, fix, fixFirst, fixLeaves, live }: Scenario) =>
  !(meanwhile || skipsPreview || stopsInUpdate || Array.isArray(fix) || fixFirst || fixLeaves || live);

/** Those that name the same function as `before`, and change nothing, share one deployment. */
async function startingStack(t, tier, entry) {
  const { before } = entry.scenario;
  return before && onlyPreviews(entry.scenario)
    ? TestStack.sharing(t, tier, before, (stack) => deployBefore(stack, entry))
    : deployBefore(await TestStack.for(t, tier), entry);
}

/** `tiers` has the one with the real providers, and the one with stand-ins, for one CLI. */
export function testScenarios(test, tiers, isWanted: (scenario: Scenario) => unknown) {
  const inTurn = limiter(3);
  const standIns = withVault(tiers.standIns);
  const passphrase = withPassphrase(tiers.real);
  for (const entry of allScenarios().filter(({ scenario }) => isWanted(scenario))) {
    const real = entry.group === "deployed-state-readable" ? passphrase : tiers.real;
    const tier = entry.scenario.standInsOnly ? standIns : real;
    test(`${entry.group}: ${entry.title}`, (t) =>
      inTurn(async () => runScenario(t, await startingStack(t, tier, entry), entry)));
  }
}
