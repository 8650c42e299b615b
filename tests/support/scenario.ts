import { readdirSync } from "node:fs";
import { join } from "node:path";
import { fateOf, liveIn, liveOnCluster } from "./cluster/live";
import { plannedForAwsAuth } from "./events";
import { limiter, ROOT } from "./process";
import { TestStack } from "./stack";

/** A story told once and run in both tiers. Programs are functions made of `building-blocks.ts`. */
export interface Scenario {
  /** Deployed, in order, without the pack. */
  before?: (() => unknown) | (() => unknown)[];
  /** What happens to the stack or the cluster next. */
  meanwhile?: (stack: TestStack) => Promise<unknown>;
  after: () => unknown;
  /** For `after` and the fix: `flags`, `env` and the policy `config`. */
  options?: Record<string, unknown>;
  /** Every policy that reports, each with what its message must say. */
  findings?: Record<string, RegExp | RegExp[]>;
  /** What the CLI must also print. */
  prints?: RegExp;
  /** The suggested fix. Each program must pass, and all but the last are deployed. */
  fix?: (() => unknown) | (() => unknown)[];
  fixOptions?: Record<string, unknown>;
  /** The real engine's plan for aws-auth. Needed only where that alone does not give the pack's verdict. */
  plan?: "replace" | "delete" | "update" | "none";
  /** What `pulumi up` does to the live object: without the pack if the pack blocks it, and with the pack if not. */
  live?: "kept" | "recreated" | "gone";
  /** The ConfigMap to watch, if not aws-auth, and what its data must then be. */
  watch?: [namespace: string, name: string];
  liveData?: (data: Record<string, string>) => boolean;
  only?: "cluster" | "stand-ins";
  /** The preview fails by itself, whatever the pack says. */
  crashes?: boolean;
}

const FOLDER = join(ROOT, "tests", "scenarios");

export function allScenarios() {
  return readdirSync(FOLDER).flatMap((name) => {
    const file = join(FOLDER, name);
    // eslint-disable-next-line @typescript-eslint/no-require-imports -- every file in the folder
    const { scenarios } = require(file);
    return Object.entries<Scenario>(scenarios).map(([title, scenario]) => ({
      file,
      group: name.replace(".ts", ""),
      title,
      scenario,
    }));
  });
}

export const policiesOf = ({ findings }) => [...new Set(findings.map(({ policy }) => policy))].sort();

export function assertPasses(t, result) {
  t.deepEqual(policiesOf(result), [], result.output);
  t.is(result.exitCode, 0, result.output);
}

export function assertFindings(t, result, expected, crashes = false) {
  t.deepEqual(policiesOf(result), Object.keys(expected).sort(), result.output);
  for (const [policy, patterns] of Object.entries(expected)) {
    const findings = result.findings.filter((finding) => finding.policy === policy);
    for (const pattern of [patterns].flat())
      t.regex(findings.map(({ message }) => message).join("\n"), pattern);
    for (const { message } of findings)
      t.regex(message, new RegExp(`\nCause: .+\nFix: .+\n(?:.+\n)*More: docs/rules/${policy}.md`));
  }
  const blocked = result.findings.some(({ level }) => level === "mandatory");
  t.is(result.exitCode !== 0, blocked || crashes, result.output);
  return blocked;
}

async function runScenario(t, stack, { file, title, scenario }) {
  const programs = (key) =>
    [scenario[key] ?? []].flat().map((_, index) => ({
      file,
      path: ["scenarios", title, key, ...(Array.isArray(scenario[key]) ? [index] : [])],
    }));
  const [after] = programs("after");
  const isReal = stack.tier.api !== undefined;
  for (const program of programs("before")) await stack.deploy(program);
  await scenario.meanwhile?.(stack);

  const preview = await stack.preview(after, scenario.options);
  const blocked = assertFindings(t, preview, scenario.findings ?? {}, scenario.crashes);
  if (scenario.prints) t.regex(preview.output, scenario.prints);
  if (isReal) {
    const planned = plannedForAwsAuth(preview.steps);
    const reported = policiesOf(preview).some((policy: string) => policy.startsWith("aws-auth-not-"));
    if (scenario.plan) t.is(planned, scenario.plan, preview.output);
    else
      t.is(
        reported,
        ["replace", "delete"].includes(planned),
        `the engine plans "${planned}"\n${preview.output}`,
      );
  }

  const fixes = programs("fix");
  const fixOptions = scenario.fixOptions ?? scenario.options;
  for (const fix of fixes)
    assertPasses(
      t,
      await (fix === fixes.at(-1) ? stack.preview(fix, fixOptions) : stack.up(fix, fixOptions)),
    );

  if (!isReal || !scenario.live) return;
  const object = await liveIn(stack, ...(scenario.watch ?? []));
  const old = await object.get();
  const update = await (blocked ? stack.deploy(after, scenario.options) : stack.up(after, scenario.options));
  t.is(update.exitCode, 0, update.output);
  const now = await ((await liveOnCluster(stack, ...(scenario.watch ?? []))) ?? object).get();
  if (scenario.live === "gone") t.truthy(old);
  t.is(fateOf(old, now), scenario.live);
  if (scenario.liveData) t.true(scenario.liveData(now.data ?? {}), JSON.stringify(now.data));
}

export function testScenarios(test, tier, tierName) {
  const inTurn = limiter(3);
  for (const entry of allScenarios().filter(({ scenario }) => (scenario.only ?? tierName) === tierName)) {
    test(`${entry.group}: ${entry.title}`, (t) =>
      inTurn(async () => runScenario(t, await TestStack.for(t, tier), entry)));
  }
}
