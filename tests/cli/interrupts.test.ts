// A stand-in for the CLI that hangs, and has started a child that ignores every signal it can.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { chmodSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import test from "ava";
import { folderWith } from "../support/command";
import { isRunning, ROOT } from "../support/process";

const HANGING = `#!/bin/sh
case "$*" in
  version*) echo v3.277.0 ;;
  "stack ls"*) echo '[{"name":"organization/infra/dev"}]' ;;
  whoami*) echo '{"url":"file://state"}' ;;
  *) sh -c 'trap "" INT TERM HUP; echo $PPID $$ >pids.tmp; mv pids.tmp "$TEST_PIDS"; exec sleep 100' & wait ;;
esac
`;

const QUICK_MINUTES = `const wait = setTimeout; setTimeout = (run, ms) => wait(run, ms === 60_000 ? 3000 : ms);`;

async function interrupt(t, args, signal?) {
  const cwd = folderWith(t, {
    pulumi: HANGING,
    "quick.cjs": QUICK_MINUTES,
    "Pulumi.yaml": "name: infra\nruntime: nodejs\n",
  });
  const scratch = folderWith(t);
  chmodSync(join(cwd, "pulumi"), 0o755);
  const pids = join(cwd, "pids");
  const env = {
    PATH: [cwd, process.env.PATH].join(delimiter),
    TMPDIR: scratch,
    HOME: cwd,
    TEST_PIDS: pids,
    EKS_GUARD_EXPORT_TIMEOUT: signal ? "100" : "3",
  };
  const child = spawn(
    process.execPath,
    ["--require=./quick.cjs", join(ROOT, "dist", "cli", "main.js"), ...args],
    { cwd, env },
  );
  const ended = Promise.all([once(child, "exit"), text(child.stdout), text(child.stderr)]);
  while (!existsSync(pids) && child.exitCode === null) await sleep(50);
  if (signal) child.kill(signal);
  const [[exitCode], ...streams] = await ended;
  t.is(exitCode, 2, streams.join());
  t.regex(streams.join(), signal ? new RegExp(`interrupted \\(${signal}\\)`) : /did not finish|longer than/);
  t.deepEqual(readFileSync(pids, "utf8").trim().split(" ").filter(isRunning), []);
  t.deepEqual(readdirSync(scratch), []);
}

for (const args of [["preview"], ["up"], ["audit", "--stacks=**"]]) {
  for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"])
    test(`${signal} ends ${args[0]}, its children and its folder`, (t) => interrupt(t, args, signal));
}
test("so does the time limit of a preview", (t) => interrupt(t, ["preview", "--timeout=1"]));
test("so does the time limit of an export", (t) => interrupt(t, ["audit", "--stacks=**"]));
