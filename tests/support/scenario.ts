import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { assertNoSecretHides, readRecording } from "./any-secret";
import { fateOf, liveIn, liveOnCluster } from "./cluster/live";
import { plannedForAwsAuth } from "./events";
import { limiter, ROOT } from "./process";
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

type Program = (printed?: string) => unknown;

/** A change to a stack, and what the pack says of it. Programs are functions made of `building-blocks.ts`. */
export interface Scenario {
  /** Deployed, in order, without the pack. */
  before?: Program | Program[];
  /** What happens to the stack or the cluster next. */
  meanwhile?: (stack: TestStack) => Promise<unknown>;
  after: Program;
  /** For `after` and the fix: `flags`, `env` and the policy `config`. */
  options?: Record<string, any>;
  /** The change is made with `up --skip-preview`, and not previewed. */
  skipsPreview?: boolean;
  /** The preview passes, and the findings are those of the update that follows it. */
  stopsInUpdate?: boolean;
  /** Every policy that reports, and every policy that only warns, each with what it must say. */
  findings?: Record<string, RegExp | RegExp[]>;
  warns?: Record<string, RegExp | RegExp[]>;
  /** What the CLI must also print. */
  prints?: RegExp;
  /**
   * The suggested fix: programs, which are given what the pack printed. All but the last are deployed, and the last must
   * pass in silence. `undo` is the deployed program, `again` is `after`, and `waiver` is `after` with the printed waivers.
   */
  fix?: Program | Program[] | "undo" | "again" | "waiver";
  /** The part of the fix that is no change to the program. */
  fixFirst?: (stack: TestStack) => Promise<unknown>;
  fixOptions?: Record<string, unknown>;
  /** The scenario that applies the same fix, where doing so here would spoil `live`. */
  sameFixAs?: string;
  /** After the fix has passed, it is deployed too, and must keep the watched object or bring it back. */
  fixLeaves?: "kept" | "recreated";
  /** The real engine's plan for aws-auth. Needed only where that alone does not give the pack's verdict. */
  plan?: "replace" | "delete" | "update" | "none";
  /** The steps that nothing shown to a policy gives away, as `<name>: <outcome>`. */
  mispredicts?: string[];
  /** What `pulumi up` does to the live object: without the pack if the pack blocks it, and with the pack if not. */
  live?: "kept" | "recreated" | "gone" | "refused";
  /** The ConfigMap to watch, if not aws-auth, and what its data must then be. */
  watch?: [namespace: string, name: string];
  liveData?: (data: Record<string, string>) => boolean;
  /** It names an endpoint or a version that the real Kubernetes provider must not be given. */
  standInsOnly?: boolean;
  /**
   * `npm test` runs it too, on a stand-in for the engine. False if only the real one can show it, such as a refresh.
   * Otherwise settings for `replay`, which stand in for what `options` does to the pack's process.
   */
  inProcess?: false | Record<string, unknown>;
  /** It runs on the oldest supported CLI too, or only there. */
  onOldCli?: boolean | "only";
  /** The pack cannot read the state, or is not shown the program's end, so it must predict no step. */
  hasNoPlan?: boolean;
  /** The preview fails by itself, whatever the pack says. */
  crashes?: boolean;
}

/** Marks these scenarios to run on both CLIs. */
export const onBothClis = (scenarios: Record<string, Scenario>): Record<string, Scenario> =>
  Object.fromEntries(Object.entries(scenarios).map(([title, each]) => [title, { onOldCli: true, ...each }]));

/** Part of a scenario: what a failed replacement leaves in state, and how the finding says to remove it. */
export const oldCopyOf = (name) => ({
  meanwhile: (stack) =>
    stack.editState((resources) =>
      resources.push({ ...resources.find(({ urn }) => urn.endsWith(`::${name}`)), delete: true }),
    ),
  fixFirst: (stack) => stack.editState((resources) => resources.pop()),
  fix: "again" as const,
});

const FOLDER = join(ROOT, "tests", "rules");

export function allScenarios() {
  return readdirSync(FOLDER).flatMap((name) => {
    const file = join(FOLDER, name, "scenarios.ts");
    if (!existsSync(file)) return [];
    // eslint-disable-next-line @typescript-eslint/no-require-imports -- one for each rule
    const { scenarios } = require(file);
    return Object.entries<Scenario>(scenarios).map(([title, scenario]) => ({
      file,
      group: name,
      title,
      scenario,
    }));
  });
}

function programsOf({ file, title, scenario }, key, ...args) {
  return [scenario[key] ?? []].flat().map((_, index) => ({
    ...{ file, args },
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
  assertWarnings(t, result, warns);
  if (prints) t.regex(result.output, prints);
  if (checksSecrets) {
    const run = {
      ...readRecording(recording),
      deployed: await stack.resources("--show-secrets"),
      args: ["preview", ...(options.flags ?? [])],
      ...{ env: options.env, config: options.config, directory: stack.folder },
    };
    await assertNoSecretHides(t, run, speakers);
  }
  return { result, blocked };
}

function assertEngineAgrees(t, result, { plan, hasNoPlan, mispredicts = [] }) {
  if (hasNoPlan) t.is(result.predicted.end.size, 0);
  else t.deepEqual(disagreements(result), mispredicts, JSON.stringify([...result.predicted.end]));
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

async function applyFix(t, stack, entry, result) {
  const { fix, fixFirst, fixOptions, options } = entry.scenario;
  const [before, after] = [programsOf(entry, "before").slice(-1), programsOf(entry, "after")];
  const programs =
    typeof fix === "string" ? (fix === "undo" ? before : after) : programsOf(entry, "fix", printedBy(result));
  const settings = { ...(fixOptions ?? options), ...(fix === "waiver" && { config: waiversIn(result) }) };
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
  const [standIns, passphrase] = [withVault(tiers.standIns), withPassphrase(tiers.real)];
  for (const entry of allScenarios().filter(({ scenario }) => isWanted(scenario))) {
    const real = entry.group === "deployed-state-readable" ? passphrase : tiers.real;
    const tier = entry.scenario.standInsOnly ? standIns : real;
    test(`${entry.group}: ${entry.title}`, (t) =>
      inTurn(async () => runScenario(t, await startingStack(t, tier, entry), entry)));
  }
}
