// npm run differential:steps -- [--batches 10] [--seed 0] [--command]
import { parseArgs } from "node:util";
import { awsTier } from "../../support/aws-judge/tier";
import { limiter } from "../../support/process";
import { isDefect } from "../../support/steps";
import { describeCase, judgeSteps } from "./batch";
import { generateBatch } from "./pairs";

const PAIRS_PER_BATCH = 100;

function tally(cases) {
  const counts = {};
  for (const each of cases)
    for (const when of ["early", "end"]) (counts[each[when]] ??= { early: 0, end: 0 })[when]++;
  return Object.fromEntries(Object.entries(counts).sort());
}

async function main() {
  const { values } = parseArgs({
    options: {
      batches: { type: "string", default: "11" },
      seed: { type: "string", default: "0" },
      command: { type: "boolean" },
    },
  });
  const tier = { ...(await awsTier()), isThroughCommand: values.command };
  const inTurn = limiter(2);
  const judgeSeed = async (seed) => {
    const [cases] = await judgeSteps(tier, generateBatch(seed, PAIRS_PER_BATCH)).catch((error) => {
      console.log(`seed ${seed} did not finish: ${error.message.slice(-2000)}`);
      process.exitCode = 1;
      return [[]];
    });
    console.log(`seed ${seed}: ${JSON.stringify(tally(cases))}`);
    for (const each of cases.filter(
      ({ early, end, refusal }) => refusal || isDefect(early) || isDefect(end) || end.startsWith("missed"),
    ))
      console.log(describeCase(each));
    return cases;
  };
  try {
    const seeds = Array.from({ length: Number(values.batches) }, (_, index) => Number(values.seed) + index);
    const cases = (await Promise.all(seeds.map((seed) => inTurn(() => judgeSeed(seed))))).flat();
    console.log(`${cases.length} pairs. "early" is before the preview's outputs, and "end" is with them.`);
    console.table({ MISSED: { early: 0, end: 0 }, INVENTED: { early: 0, end: 0 }, ...tally(cases) });
    if (cases.some(({ early, end }) => isDefect(early) || isDefect(end))) process.exitCode = 1;
  } finally {
    await tier.stop();
  }
}

void main();
