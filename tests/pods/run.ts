// npm run pods -- [--seed 0] [--batches 2] [--edits 50] [<manifests.yaml> ...]
import { parseArgs } from "node:util";
import { limiter } from "../support/process";
import { describeResult, runBatch } from "./batch";
import { SHOP, subjectIn, SWEEP } from "./subjects";

const AS_IT_SHOULD_BE = /^(?:harmful, blocked|(?!harmful).*, silent|refused.*)$/;

function tally(results) {
  const counts = {};
  for (const outcome of results.map((each) => each.outcome).sort())
    counts[outcome] = (counts[outcome] ?? 0) + 1;
  return counts;
}

async function report(subject, seed, count) {
  try {
    const [results] = await runBatch(subject, { seed, count });
    const odd = results.filter(({ outcome }) => !AS_IT_SHOULD_BE.test(outcome));
    console.log(
      [`${subject.name}, seed ${seed}: ${JSON.stringify(tally(results))}`, ...odd.map(describeResult)].join(
        "\n  ",
      ),
    );
    return results;
  } catch (error) {
    console.log(`${subject.name}, seed ${seed} did not finish: ${error.stack.slice(-4000)}`);
    process.exitCode = 1;
    return [];
  }
}

async function main() {
  const { values, positionals } = parseArgs({
    options: {
      seed: { type: "string", default: "0" },
      batches: { type: "string", default: "2" },
      edits: { type: "string", default: "50" },
    },
    allowPositionals: true,
  });
  const inTurn = limiter(3);
  const subjects = positionals.length > 0 ? positionals.map(subjectIn) : [SHOP, SWEEP];
  const seeds = Array.from({ length: Number(values.batches) }, (_, index) => Number(values.seed) + index);
  const batches = subjects.flatMap((subject) =>
    seeds.map((seed) => inTurn(() => report(subject, seed, Number(values.edits)))),
  );
  const results = (await Promise.all(batches)).flat();
  console.log(`${results.length} edits, ${new Set(results.map(({ trial }) => trial)).size} of them distinct`);
  console.table(tally(results));
}

void main();
