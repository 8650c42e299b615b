import type { ChildProcess } from "node:child_process";
import execa, { type Options } from "execa";

import type { Problem } from "../policies/model/explanation";
import { endProcessTree } from "../policies/run/end-process";
import { type Ended, QUIETLY } from "../policies/run/execa-options";
import { interruption } from "./interrupts";
import { NO_CLI, Refusal } from "./refusal";

export interface Job extends Pick<Options, "cwd" | "env" | "stdio"> {
  readonly executable?: string;
  readonly args: readonly string[];
  /** What a message calls it. */
  readonly title: string;
  readonly seconds: number;
  readonly ifLate: string;
  readonly ifFailed?: string;
  readonly ifMissing?: Problem;
  /** It changes a stack. Killing it would damage the state, so it is asked once to stop, and then waited for. */
  readonly isUpdate?: boolean;
}

/** Returns why it failed, if it did. Its own words stay out of that, because a program may print anything. */
export async function supervise(job: Job, interrupted: AbortSignal): Promise<Problem | undefined> {
  const { executable = "pulumi", args, title, seconds, cwd, env, stdio, isUpdate = false } = job;
  if (interrupted.aborted) return interruption(interrupted);
  // Pulumi takes a second SIGINT as an order to quit at once. A terminal sends it the first, and otherwise only we may.
  const sharesTerminal = process.stdin.isTTY || process.stderr.isTTY;
  // On Windows every signal kills, and only a Ctrl-C in the shared console asks.
  const isWindows = process.platform === "win32";
  const child = execa(executable, args, {
    ...QUIETLY,
    cwd,
    env: env ?? process.env,
    stdio,
    detached: isUpdate && !sharesTerminal && !isWindows,
  });
  const stop = async (running: ChildProcess): Promise<void> => {
    if (!isUpdate) await endProcessTree(running);
    else if (isWindows) console.error(`eks-guard: waiting for ${title} to end. Ctrl-C asks it to stop.`);
    else if (!sharesTerminal || interrupted.reason !== "SIGINT") running.kill("SIGINT");
  };
  let ending: Promise<void> | undefined;
  const end = (): void => void (ending ??= stop(child));
  const limit = setTimeout(end, seconds * 1000);
  interrupted.addEventListener("abort", end);
  const { exitCode: code, signal, code: notStarted }: Ended = await child;
  clearTimeout(limit);
  interrupted.removeEventListener("abort", end);
  if (notStarted) throw new Refusal(job.ifMissing ?? NO_CLI);
  await ending;
  if (code === 0 && (isUpdate || !ending)) return undefined;
  if (interrupted.aborted) return interruption(interrupted);
  const allowed = seconds % 60 === 0 ? `${seconds / 60} min` : `${seconds} s`;
  if (ending) return { cause: `${title} did not finish in ${allowed}.`, fix: job.ifLate };
  return {
    cause: `${title} failed (${signal ?? `exit code ${code}`}).`,
    fix: job.ifFailed ?? "fix the error that it printed, and run this again.",
  };
}
