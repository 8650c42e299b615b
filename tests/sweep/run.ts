// npm run sweep -- [--batches 8] [--seed 0] [--split | --apps-outside]
import { parseArgs } from "node:util";
import { awsTier } from "../support/aws-judge/tier";
import { limiter } from "../support/process";
import { describeResult, isAsItShouldBe, outcomeOf, sweep } from "./batch";
import { generateTrials } from "./edits";

const TRIALS_PER_BATCH = 52;

function tally(results) {
  const counts = {};
  for (const outcome of results.map(outcomeOf).sort()) counts[outcome] = (counts[outcome] ?? 0) + 1;
  return counts;
}

/** Each batch has an account of its own, since moto slows down as it fills. */
async function sweepSeed(seed, isSplit, hasAppsOutside) {
  const tier = await awsTier();
  try {
    const [results] = await sweep(tier, generateTrials(seed, TRIALS_PER_BATCH, isSplit, hasAppsOutside));
    console.log(
      [
        `seed ${seed}: ${JSON.stringify(tally(results))}`,
        ...results.filter((each) => !isAsItShouldBe(each)).map(describeResult),
      ].join("\n  "),
    );
    return results;
  } catch (error) {
    console.log(`seed ${seed} did not finish: ${error.message.slice(-4000)}`);
    process.exitCode = 1;
    return [];
  } finally {
    await tier.stop();
  }
}

async function main() {
  const { values } = parseArgs({
    options: {
      batches: { type: "string", default: "8" },
      seed: { type: "string", default: "0" },
      split: { type: "boolean" },
      "apps-outside": { type: "boolean" },
    },
  });
  const inTurn = limiter(3);
  const seeds = Array.from({ length: Number(values.batches) }, (_, index) => Number(values.seed) + index);
  const results = (
    await Promise.all(
      seeds.map((seed) => inTurn(() => sweepSeed(seed, values.split, values["apps-outside"]))),
    )
  ).flat();
  console.log(`${results.length} trials`);
  console.table({ "harmful, silent": 0, ...tally(results) });
  if (results.some((result) => outcomeOf(result) === "harmful, silent")) process.exitCode = 1;
}

void main();
