import { spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import test from "ava";
import { findEngineProcess, procFileSystem, psAndLsof } from "../../policies/stack/engine-process";
import { parseFlags } from "../../policies/stack/flags";
import { onPath } from "../support/toolchain";

for (const [name, table, isHere] of [
  ["/proc", procFileSystem, process.platform === "linux"],
  ["ps and lsof", psAndLsof, onPath("lsof")],
] as const) {
  (isHere ? test.serial : test.skip)(
    `${name}: the nearest pulumi ancestor is found through a language host`,
    async (t) => {
      const directory = realpathSync(mkdtempSync(join(tmpdir(), "eks-guard-ps-")));
      const executable = join(directory, "pulumi");
      copyFileSync(process.execPath, executable);
      const script =
        "console.log(require('child_process').spawn('cat',{stdio:['inherit','ignore','ignore']}).pid)";
      const engine = spawn(executable, ["-e", script, "preview"], { cwd: directory });
      t.teardown(() => {
        engine.stdin.end();
        rmSync(directory, { recursive: true });
      });
      const [hostPid] = await once(engine.stdout, "data");
      t.deepEqual(findEngineProcess(table, parseInt(hostPid)), {
        executable,
        directory,
        args: ["-e", script, "preview"],
      });
      t.is(findEngineProcess(table, 1), undefined);
    },
  );
}

test("flags are read in each of their spellings", (t) => {
  const flags = (...args) => parseFlags(args, {}, false);
  t.like(flags("up", "-yfr", "-t", "a", "--target=b", "--target-replace", "c"), {
    refresh: true,
    skipPreview: true,
    targets: ["a", "b", "c"],
    replaces: ["c"],
  });
  t.like(flags("up", "--refresh=false", "-m", "--skip-preview", "--stack", "-f"), {
    refresh: false,
    skipPreview: false,
  });
  t.like(flags("up", "--refresh=true", "--exclude", "a", "--exclude-dependents"), {
    refresh: true,
    excludes: ["a"],
    excludeDependents: true,
  });
  t.true(parseFlags(["up"], { PULUMI_OPTION_REFRESH: "true" }, false).refresh);
  t.true(parseFlags(["up"], {}, true).refresh);
  t.false(parseFlags(["up", "--refresh=false"], {}, true).refresh);
});
