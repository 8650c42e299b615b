import { tmpdir } from "node:os";
import type { Problem } from "../model/explanation";

const OUT_OF_ROOM = ["ENOSPC", "EDQUOT"];

/** What to tell the user, if this error of the file system comes from the temporary folder. */
export function tempFolderProblem(error: unknown): Problem | undefined {
  const {
    code = "",
    syscall = "",
    path = "",
  } = error instanceof Error ? (error as NodeJS.ErrnoException) : {};
  // A failed write names no path.
  if (!OUT_OF_ROOM.includes(code) && !(/^(?:mkdtemp|mkdir)$/.test(syscall) && path !== "")) return undefined;
  return {
    cause: `the temporary folder ${tmpdir()} cannot be used (${code}).`,
    fix: "create it, make room in it, or set TMPDIR to a folder that you can write to.",
  };
}
