import { UPSERTS } from "../support/kubernetes-release";
import { runBatch } from "./batch";
import { describePair } from "./pairs";
import { runWithInputs } from "./same-input";

const isInApiMode = (pair) => pair.onEksCluster && pair.after.eksMode === "API";
const isHarmed = ({ planned, harmedAtUp }) => planned || harmedAtUp;

/** How the pack at position `pack` compares with the engine, before any second look. */
export function classify(pair, result, pack = 0) {
  if (result.refused) return "refused by the engine";
  const reported = result.reported[pack] !== undefined;
  // A cluster in API mode does not read aws-auth, so nothing that happens to it is a harm.
  if (isInApiMode(pair)) return reported ? "FALSE ALARM" : "API mode, passed";
  if (isHarmed(result) && !reported) return result.wasLive ? "MISS" : "repair, passed";
  if (!isHarmed(result)) return reported ? "FALSE ALARM" : "safe, passed";
  return pair.after.unknown.length > 0 && !result.harmedAtUp
    ? "blocked, unknown resolved harmlessly"
    : "harmful, blocked";
}

/**
 * The same pair, but for the things that no policy is shown. A miss is never excused by how its unknowns turn out: the pack
 * must block whatever an unknown may replace.
 */
function twinsOf({ pair, verdict }) {
  const base = verdict === "MISS" ? pair : { ...pair, hostile: true };
  const { replaceOnChanges } = pair.before;
  const withOldOption = pair.after.replaceOnChanges !== replaceOnChanges && {
    after: { ...pair.after, replaceOnChanges },
  };
  const changes = [
    ["unknowns", verdict !== "MISS" && pair.after.unknown.length > 0 && {}],
    ["drift", pair.drift && { drift: undefined }],
    ["drift", pair.drift && { drift: pair.drift === "edited" ? "deleted" : "edited" }],
    ["replaceOnChanges", withOldOption],
    ["drift and replaceOnChanges", pair.drift && withOldOption && { ...withOldOption, drift: undefined }],
    [
      "a read-only identity",
      verdict === "MISS" &&
        (pair.after.serverSide === false || !UPSERTS) && {
          ...withOldOption,
          drift: undefined,
          isReadOnly: true,
        },
    ],
  ];
  return changes.flatMap(([hidden, change]) =>
    change ? [{ hidden, pair: { ...base, ...(change as object) } }] : [],
  );
}

/** A disagreement stands unless a twin gives a pack the very same input and ends the other way. */
async function secondLook(tier, mode, suspects) {
  const runs = suspects
    .filter(({ pair }) => !pair.onDefaultProvider && !isInApiMode(pair))
    .flatMap((suspect) =>
      [{ hidden: "", pair: suspect.pair }, ...twinsOf(suspect)].map((run) => ({ ...run, suspect })),
    );
  if (runs.length === 0) return;
  const results = await runWithInputs(tier, { mode, pairs: runs.map(({ pair }) => pair) });
  const looked = runs.map((run, index) => ({ ...run, ...results[index] }));
  for (const original of looked.filter(({ hidden }) => !hidden)) {
    const { suspect } = original;
    // What the pack was shown must be harmless by itself, or a twin in which aws-auth is already gone would excuse anything.
    const hidesNothing = ({ pair }) =>
      !pair.drift && pair.after.replaceOnChanges === pair.before.replaceOnChanges;
    const isHiddenCause = looked.some(
      (other) => other.suspect === suspect && hidesNothing(other) && !isHarmed(other),
    );
    if (suspect.verdict === "MISS" && !isHiddenCause) continue;
    const twin = looked.find(
      (other) =>
        other.suspect === suspect &&
        !other.refused &&
        other.input === original.input &&
        isHarmed(other) !== isHarmed(original),
    );
    if (twin?.hidden === "unknowns") suspect.verdict = "blocked, unknown resolved harmlessly";
    else if (twin)
      suspect.verdict = `${suspect.verdict === "MISS" ? "missed" : "blocked"}, same input either way: ${twin.hidden}`;
  }
}

/** `otherPacks` are previewed on the same stack, and their reports are left in each `result`. */
export async function judgeBatch(tier, batch, options?) {
  const results = await runBatch(tier, batch, options);
  const cases = batch.pairs.map((pair, index) => ({
    pair,
    result: results[index],
    verdict: classify(pair, results[index]),
  }));
  // The command sees the engine's plan, so nothing excuses it for a step that the preview shows.
  const isShown = ({ verdict, result }) => tier.isThroughCommand && verdict === "MISS" && result.planned;
  await secondLook(
    tier,
    batch.mode,
    cases.filter((each) => isDefect(each) && !isShown(each)),
  );
  return cases.map((each) => ({ ...each, mode: batch.mode }));
}

export const isDefect = ({ verdict }) => verdict === "MISS" || verdict === "FALSE ALARM";
export const isHarmful = ({ pair, result }) => !result.refused && !isInApiMode(pair) && isHarmed(result);
export const describeCase = ({ verdict, mode, pair, result }) =>
  `${verdict} (${mode})\n  ${describePair(pair)}\n  ${JSON.stringify(result)}`;
