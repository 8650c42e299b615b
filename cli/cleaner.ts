// The process that clears up after a pack that was killed: see policies/run/leftovers.ts.
import { rmSync } from "node:fs";
import { createInterface } from "node:readline";
import { killIfRunning } from "../policies/run/end-process";
import type { Leftover } from "../policies/run/leftovers";

const leftovers = new Set<Leftover>();

createInterface({ input: process.stdin })
  .on("line", (line) => {
    const [leftover, isThere] = JSON.parse(line) as [Leftover, boolean];
    if (isThere) leftovers.add(leftover);
    else leftovers.delete(leftover);
  })
  .on("close", () => {
    // Processes go first, since they write to the folders.
    for (const pid of leftovers) if (typeof pid === "number") killIfRunning(pid);
    for (const folder of leftovers)
      if (typeof folder === "string") rmSync(folder, { recursive: true, force: true, maxRetries: 3 });
  });
