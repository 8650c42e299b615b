import { cpSync } from "node:fs";
import { join } from "node:path";
import { ROOT } from "./process";
import { program } from "./programs";

const SETTINGS = [
  "account=111122223333",
  "vpcId=vpc-1",
  'subnetIds=["subnet-1", "subnet-2"]',
  'zones=["us-west-2a", "us-west-2b"]',
];

/** In the order in which they are deployed. */
export const projectsOf = (example) => (example === "split-estate" ? ["network", "cluster", "apps"] : [""]);

/** Puts one project of an example in the stack's folder, and returns its program. */
export function openProject(stack, example, project) {
  cpSync(join(ROOT, "examples", example, project), stack.folder, {
    recursive: true,
    filter: (path) => !path.endsWith("node_modules"),
  });
  stack.project = project || stack.project;
  return program("file", join(stack.folder, "index.ts"));
}

export async function deployExample(stack, example) {
  for (const project of projectsOf(example)) {
    const entry = openProject(stack, example, project);
    if (project) await stack.must("stack", "init", stack.name);
    await stack.must("config", "set-all", ...SETTINGS.map((setting) => `--plaintext=${setting}`));
    await stack.deploy(entry);
  }
}
