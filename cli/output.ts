import { fstatSync, writeFileSync } from "node:fs";
import { Refusal } from "./refusal";

const STANDARD_OUTPUT = 1;

/** It leaves the stream open: a socket is shared with the script that runs the command. */
function writeToStream(text: string): Promise<void> {
  return new Promise((resolve, reject) => {
    process.stdout.once("error", reject).write(text, (error) => {
      if (error) reject(error);
      else resolve();
    });
  });
}

/** `console.log` hides a failed write, and a report that nobody got must not pass for a clean one. */
export async function printLine(text: string): Promise<void> {
  try {
    // Node's own stream drops what a nearly full disk does not take.
    if (fstatSync(STANDARD_OUTPUT).isFile()) writeFileSync(STANDARD_OUTPUT, `${text}\n`);
    else await writeToStream(`${text}\n`);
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
