import { readFileSync } from "node:fs";
import { join } from "node:path";
import { succeeded } from "../tests/support/process";
import type { TestStack } from "../tests/support/stack";
import type { Pack } from "./packs";

interface Usage {
  readonly peakMegabytes: number;
  /** The pack's own, and that of the export that it ran. */
  readonly cpuSeconds: number;
}

export interface Sample extends Usage {
  readonly seconds: number;
}

const TICKS_PER_SECOND = 100;

/** From Linux's /proc. The launcher leaves the pack's process id in a file. Undefined once the pack has ended. */
export function usageOf(pidFile: string): Usage | undefined {
  try {
    const folder = `/proc/${readFileSync(pidFile, "utf8").trim()}`;
    const ticks = readFileSync(`${folder}/stat`, "utf8").split(") ")[1].split(" ").slice(11, 15);
    const peak = /VmHWM:\s*(\d+)/.exec(readFileSync(`${folder}/status`, "utf8"))?.[1];
    const cpuSeconds = ticks.reduce((sum, each) => sum + Number(each), 0) / TICKS_PER_SECOND;
    return peak ? { peakMegabytes: Number(peak) / 1024, cpuSeconds } : undefined;
  } catch {
    return undefined;
  }
}

export async function timePreview(stack: TestStack, pack: Pack): Promise<Sample> {
  const { flags, env } = pack.folder
    ? stack.packOptions(pack.folder, pack.config, true)
    : { flags: [], env: {} };
  const pidFile = join(stack.root, "pack.pid");
  let usage: Usage = { peakMegabytes: 0, cpuSeconds: 0 };
  const watch = setInterval(() => (usage = usageOf(pidFile) ?? usage), 50);
  const start = performance.now();
  const expected = stack.env.BENCH_EDIT ? [] : ["--expect-no-changes"];
  const result = await stack.pulumi(["preview", ...expected, ...flags], {
    env: { ...env, STAND_IN_PID_FILE: pidFile },
    seconds: 900,
  });
  const seconds = (performance.now() - start) / 1000;
  clearInterval(watch);
  succeeded(result);
  // A pack that could not read the state would be fast for the wrong reason.
  if (
    pack.name.startsWith("eks-guard") &&
    (/eks-guard: /.test(result.output) || !result.output.includes("✅ eks-guard"))
  )
    throw new Error(result.output);
  return { seconds, ...usage };
}
