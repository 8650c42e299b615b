import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import test from "ava";
import { assertRefused, eksGuard, folderWith } from "../support/command";

/** Runs `eks-guard config` in `repo/infra/src`. Each config names its own path. */
async function configAmong(t, paths, ...args) {
  const top = folderWith(t);
  for (const path of ["repo/infra/src/index.ts", "repo/infra/Pulumi.yaml", ...paths]) {
    mkdirSync(dirname(join(top, path)), { recursive: true });
    writeFileSync(join(top, path), `other-stacks-keep-working: { stacks: [${path}] }\n`);
  }
  return eksGuard(["config", ...args], { cwd: join(top, "repo/infra/src") });
}

const CASES = [
  [
    "the project's own wins",
    ["repo/.git", "repo/eks-guard.yaml", "repo/infra/eks-guard.yml"],
    "repo/infra/eks-guard.yml",
  ],
  ["the repository's root has one", ["repo/.git/HEAD", "repo/eks-guard.yaml"], "repo/eks-guard.yaml"],
  ["one above the repository does not count", ["repo/.git", "eks-guard.yaml"], undefined],
  ["nor does one below the project", ["repo/.git", "repo/infra/src/eks-guard.yaml"], undefined],
  ["with no repository, the project's counts", ["repo/infra/eks-guard.yaml"], "repo/infra/eks-guard.yaml"],
  ["with no repository, no parent's does", ["repo/eks-guard.yaml"], undefined],
] as const;

for (const [title, paths, expected] of CASES)
  test(title, async (t) => {
    const { stdout, output } = await configAmong(t, paths);
    t.is(JSON.parse(stdout)["other-stacks-keep-working"].stacks?.[0], expected);
    t.is(/eks-guard: using \.\..*eks-guard\.ya?ml\n/.test(output), expected !== undefined);
  });

test("--config wins", async (t) => {
  const { stdout } = await configAmong(
    t,
    ["repo/infra/eks-guard.yaml", "team.yaml"],
    "--config=../../../team.yaml",
  );
  t.deepEqual(JSON.parse(stdout)["other-stacks-keep-working"].stacks, ["team.yaml"]);
});

test("two in one folder are refused", async (t) => {
  assertRefused(
    t,
    await configAmong(t, ["repo/infra/eks-guard.yaml", "repo/infra/eks-guard.yml"]),
    /keep one of them/,
  );
});
