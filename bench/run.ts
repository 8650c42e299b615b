// npm run bench -- [--shared-role] [--edit] [--patches] [--off <policy>]... [<resources>x<rounds> ...]
import { mkdtempSync, rmSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { deployLightStack } from "./light-stack";
import { installedMegabytes, installPacks, type Pack, packAndVariants } from "./packs";
import { type Sample, timePreview } from "./timed-preview";

const DEFAULT_RUNS = ["100x21", "5000x5"];
/** A preview with no pack is there for comparison, and runs in one round of this many. */
const CONTEXT_EVERY = 3;

function quantile(values: readonly number[], share: number): number {
  const sorted = [...values].sort((a, b) => a - b);
  const position = share * (sorted.length - 1);
  const low = sorted[Math.floor(position)];
  const high = sorted[Math.ceil(position)];
  return low + (high - low) * (position % 1);
}

function summary(values: readonly number[], digits: number): string {
  const [first, median, third] = [0.25, 0.5, 0.75].map((share) => quantile(values, share).toFixed(digits));
  return `${median} (${first}-${third})`;
}

interface Shape {
  /** One resource in ten is an instance profile or an attachment, and all name one role. */
  readonly "shared-role"?: boolean;
  /** One Deployment gets a new image. */
  readonly edit?: boolean;
}

async function measure(
  packs: readonly Pack[],
  resources: number,
  rounds: number,
  shape: Shape,
): Promise<void> {
  const stack = await deployLightStack(resources, shape["shared-role"]);
  if (shape.edit) stack.env.BENCH_EDIT = "true";
  const { stdout: exported } = await stack.must("stack", "export");
  const samples = packs.map(() => new Map<number, Sample>());
  for (let round = 0; round < rounds; round++) {
    // Every other round runs backwards, so that no pack always follows the same one.
    const due = packs.filter(({ isContext }) => !isContext || round % CONTEXT_EVERY === 0);
    for (const pack of round % 2 === 0 ? due : due.reverse())
      samples[packs.indexOf(pack)].set(round, await timePreview(stack, pack));
  }
  stack.remove();
  const base = packs.findIndex(({ isContext }) => !isContext);
  const floor = samples[base];
  const bare = quantile(
    [...samples[0].values()].map(({ seconds }) => seconds),
    0.5,
  );
  const row = (own: ReadonlyMap<number, Sample>): object => {
    const column = (key: keyof Sample): number[] => [...own.values()].map((sample) => sample[key]);
    return {
      runs: own.size,
      seconds: summary(column("seconds"), 2),
      [`ratio to ${packs[base].name}`]: summary(
        [...own].map(([round, { seconds }]) => seconds / floor.get(round).seconds),
        3,
      ),
      [`seconds over ${packs[0].name}`]: (quantile(column("seconds"), 0.5) - bare).toFixed(2),
      "pack's CPU s": quantile(column("cpuSeconds"), 0.5).toFixed(2),
      "peak MB": Math.round(quantile(column("peakMegabytes"), 0.5)),
    };
  };
  console.log(
    `\n${JSON.parse(exported).deployment.resources.length} resources, ${(exported.length / 1e6).toFixed(1)} MB export, ${rounds} rounds: median (quartiles)`,
  );
  console.table(Object.fromEntries(packs.map(({ name }, index) => [name, row(samples[index])])));
}

async function main(): Promise<void> {
  const root = mkdtempSync(join(tmpdir(), "eks-guard-bench-"));
  try {
    const { values, positionals } = parseArgs({
      options: {
        "shared-role": { type: "boolean" },
        edit: { type: "boolean" },
        patches: { type: "boolean" },
        off: { type: "string", multiple: true },
      },
      allowPositionals: true,
    });
    const { patches = false, off = [] } = values;
    const packs = await (patches || off.length > 0
      ? packAndVariants(root, patches, off)
      : installPacks(root));
    console.log(`${cpus().length} x ${cpus()[0].model}, Node ${process.version}`);
    for (const { name, folder } of packs)
      if (folder) console.log(`${name}: ${(await installedMegabytes(folder)).toFixed(1)} MB installed`);
    for (const run of positionals.length > 0 ? positionals : DEFAULT_RUNS) {
      const [resources, rounds] = run.split("x").map(Number);
      await measure(packs, resources, rounds, values);
    }
  } finally {
    rmSync(root, { recursive: true });
  }
}

void main();
