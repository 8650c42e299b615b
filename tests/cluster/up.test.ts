// `eks-guard up` and `eks-guard config`, on a program on disk.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import test from "ava";
import { dump, load } from "js-yaml";
import { Refusal } from "../../cli/refusal";
import { asJunit } from "../../cli/render/junit";
import { reportOfError } from "../../cli/report";
import { copyOfPack } from "../support/broken-pack";
import { eksGuard, folderWith, reportIn } from "../support/command";
import { runAction, startGitHub } from "../support/github";
import { casesIn } from "../support/junit";
import { AUTH, MARKER, StackOnDisk, withLanguageHost } from "../support/on-disk/stack";
import { isRunning, ROOT, run } from "../support/process";
import { preloading } from "../support/steps";
import { quickTier } from "../support/tiers";
import { currentCli } from "../support/toolchain";

const MAIN = join(ROOT, "dist", "cli", "main.js");

let disk;
test.before(async () => (disk = await StackOnDisk.deploy(withLanguageHost(quickTier(currentCli)))));
test.after.always(() => disk.stack.remove());

const inProject = (env = {}) => ({ cwd: disk.stack.folder, env: { ...disk.stack.env, ...env } });
const fresh = (wants) => (disk.reset(), disk.wants({ marker: "touched", ...wants }));
const waiver = () =>
  `--config=${disk.stack.write("team.yaml", dump({ "aws-auth-not-deleted": { allow: [{ urn: AUTH, reason: "CHG-42" }] } }))}`;

async function up(t, ...args) {
  const { exitCode, stdout, output } = await eksGuard(["up", "--format=json", ...args], inProject());
  const report = reportIn(t, stdout);
  return { ...report, output, summary: [exitCode, report.result, report.update, await disk.marker()] };
}

test.serial("a blocked preview stops it with 1, and a failed one with 2", async (t) => {
  fresh({ leave: ["auth", "coredns"] });
  const blocked = await up(t, waiver(), "--", "--yes");
  t.deepEqual(
    [...blocked.summary, disk.runs],
    [1, "blocked", "not-started", "first", ["preview"]],
    blocked.output,
  );
  t.deepEqual(blocked.stacks[0].plan.deleted.map(({ name }) => name).sort(), ["auth", "coredns"]);
  fresh({ preview: "fail" });
  t.deepEqual((await up(t, "--", "--yes")).summary, [2, "could-not-check", "not-started", "first"]);
});

test.serial("one config and its waiver serve the preview and the update", async (t) => {
  fresh({ leave: ["auth"] });
  const done = await up(t, waiver(), "--", "-y", "-m", "planned");
  t.deepEqual(
    [...done.summary, disk.runs],
    [0, "passed", "done", "touched", ["preview", "preview", "update"]],
    done.output,
  );
  // No cluster answers here.
  t.like(done.stacks[0].outcomes, [{ status: "waived" }, { policy: "live-cluster-readable" }, undefined]);
});

test.serial("the file that `config` prints gives pulumi up the same verdict", async (t) => {
  fresh({ leave: ["auth", "coredns"] });
  const { stdout } = await eksGuard(["config", waiver()]);
  const { exitCode, findings, output } = await disk.pulumi([
    "up",
    "--yes",
    ...disk.packFlags(JSON.parse(stdout)),
  ]);
  t.deepEqual(
    [exitCode !== 0, findings.map(({ policy, level }) => [policy, level])],
    [true, [["core-addon-not-removed", "mandatory"]]],
    output,
  );
});

test.serial("an update that fails is no pass", async (t) => {
  fresh({ update: "fail" });
  t.deepEqual((await up(t, "--", "--yes")).summary, [2, "could-not-check", "failed", "first"]);
});

test.serial("with no terminal and no --yes, nothing is updated", async (t) => {
  fresh({});
  t.deepEqual((await up(t)).summary, [2, "passed", "not-confirmed", "first"]);
});

for (const [answer, expected] of Object.entries({ yes: [0, "touched"], no: [2, "first"] }))
  test.serial(`on a terminal it shows the plan and asks: ${answer}`, async (t) => {
    fresh({});
    const terminal = spawn("script", ["-qec", `node ${MAIN} up`, "/dev/null"], {
      ...inProject({ TERM: "dumb" }),
      timeout: 120_000,
    });
    let shown = "";
    terminal.stdout.on("data", (bytes) => {
      shown += bytes;
      if (shown.endsWith("Type yes: ")) terminal.stdin.write(`${answer}\n`);
    });
    const [exitCode] = await once(terminal, "close");
    t.regex(shown, /Plan: 0 to create, 1 to change, 0 to replace, 0 to delete\.\s+Update this stack\?/);
    t.deepEqual([exitCode, await disk.marker()], expected, shown);
  });

test.serial("a signal asks the update to stop, which leaves no lock, process or file", async (t) => {
  fresh({ update: "hang", hangSeconds: 15 });
  const scratch = folderWith(t);
  const child = spawn(process.execPath, [MAIN, "up", "--", "--yes"], {
    ...inProject({ TMPDIR: scratch }),
    timeout: 120_000,
  });
  const ended = Promise.all([once(child, "exit"), text(child.stdout), text(child.stderr)]);
  const program = await disk.hanging();
  child.kill("SIGTERM");
  const [[exitCode], report] = await ended;
  t.is(exitCode, 2, report);
  t.regex(report, /interrupted \(SIGTERM\)\. Fix: /);
  const locks = readdirSync(join(disk.stack.root, "state"), { recursive: true }).filter((path) =>
    /locks.*json$/.test(`${path}`),
  );
  t.deepEqual(
    [isRunning(program), locks, readdirSync(scratch).filter((name) => name.startsWith("eks-guard-"))],
    [false, [], []],
  );
});

test.serial("a pack of the user's own runs beside it, with no config", async (t) => {
  fresh({ leave: ["auth"] });
  const folder = copyOfPack(t);
  const { stdout, output } = await eksGuard(
    ["preview", waiver(), "--", `--policy-pack=${folder}`],
    inProject(),
  );
  t.true(
    stdout.startsWith("Blocked by 1 finding") && stdout.includes(`From: the pack in ${folder}.`),
    output,
  );
});

test.serial("the action updates a stack whose preview passes, and no other", async (t) => {
  const github = await startGitHub();
  t.teardown(github.close);
  const act = () =>
    runAction(github, disk.stack.root, disk.stack.env, {
      command: "up",
      stack: "dev",
      "working-directory": "infra",
    });
  fresh({ leave: ["auth"] });
  t.deepEqual([(await act()).exitCode, await disk.marker()], [1, "first"]);
  fresh({});
  const { exitCode, summary, output } = await act();
  t.deepEqual([exitCode, await disk.marker()], [0, "touched"], output);
  t.regex(summary, /The stack is updated/);
});

test.serial("break-glass goes ahead, and puts its reason and what it overrode in the history", async (t) => {
  fresh({ leave: ["auth"] });
  const forced = await up(
    t,
    "--break-glass",
    "INC-42\nnow",
    "--output=text=said.txt",
    "--",
    "-y",
    "-m",
    "hotfix",
  );
  t.deepEqual(forced.summary, [0, "blocked", "done", "touched"], forced.output);
  t.like(forced.breakGlass, {
    overrode: [{ policy: "aws-auth-not-deleted", resource: { urn: AUTH } }, undefined],
  });
  const [{ message }] = JSON.parse((await disk.stack.must("stack", "history", "--json")).stdout);
  t.is(
    message,
    'hotfix | Break-glass: INC-42\\u000anow | Overrode: aws-auth-not-deleted (removed) on ConfigMap "auth"',
  );
  t.regex(
    readFileSync(join(disk.stack.folder, "said.txt"), "utf8"),
    /^Break-glass overrides 1 finding: infra\/dev\n[^]*overrides aws-auth-not-deleted[^]*\[overridden\]/,
  );
  fresh({ preview: "fail" });
  t.deepEqual((await up(t, "--break-glass=INC-42", "--", "-y")).summary, [
    2,
    "could-not-check",
    "not-started",
    "first",
  ]);
});

test.serial("the GitLab job fails on a block, and leaves a report that is well-formed XML", async (t) => {
  const { script, artifacts } = load(readFileSync(join(ROOT, "examples", "gitlab-ci.yml"), "utf8"))[
    "eks-guard"
  ];
  async function job(wants) {
    fresh(wants);
    mkdirSync(join(disk.stack.folder, "node_modules", ".bin"), { recursive: true });
    writeFileSync(
      join(disk.stack.folder, "node_modules", ".bin", "eks-guard"),
      `#!/bin/sh\nexec node ${MAIN} "$@"\n`,
      { mode: 0o755 },
    );
    const { exitCode, output } = await run(
      "sh",
      ["-ec", script.join("\n")],
      inProject({ PULUMI_STACK: "dev", CI: "true" }),
    );
    t.true(
      artifacts.paths.every((path) => existsSync(join(disk.stack.folder, path))),
      output,
    );
    return [exitCode, await casesIn(join(disk.stack.folder, artifacts.reports.junit))];
  }
  const summary = ["infra/dev", "preview", "system-out"];
  t.deepEqual(await job({}), [0, [summary]]);
  t.like(await job({ leave: ["auth"] }), [
    1,
    [summary, ["infra/dev", '[blocks] aws-auth-not-deleted (removed) on ConfigMap "auth"', "failure"]],
  ]);
});

test("JUnit keeps any name as text", async (t) => {
  const name = `<a b="c">&amp;]]>\u0000\u001b\ud800\uffff`;
  const report = reportOfError("audit", name, new Refusal({ cause: name, fix: name }));
  const cases = await casesIn(join(folderWith(t, { "a.xml": asJunit(report) }), "a.xml"));
  t.deepEqual(cases.at(-1), [`<a b="c">&amp;]]>\\u0000\\u001b\ufffd\ufffd`, "[not checked]", "error"]);
});

test.serial("with no process table, the command tells the pack its folder and flags", async (t) => {
  fresh({ leave: ["auth"] });
  const env = { ...disk.stack.env, NODE_OPTIONS: preloading("quick-load.cjs", "no-process-table.cjs") };
  const preview = async (...flags) => {
    const args = ["preview", "--format=json", "--", "-C", "infra", ...flags];
    const [{ result, notices }] = reportIn(
      t,
      (await eksGuard(args, { cwd: disk.stack.root, env })).stdout,
    ).stacks;
    return [result, notices];
  };
  t.deepEqual(await preview(), ["blocked", []]);
  t.deepEqual(await preview("-m", "a --refresh", "--target", MARKER), ["passed", []]);
});
