import { existsSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

export const BACKEND_CLI = join(__dirname, "backend", "pulumi");

/** A stand-in for a backend with these stacks of project `infra`. Each is its resources, its deployment, or null if it cannot be read. */
export function standInBackend(stacks) {
  const folder = mkdtempSync(join(tmpdir(), "eks-guard-backend-"));
  const names = ["dev", ...Object.keys(stacks)].map((name) => ({ name: `organization/infra/${name}` }));
  writeFileSync(join(folder, "list.json"), JSON.stringify(names));
  for (const [name, given] of Object.entries(stacks).filter(([, each]) => each)) {
    const deployment = Array.isArray(given) ? { resources: given } : given;
    writeFileSync(join(folder, `${name}.export`), JSON.stringify({ version: 3, deployment }));
  }
  return {
    env: { STAND_IN_BACKEND: folder, PULUMI_NODEJS_PROJECT: "infra", PULUMI_NODEJS_STACK: "dev" },
    /** Returns the commands that it was given. */
    remove() {
      const calls = existsSync(join(folder, "calls")) ? readFileSync(join(folder, "calls"), "utf8") : "";
      rmSync(folder, { recursive: true });
      return calls.split("\n").filter(Boolean);
    },
  };
}
