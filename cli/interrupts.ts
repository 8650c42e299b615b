import { setMaxListeners } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Problem } from "../policies/model/explanation";
import { tempFolderProblem } from "../policies/run/temp-folder";
import { Refusal } from "./refusal";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

export const interruption = ({ reason }: AbortSignal): Problem => ({
  cause: `it was interrupted (${String(reason)}).`,
  fix: "run it again.",
});

/** Runs `work` with a private folder. A signal does not end this process: it tells `work` to stop, and the folder still goes. */
export async function withScratch<T>(
  work: (folder: string, interrupted: AbortSignal) => Promise<T>,
): Promise<T> {
  const controller = new AbortController();
  // Each export that is running listens.
  setMaxListeners(0, controller.signal);
  const stop = (signal: NodeJS.Signals): void => {
    controller.abort(signal);
  };
  for (const signal of SIGNALS) process.on(signal, stop);
  let folder: string | undefined;
  try {
    folder = await mkdtemp(join(tmpdir(), "eks-guard-"));
    return await work(folder, controller.signal);
  } catch (error) {
    const problem = tempFolderProblem(error);
    throw problem ? new Refusal(problem) : error;
  } finally {
    if (folder) await rm(folder, { recursive: true, force: true });
    for (const signal of SIGNALS) process.off(signal, stop);
  }
}
