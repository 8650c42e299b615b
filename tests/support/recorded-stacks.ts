import { existsSync, readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import { ROOT } from "./process";

/** Exports of healthy stacks that were deployed to real AWS. They are not ours to ship, so the tests skip without them. */
export function recordedStacks(test) {
  const folder = resolve(process.env.EKS_GUARD_RECORDED_STACKS ?? join(ROOT, "..", "shared", "stacks"));
  const names = existsSync(folder) ? readdirSync(folder).filter((name) => name.endsWith(".json")) : [];
  if (names.length === 0)
    test.skip("recorded stacks: set EKS_GUARD_RECORDED_STACKS to a folder of exports", (t) => t.fail());
  return names.map((name) => ({ name, file: join(folder, name) }));
}
