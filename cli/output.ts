import { fstatSync, writeFileSync } from "node:fs";
import { pipeline } from "node:stream/promises";
import { Refusal } from "./refusal";

const STANDARD_OUTPUT = 1;

/** `console.log` hides a failed write, and a report that nobody got must not pass for a clean one. */
export async function printLine(text: string): Promise<void> {
  try {
    // Node's own stream drops what a nearly full disk does not take.
    if (fstatSync(STANDARD_OUTPUT).isFile()) writeFileSync(STANDARD_OUTPUT, `${text}\n`);
    else await pipeline([`${text}\n`], process.stdout);
  } catch (error) {
    const { code = "" } = error as NodeJS.ErrnoException;
    // A reader such as `head` has seen all that it wants.
    if (code !== "EPIPE")
      throw new Refusal({
        cause: `the output could not be written (${code}).`,
        fix: "make room for it, or send it elsewhere.",
      });
  }
}
