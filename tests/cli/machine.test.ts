// What the command and the pack do about the machine that they run on: its helm, its temporary folder and its streams.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import test from "ava";
import { assertRefused, eksGuard, folderWith, previewThroughCommand, reportIn } from "../support/command";
import { eventually, isRunning, mustRun, ROOT } from "../support/process";
import { withProgram } from "../support/program-pool";
import { program } from "../support/programs";
import { TestStack } from "../support/stack";
import { quickTier, withVault } from "../support/tiers";

const MAIN = join(ROOT, "dist", "cli", "main.js");
const UPGRADE = program("app", { replicas: 3 });

let stack;
test.before(async () => {
  stack = await TestStack.create(await withVault(quickTier()));
  await stack.deploy(program("app", {}));
});
test.after.always(() => stack.remove());

/** The stack's PATH, with links to every program but helm. */
function pathWithoutHelm(t) {
  const withoutHelm = (folder) => {
    if (!existsSync(join(folder, "helm"))) return folder;
    const links = folderWith(t);
    for (const name of readdirSync(folder).filter((each) => each !== "helm"))
      symlinkSync(join(folder, name), join(links, name));
    return links;
  };
  return stack.env.PATH.split(delimiter).map(withoutHelm).join(delimiter);
}

test.serial("with no helm, a release that changes cannot be checked", async (t) => {
  const env = { PATH: pathWithoutHelm(t) };
  const preview = (what, ...args) =>
    previewThroughCommand(stack, what, { args: ["--format=json", ...args], env });
  const { exitCode, stdout, output } = await preview(UPGRADE);
  t.is(exitCode, 2, output);
  t.like(reportIn(t, stdout).stacks, [
    { result: "could-not-check", problem: { cause: "helm is not on PATH." } },
  ]);
  t.like(await preview(program("app", {})), { exitCode: 0 });
  t.like(await preview(UPGRADE, "--config", stack.write("team.json", { "helm-upgrade-safe": "advisory" })), {
    exitCode: 0,
  });
});

async function interruptHelm(t, start, signal) {
  const bin = folderWith(t, { helm: '#!/bin/sh\necho $$ >"$0.tmp"; mv "$0.tmp" "$0.pid"; exec sleep 100\n' });
  chmodSync(join(bin, "helm"), 0o755);
  const env = { ...stack.env, PATH: [bin, stack.env.PATH].join(delimiter), TMPDIR: folderWith(t) };
  const options = { cwd: stack.folder, env, stdio: "ignore", timeout: 100_000 } as const;
  const left = () => readdirSync(env.TMPDIR).filter((name) => name.startsWith("eks-guard-"));
  await withProgram(UPGRADE, options, async (client) => {
    const child = start(client, options);
    const exit = once(child, "exit");
    t.true(await eventually(() => existsSync(join(bin, "helm.pid")), 90));
    const pid = Number(readFileSync(join(bin, "helm.pid"), "utf8"));
    t.not(left().length, 0);
    signal(child, pid);
    await exit;
    t.true(await eventually(() => left().length === 0 && !isRunning(pid)), left().join());
    return { exitCode: 0, output: "" };
  });
}

test.serial("a signal to the command while helm runs leaves no folder and no helm", (t) =>
  interruptHelm(
    t,
    (client, options) =>
      spawn(process.execPath, [MAIN, "preview", "--", "--non-interactive", client], options),
    (command) => command.kill("SIGTERM"),
  ),
);

test.serial("nor does a pack that is killed under pulumi preview", (t) =>
  interruptHelm(
    t,
    (client, options) =>
      spawn(stack.tier.cli.path, ["preview", "--non-interactive", `--policy-pack=${ROOT}`, client], options),
    (_, helm) =>
      process.kill(Number(/PPid:\s*(\d+)/.exec(readFileSync(`/proc/${helm}/status`, "utf8"))[1]), "SIGKILL"),
  ),
);

test("a temporary folder that is missing is named", async (t) => {
  const TMPDIR = join(folderWith(t), "missing");
  for (const args of [["preview"], ["up"], ["publish", "acme"]])
    assertRefused(
      t,
      await eksGuard(args, { env: { ...stack.env, TMPDIR } }),
      new RegExp(`temporary folder ${TMPDIR} cannot be used`),
    );
});

test("a script whose output is a socket goes on after the command", async (t) => {
  const { stdout } = await mustRun("sh", ["-c", '"$0" "$1" explain; echo next', process.execPath, MAIN]);
  t.regex(stdout, /\nnext\n$/);
});
