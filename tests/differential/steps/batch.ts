// Deploys many pairs as one stack, previews their change, and scores the pack's step for each against the engine's.
import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { judgeEnv } from "../../support/aws-judge/tier";
import { ROOT } from "../../support/process";
import { TestStack } from "../../support/stack";
import { engineSteps, score, withPredictions } from "../../support/steps";
import { previewOnTier } from "../../support/through-command";
import { idOf } from "./program";

const SLOW = { seconds: 900 };

const programOf = (settings) => ({
  file: join(__dirname, "program.ts"),
  path: ["program"],
  args: [settings],
});

/** The pairs that these errors name, each with the first of its messages. */
function culpritsOf({ errors }, { pairs, run }) {
  const own = errors.filter(({ message }) => !/context canceled/.test(message));
  return new Map<number, string>(
    [...pairs.keys()].flatMap((index) => {
      const error = own.find(({ urn, message }) => `${urn} ${message}`.includes(idOf(run, index)));
      return error ? [[index, error.message]] : [];
    }),
  );
}

/** One refusal ends a run for every pair, so it runs again without the culprits until it goes through. */
async function without(refused, batch, operate, isDone) {
  const result = await operate();
  if (isDone(result)) return result;
  const culprits = [...culpritsOf(result, batch)].filter(([index]) => !refused.has(index));
  if (culprits.length === 0) throw new Error(`the run did not finish:\n${result.output}`);
  for (const [index, message] of culprits) refused.set(index, message);
  return without(refused, batch, operate, isDone);
}

const dropsName = ({ before, edits }) =>
  edits.some(([key, position]) => /^\+?name$|ProfileName$/.test(key) && position === 0 && before[key] > 0);

/** No policy is shown the program's `replaceOnChanges`, nor whether a name that stays is now the provider's own default. */
function scoreOf(pair, predicted, actual) {
  const outcome = score(predicted, actual);
  if (outcome === "MISSED" && pair.replaceOnChanges?.when === "after")
    return "missed: a new replaceOnChanges";
  return outcome === "WRONG ORDER" && dropsName(pair) ? "wrong order: a name is dropped" : outcome;
}

/** For each pair and each of `packs`, its outcome before and after the preview's outputs. */
export async function judgeSteps(tier, { mode, pairs }, packs = [ROOT]) {
  const batch = { mode, pairs, run: `r${randomBytes(3).toString("hex")}` };
  const [deployEnv, changeEnv] = await Promise.all((mode.majors ?? []).map(judgeEnv));
  const undeployed = new Map();
  const refused = new Map();
  const settings = (isChanged) =>
    programOf({ ...batch, isChanged, skipped: [...undeployed.keys()], unchanged: [...refused.keys()] });
  const stack = await TestStack.create(tier);
  try {
    const deploy = () =>
      stack.upWithoutPreview(settings(false), {
        pack: false,
        env: deployEnv,
        flags: ["--continue-on-error", "--parallel=32"],
        ...SLOW,
      });
    await without(undeployed, batch, deploy, ({ exitCode }) => exitCode === 0);
    const flags = pairs.flatMap(({ fate }, index) =>
      fate === "requested" ? [`--replace=**::${idOf(batch.run, index)}`] : [],
    );
    const previews = [];
    for (const pack of packs) {
      const preview = () =>
        withPredictions(stack, (env) =>
          previewOnTier(stack, settings(true), { pack, flags, env: { ...env, ...changeEnv }, ...SLOW }),
        );
      previews.push(await without(refused, batch, preview, ({ predicted }) => predicted.end.size > 0));
    }
    return previews.map(({ steps, predicted }) => {
      const actual = [...engineSteps(steps)];
      return pairs.map((pair, index) => {
        const refusal = undeployed.get(index) ?? refused.get(index);
        if (refusal) return { pair, mode, refusal, early: "refused", end: "refused" };
        const name = `::${idOf(batch.run, index)}${pair.fate === "aliased" ? "-renamed" : ""}`;
        const [urn, step] = actual.find(([each]) => each.endsWith(name)) ?? [];
        if (!urn) throw new Error(`the engine has no step for ${JSON.stringify(pair)}`);
        // What is removed from the program is never shown early.
        const early = step.op === "delete" ? { op: "undecided", why: "pending" } : predicted.early.get(urn);
        const end = predicted.end.get(urn);
        return {
          pair,
          mode,
          step,
          predicted: { early, end },
          early: scoreOf(pair, early, step),
          end: tier.isThroughCommand ? score(end, step) : scoreOf(pair, end, step),
        };
      });
    });
  } finally {
    stack.remove();
  }
}

export const describeCase = ({ pair, mode, ...result }) =>
  `${mode.name}: ${JSON.stringify(pair)}\n  ${JSON.stringify(result)}`;
