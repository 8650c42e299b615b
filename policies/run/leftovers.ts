// The engine kills a pack with no warning. So a process outside the pack's group is told what to clear up after it.
import { spawn } from "node:child_process";
import type { Socket } from "node:net";
import { join } from "node:path";
import { PACK_FOLDER } from "./pages";

/** A folder's path, or a process id. */
export type Leftover = string | number;

let cleaner: Socket | undefined;

function startCleaner(): Socket {
  const child = spawn(process.execPath, [join(PACK_FOLDER, "dist", "cli", "cleaner.js")], {
    detached: true,
    env: {},
    stdio: ["pipe", "ignore", "ignore"],
    windowsHide: true,
  });
  // Without it the pack still clears up, unless it is killed.
  child.on("error", () => undefined).unref();
  return (child.stdin as Socket).on("error", () => undefined).unref();
}

/** If this process ends first, the folder is removed or the process killed. Call the result once it is gone. */
export function clearUpIfKilled(leftover: Leftover): () => void {
  const tell = (isThere: boolean): void => {
    (cleaner ??= startCleaner()).write(`${JSON.stringify([leftover, isThere])}\n`);
  };
  tell(true);
  return () => {
    tell(false);
  };
}
