import { Progress } from "../policies/run/progress";

const SECONDS_IN_A_LOG = 15;

function rewrite(line: string): void {
  process.stderr.cursorTo(0);
  process.stderr.write(line);
  process.stderr.clearLine(1);
}

/** One line that a terminal keeps up to date, or a line now and then in a log. */
export const commandProgress = (): Progress =>
  process.stderr.isTTY
    ? new Progress(rewrite, 0.5)
    : new Progress((line) => {
        if (line) console.error(line);
      }, SECONDS_IN_A_LOG);
