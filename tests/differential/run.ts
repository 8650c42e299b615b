// npm run differential -- [--batches 42] [--seed 0] [--command]
import { parseArgs } from "node:util";
import { limiter } from "../support/process";
import { clusterTier } from "../support/tiers";
import { generateBatch } from "./pairs";
import { describeCase, isDefect, isHarmful, judgeBatch } from "./verdicts";

const PAIRS_PER_BATCH = 25;

function tally(cases) {
  const counts = {};
  for (const { verdict } of cases) counts[verdict] = (counts[verdict] ?? 0) + 1;
  return counts;
}

async function main() {
  const { values } = parseArgs({
    options: {
      batches: { type: "string", default: "42" },
      seed: { type: "string", default: "0" },
      command: { type: "boolean" },
    },
  });
  const tier = { ...(await clusterTier()), isThroughCommand: values.command };
  const inTurn = limiter(2);
  const judgeSeed = async (seed) => {
    const cases = await judgeBatch(tier, generateBatch(seed, PAIRS_PER_BATCH)).catch((error) => {
      console.log(`seed ${seed} did not finish: ${error.message}`);
      process.exitCode = 1;
      return [];
    });
    console.log(`seed ${seed}: ${JSON.stringify(tally(cases))}`);
    for (const each of cases.filter((one) => isDefect(one) || /refused|same input/.test(one.verdict)))
      console.log(describeCase(each));
    return cases;
  };
  try {
    const seeds = Array.from({ length: Number(values.batches) }, (_, index) => Number(values.seed) + index);
    const cases = (await Promise.all(seeds.map((seed) => inTurn(() => judgeSeed(seed))))).flat();
    console.log(
      `${cases.length} pairs, of which the engine replaces or deletes aws-auth in ${cases.filter(isHarmful).length}`,
    );
    console.table({ MISS: 0, "FALSE ALARM": 0, ...tally(cases) });
    if (cases.some(isDefect)) process.exitCode = 1;
  } finally {
    await tier.stop();
  }
}

void main();
