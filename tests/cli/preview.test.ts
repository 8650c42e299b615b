import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import test from "ava";
import { assertRefused, eksGuard, folderWith, previewThroughCommand, reportIn } from "../support/command";
import { program } from "../support/programs";
import { packEnv, TestStack } from "../support/stack";
import { quickTier, withVault } from "../support/tiers";

const [SAME, CHANGED] = [["ops"], ["ops", "ci"]].map((names) => program("handWritten", names));

let stack;
test.before(async () => {
  stack = await TestStack.create(await withVault(quickTier()));
  await stack.deploy(SAME);
});
test.after.always(() => stack.remove());

async function preview(t, what, { args = [], ...rest }: Record<string, any> = {}) {
  const result = await previewThroughCommand(stack, what, { args: ["--format=json", ...args], ...rest });
  return { ...result, ...reportIn(t, result.stdout).stacks[0] };
}

test.serial("a blocked change has its finding in the JSON, and the offered waiver lifts it", async (t) => {
  const blocked = await preview(t, CHANGED, { flags: ["--json"] });
  t.like(blocked, { exitCode: 1, name: "infra/dev", result: "blocked", problem: undefined }, blocked.output);
  t.like(blocked.outcomes, [
    { policy: "aws-auth-not-replaced", level: "mandatory", blocks: true, step: "replace" },
  ]);
  t.true(existsSync(blocked.outcomes[0].more));

  const waiver = { ...blocked.outcomes[0].offeredWaiver, reason: "planned" };
  const team = { "aws-auth-not-replaced": { allow: [waiver] }, "nodes-not-lost": { allow: [waiver] } };
  const waived = await preview(t, CHANGED, { args: ["--config", stack.write("team.json", team)] });
  t.like(waived, { exitCode: 0, result: "passed", outcomes: [{ status: "waived", waiver }] });
  t.deepEqual(waived.unusedWaivers, [{ policy: "nodes-not-lost", ...waiver }]);
});

test.serial("another stage gives another level, and the fix is in the stack's language", async (t) => {
  stack.write("Pulumi.yaml", "name: infra\nruntime: python\n");
  t.teardown(() => stack.write("Pulumi.yaml", "name: infra\nruntime: nodejs\n"));
  const env = { EKS_GUARD_DOCS_URL: "https://docs.example" };
  const { stdout, output, exitCode } = await previewThroughCommand(stack, CHANGED, {
    args: ["--stage=observe"],
    env,
  });
  t.regex(
    stdout,
    /^Not enforced: 1 finding would block at the full stage: infra\/dev\nPlan: 0 to create, 0 to change, 1 to replace, 0 to delete\.\n {2}replace ConfigMap "auth"\n\n\[not enforced\] infra\/dev: aws-auth-not-replaced[^]*enable_config_map_mutable=True/,
  );
  t.regex(stdout, /More: https:\/\/docs.example\/rules\/aws-auth-not-replaced.md\n$/);
  t.notRegex(output, /journal/);
  t.is(exitCode, 0);
});

test.serial("a secret of the stack's config is blanked, even where the program lost its mark", async (t) => {
  await stack.must("config", "set", "--secret", "role", "planted");
  t.teardown(() => stack.must("config", "rm", "role"));
  const { stdout, outcomes } = await preview(t, program("handWritten", ["ops", "planted"]));
  t.like(outcomes, [{ blocks: true }]);
  t.regex(stdout, /adds \[secret\]/);
  t.notRegex(stdout, /planted/);
});

test.serial("a secret that is a common word changes no verdict, and cannot be read off", async (t) => {
  const clean = await preview(t, CHANGED);
  const words = ["root", "eks", "admin", "node", "aws", "true"];
  await stack.must("config", "set-all", ...words.map((word) => `--secret=${word}Password=${word}`));
  t.teardown(() => stack.must("config", "rm-all", ...words.map((word) => `${word}Password`)));
  const { exitCode, outcomes } = await preview(t, CHANGED);
  const withoutArn = (all) =>
    all.map(({ cause, ...rest }) => ({ ...rest, cause: cause.replace(/adds [^)]*/, "") }));
  t.deepEqual(withoutArn(outcomes), withoutArn(clean.outcomes));
  t.is(exitCode, 1);
  t.like(await preview(t, SAME), { exitCode: 0, result: "passed" });
});

test.serial(
  "unread state is never a pass, whatever was removed from the program and whichever policy is off",
  async (t) => {
    const env = { EKS_GUARD_PROJECT_DIR: folderWith(t) };
    const off = ["--config", stack.write("team.json", { "deployed-state-readable": "disabled" })];
    for (const result of [
      await preview(t, program("noCluster"), { env }),
      await preview(t, SAME, { env, args: off }),
    ]) {
      t.like(result, { exitCode: 2, result: "could-not-check" });
      t.regex(result.problem.cause, /is not the folder of project/);
    }
  },
);

test.serial("a failed program, a missing stack and unreadable state could not be checked", async (t) => {
  const unchecked = { exitCode: 2, result: "could-not-check" };
  t.like(await preview(t, program("file", "./missing")), { ...unchecked, unusedWaivers: [] });
  t.like(await preview(t, SAME, { flags: ["-s", "nope"] }), { ...unchecked, name: "nope" });
  const env = { EKS_GUARD_PROJECT_DIR: folderWith(t) };
  t.like(await preview(t, SAME, { env }), {
    ...unchecked,
    outcomes: [{ policy: "deployed-state-readable" }],
  });
});

test("what stops it from starting gets one line", async (t) => {
  const start = (...args) =>
    eksGuard(["preview", ...args], { cwd: folderWith(t, { "bad.json": "{" }), env: { PATH: "" } });
  assertRefused(t, await start(), /the Pulumi CLI is not on PATH/);
  assertRefused(t, await start("--config=bad.json"), /in bad.json, line/);
  assertRefused(t, await start("--config=none.json"), /none.json does not exist/);
  assertRefused(t, await start("--pack=."), /has no PulumiPolicy.yaml/);
  assertRefused(t, await start("--pack=.", "--group-only"), /runs no pack from a folder/);
  assertRefused(t, await start("--", "--show-secrets"), /leave that flag out/);
  assertRefused(t, await start("--group-only", "--config=bad.json"), /no effect on the policy group/);
  assertRefused(t, await start("--", "--policy-pack-config=a.json"), /give each of your own packs a config/);
  for (const command of [["up"], ["publish", "acme"]])
    assertRefused(t, await eksGuard(command, { env: { PATH: "" } }), /the Pulumi CLI is not on PATH/);
  assertRefused(t, await eksGuard(["up", "--", "-f"], { env: { PATH: "" } }), /always previews/);
  assertRefused(t, await eksGuard(["config", "--config=none.json"]), /none.json does not exist/);
  t.like(await start("--refresh"), {
    exitCode: 2,
    output: "error: unknown option '--refresh'. Pulumi's own flags go after --.\n",
  });
});

test.serial("it finds eks-guard.yaml, names it, and writes several formats from one preview", async (t) => {
  const file = stack.write("eks-guard.yaml", "aws-auth-not-replaced: advisory\n");
  t.teardown(() => rmSync(file));
  const outputs = ["json", "markdown", "junit"].map((format) => `--output=${format}=${format}.out`);
  const { stdout, exitCode, output } = await previewThroughCommand(stack, CHANGED, {
    args: ["--stack=dev", ...outputs],
  });
  const written = (format) => readFileSync(join(stack.folder, `${format}.out`), "utf8");
  t.is(exitCode, 0, output);
  t.regex(stdout, /\nConfig: eks-guard.yaml\n$/);
  t.like(reportIn(t, written("json")), {
    config: "eks-guard.yaml",
    stacks: [{ outcomes: [{ level: "advisory" }] }],
  });
  t.regex(written("markdown"), /^## eks-guard: Not enforced/);
  t.regex(written("junit"), /<testsuite name="infra\/dev" tests="3" failures="0"/);
});

test.serial("the findings do not go through a proxy", async (t) => {
  t.like(await preview(t, CHANGED, { env: packEnv({ https_proxy: stack.env.HTTPS_PROXY }) }), {
    exitCode: 1,
    problem: undefined,
  });
});

test.serial("a preview that fails before any step still names its stack", async (t) => {
  t.like(await preview(t, SAME, { flags: ["--parallel=many"] }), {
    exitCode: 2,
    name: "infra/dev",
  });
});

test("a blank reason for break-glass, and two stacks, are refused", async (t) => {
  const start = (...args) => eksGuard(args, { cwd: folderWith(t), env: { PATH: "" } });
  for (const command of ["up", "destroy"])
    for (const reason of ["", " \t", "-", "--verify"])
      assertRefused(t, await start(command, "--break-glass", reason), /needs a reason/);
  assertRefused(t, await start("destroy", "--stack=a", "--", "-s", "b"), /give it once/);
  assertRefused(t, await start("destroy", "--", "--skip-preview"), /always previews/);
});
