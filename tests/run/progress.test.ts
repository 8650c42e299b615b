import { setTimeout as sleep } from "node:timers/promises";
import test from "ava";
import { Progress } from "../../policies/run/progress";

test("long work says what it is doing until it ends, and short work says nothing", async (t) => {
  const lines = [];
  const progress = new Progress((line) => lines.push(line.replace(/\d+ s/, "n s")), 0.01);
  progress.set("quick");
  progress.end();
  progress.set("starting");
  progress.set("reading");
  while (lines.length < 2) await sleep(5);
  progress.end();
  await sleep(50);
  t.deepEqual([...new Set(lines)], ["eks-guard: reading (n s)", ""]);
  t.is(lines.at(-1), "");
});
