// npm run bench:estate -- [<other stacks> [<resources>]]
// Times a preview that deletes one Secret, with and without other-stacks-keep-working.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { ROOT, succeeded } from "../tests/support/process";
import { deployLightStack } from "./light-stack";
import { usageOf } from "./timed-preview";

async function main(): Promise<void> {
  const [count = 200, resources = 300] = process.argv.slice(2).map(Number);
  const stack = await deployLightStack(resources);
  const checkpoints = join(stack.root, "state", ".pulumi", "stacks", "infra");
  const checkpoint = readFileSync(join(checkpoints, "dev.json"), "utf8");
  for (let index = 0; index < count; index++)
    writeFileSync(
      join(checkpoints, `prod-${index}.json`),
      checkpoint
        .replaceAll("urn:pulumi:dev::", `urn:pulumi:prod-${index}::`)
        .replaceAll("item-", `item${index}-`)
        .replaceAll("login", `login${index}`),
    );
  const pidFile = join(stack.root, "pack.pid");
  for (const run of [false, true, false, true]) {
    const { flags, env } = stack.packOptions(
      ROOT,
      {
        "other-stacks-keep-working": { enforcementLevel: "mandatory", run },
        "live-cluster-readable": "disabled",
      },
      true,
    );
    let peak = 0;
    const watch = setInterval(() => (peak = usageOf(pidFile)?.peakMegabytes ?? peak), 50);
    const start = performance.now();
    const settings = { ...env, STAND_IN_PID_FILE: pidFile, BENCH_NO_SECRET: "true" };
    const { output } = succeeded(await stack.pulumi(["preview", ...flags], { env: settings, seconds: 900 }));
    clearInterval(watch);
    // A stack that was not read would make it fast for the wrong reason.
    if (output.includes("eks-guard: other-stacks-keep-working")) throw new Error(output);
    console.log(
      `run: ${run}, ${count} other stacks of ${resources} resources: ${((performance.now() - start) / 1000).toFixed(1)} s, ${peak.toFixed(0)} MB`,
    );
  }
  stack.remove();
}

void main();
