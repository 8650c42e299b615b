import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import execa from "execa";
import pidtree from "pidtree";

const GRACE_MS = 3000;

/**
 * Ends a `pulumi` that changes nothing, with all that it started. Its plugins have process groups of their own, and outlive
 * it if it is killed. It is interrupted first, so that it can tell its backend that the run is over.
 */
export async function endProcessTree(child: ChildProcess): Promise<void> {
  const { pid } = child;
  if (pid === undefined) return;
  // Windows has no signal to send, and ends a whole tree itself.
  if (process.platform === "win32") {
    await execa("taskkill", ["/T", "/F", "/PID", `${pid}`], { reject: false, stdio: "ignore" });
    return void child.kill();
  }
  const descendants = (): Promise<number[]> => pidtree(pid).catch(() => []);
  const exit = once(child, "exit", { signal: AbortSignal.timeout(GRACE_MS) }).catch(() => undefined);
  const early = await descendants();
  child.kill("SIGINT");
  await exit;
  const late = child.exitCode === null && child.signalCode === null ? await descendants() : [];
  child.kill("SIGKILL");
  for (const each of new Set([...early, ...late])) killIfRunning(each);
}

/** A negative id is that of a process group. */
export function killIfRunning(pid: number): void {
  try {
    process.kill(pid, "SIGKILL");
  } catch {
    // It has ended by itself.
  }
}
