import { readFileSync } from "node:fs";
import { join } from "node:path";
import { succeeded } from "../tests/support/process";
import type { TestStack } from "../tests/support/stack";
import type { Pack } from "./packs";

export interface Sample {
  readonly seconds: number;
  readonly peakMegabytes: number;
}

/** Linux keeps each process's peak in /proc. The launcher leaves the pack's process id in a file. */
function peakOf(pidFile: string): number {
  try {
    const status = readFileSync(`/proc/${readFileSync(pidFile, "utf8").trim()}/status`, "utf8");
    return Number(/VmHWM:\s*(\d+)/.exec(status)?.[1] ?? 0) / 1024;
  } catch {
    return 0;
  }
}

export async function timePreview(stack: TestStack, pack: Pack): Promise<Sample> {
  const { flags, env } = pack.folder
    ? stack.packOptions(pack.folder, pack.config, true)
    : { flags: [], env: {} };
  const pidFile = join(stack.root, "pack.pid");
  let peakMegabytes = 0;
  const watch = setInterval(() => (peakMegabytes = Math.max(peakMegabytes, peakOf(pidFile))), 50);
  const start = performance.now();
  const result = await stack.pulumi(["preview", "--expect-no-changes", ...flags], {
    env: { ...env, STAND_IN_PID_FILE: pidFile },
    seconds: 900,
  });
  const seconds = (performance.now() - start) / 1000;
  clearInterval(watch);
  succeeded(result);
  // A pack that could not read the state would be fast for the wrong reason.
  if (
    pack.name === "eks-guard" &&
    (/eks-guard: /.test(result.output) || !result.output.includes("one edit from an outage"))
  )
    throw new Error(result.output);
  return { seconds, peakMegabytes };
}
