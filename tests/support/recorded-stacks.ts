import { existsSync, readdirSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import { ROOT } from "./process";

/** Exports of healthy stacks that this project did not make. They are not shipped, so the tests skip without them. */
export function recordedStacks(test) {
  const usual = ["stacks", "stacks-eks4", "stacks-network"].map((name) => join(ROOT, "..", "shared", name));
  const folders = process.env.EKS_GUARD_RECORDED_STACKS?.split(delimiter) ?? usual;
  const stacks = folders
    .filter((folder) => existsSync(folder))
    .flatMap((folder) => readdirSync(folder).map((name) => ({ name, file: resolve(folder, name) })))
    .filter(({ name }) => name.endsWith(".json"));
  if (stacks.length === 0)
    test.skip("recorded stacks: set EKS_GUARD_RECORDED_STACKS to a folder of exports", (t) => t.fail());
  return stacks;
}
