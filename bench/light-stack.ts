import { cpSync } from "node:fs";
import { join } from "node:path";
import { succeeded } from "../tests/support/process";
import { TestStack } from "../tests/support/stack";
import { standInTier } from "../tests/support/tiers";
import { currentCli, languageHostFolder } from "../tests/support/toolchain";

export async function deployLightStack(resources: number, sharesRole = false): Promise<TestStack> {
  const stack = await TestStack.create({
    ...(await standInTier(currentCli)),
    pluginFolders: [await languageHostFolder()],
    isTimed: true,
  });
  stack.write("Pulumi.yaml", "name: infra\nruntime:\n  name: nodejs\n  options:\n    typescript: false\n");
  cpSync(join(__dirname, "program", "index.cjs"), join(stack.folder, "index.js"));
  stack.write("package.json", { name: "infra" });
  stack.env.BENCH_RESOURCES = `${resources}`;
  if (sharesRole) stack.env.BENCH_SHARED_ROLE = "true";
  succeeded(
    await stack.pulumi(["up", "--yes", "--skip-preview"], {
      env: { PULUMI_EXPERIMENTAL: "true", PULUMI_SKIP_CHECKPOINTS: "true" },
      seconds: 1800,
    }),
  );
  return stack;
}
