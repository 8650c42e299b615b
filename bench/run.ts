// npm run bench -- [<resources>x<rounds> ...]
import { cpSync, mkdtempSync, rmSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { succeeded } from "../tests/support/process";
import { TestStack } from "../tests/support/stack";
import { standInTier } from "../tests/support/tiers";
import { currentCli, languageHostFolder } from "../tests/support/toolchain";
import { installedMegabytes, installPacks, type Pack } from "./packs";
import { type Sample, timePreview } from "./timed-preview";

const DEFAULT_RUNS = ["100x21", "1000x11", "5000x7"];

function quantile(values: readonly number[], share: number): number {
  const sorted = [...values].sort((a, b) => a - b);
  const position = share * (sorted.length - 1);
  const [low, high] = [sorted[Math.floor(position)], sorted[Math.ceil(position)]];
  return low + (high - low) * (position % 1);
}

function summary(values: readonly number[], digits: number): string {
  const [first, median, third] = [0.25, 0.5, 0.75].map((share) => quantile(values, share).toFixed(digits));
  return `${median} (${first}-${third})`;
}

async function deploy(resources: number): Promise<TestStack> {
  const stack = await TestStack.create({
    ...(await standInTier(currentCli)),
    pluginFolders: [await languageHostFolder()],
  });
  stack.write("Pulumi.yaml", "name: infra\nruntime:\n  name: nodejs\n  options:\n    typescript: false\n");
  cpSync(join(__dirname, "program", "index.cjs"), join(stack.folder, "index.js"));
  stack.write("package.json", { name: "infra" });
  Object.assign(stack.env, { BENCH_RESOURCES: `${resources}`, GOGC: undefined });
  succeeded(
    await stack.pulumi(["up", "--yes", "--skip-preview"], {
      env: { PULUMI_EXPERIMENTAL: "true", PULUMI_SKIP_CHECKPOINTS: "true" },
      seconds: 1800,
    }),
  );
  return stack;
}

async function measure(packs: readonly Pack[], resources: number, rounds: number): Promise<void> {
  const stack = await deploy(resources);
  const { stdout: exported } = await stack.must("stack", "export");
  const samples = packs.map((): Sample[] => []);
  for (let round = 0; round < rounds; round++) {
    // Each round starts with the next pack, so that none always runs after the same one.
    for (const turn of packs.keys()) {
      const index = (turn + round) % packs.length;
      samples[index].push(await timePreview(stack, packs[index]));
    }
  }
  stack.remove();
  const floor = samples[packs.findIndex(({ name }) => name === "empty")];
  const row = (own: readonly Sample[]): object => ({
    seconds: summary(
      own.map(({ seconds }) => seconds),
      2,
    ),
    "ratio to empty": summary(
      own.map(({ seconds }, round) => seconds / floor[round].seconds),
      3,
    ),
    "peak MB": Math.round(
      quantile(
        own.map(({ peakMegabytes }) => peakMegabytes),
        0.5,
      ),
    ),
  });
  console.log(
    `\n${JSON.parse(exported).deployment.resources.length} resources, ${(exported.length / 1e6).toFixed(1)} MB export, ${rounds} rounds: median (quartiles)`,
  );
  console.table(Object.fromEntries(packs.map(({ name }, index) => [name, row(samples[index])])));
}

async function main(): Promise<void> {
  const root = mkdtempSync(join(tmpdir(), "eks-guard-bench-"));
  try {
    const packs = await installPacks(root);
    console.log(`${cpus().length} x ${cpus()[0].model}, Node ${process.version}`);
    for (const { name, folder } of packs)
      if (folder) console.log(`${name}: ${(await installedMegabytes(folder)).toFixed(1)} MB installed`);
    for (const run of process.argv.length > 2 ? process.argv.slice(2) : DEFAULT_RUNS) {
      const [resources, rounds] = run.split("x").map(Number);
      await measure(packs, resources, rounds);
    }
  } finally {
    rmSync(root, { recursive: true });
  }
}

void main();
