// Compares the steps that the pack predicted with the engine's own events.
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";

export const preloading = (...files) =>
  files.map((file) => `--require ${JSON.stringify(join(__dirname, file))}`).join(" ");

/** Runs `operate` with the variables that make the pack write down its steps, and adds them to the result. */
export async function withPredictions(stack, operate, ...preloads) {
  const file = join(stack.root, "steps.jsonl");
  rmSync(file, { force: true });
  const result = await operate({
    NODE_OPTIONS: preloading("quick-load.cjs", "record-steps.cjs", ...preloads),
    TEST_STEPS: file,
  });
  const lines = existsSync(file) ? readFileSync(file, "utf8").split("\n").filter(Boolean) : [];
  const predicted = { early: new Map(), end: new Map() };
  const outcomes = [];
  for (const { outcome, when, urn, ...step } of lines.map((line) => JSON.parse(line)))
    if (outcome) outcomes.push(outcome);
    else predicted[when].set(urn, step);
  return { outcomes, ...result, predicted };
}

/** What the engine does to each resource: `create`, `keep`, `replace` or `delete`, and which half comes first. */
export function engineSteps(events) {
  const steps = new Map();
  const urnsWith = (wanted) => new Set(events.filter(({ op }) => op === wanted).map(({ urn }) => urn));
  const [created, deleted, dropped] = ["create-replacement", "delete-replaced", "remove-pending-replace"].map(
    urnsWith,
  );
  // A dependent is deleted under its old URN, before the program shows whether it stays, leaves or has an alias.
  const aliased = new Set();
  for (const { urn, op, old } of events) {
    const known = steps.get(urn);
    const thing = `${old?.type} ${old?.id}`;
    if (op === "create" || (op === "delete" && !old.delete)) steps.set(urn, { op });
    else if (op === "same" || op === "update") steps.set(urn, { op: "keep" });
    else if (op === "delete-replaced" && !known && !old.delete) {
      if (created.has(urn)) steps.set(urn, { op: "replace", deletesFirst: true });
      else if (dropped.has(urn)) steps.set(urn, { op: "delete" });
      else aliased.add(thing);
    } else if (op === "create-replacement" && known?.op !== "replace")
      steps.set(urn, { op: "replace", deletesFirst: aliased.has(thing) && !deleted.has(urn) });
  }
  return steps;
}

const isLoss = ({ op }) => op === "replace" || op === "delete";

/** How a prediction compares with the engine's step. Words in capitals are defects. */
export function score(predicted, actual) {
  if (!predicted) return "NO PREDICTION";
  if (predicted.op === "undecided")
    return `open (${predicted.why}): engine ${isLoss(actual) ? "replaces" : "keeps"}`;
  // The engine calls the second half of an unfinished replacement a replacement.
  if (predicted.op === "create" && predicted.repairs && actual.op === "replace") return "right: create";
  if (predicted.op === "replace" && (!predicted.certain || predicted.provisional))
    return `may replace: engine ${isLoss(actual) ? "replaces" : "keeps"}`;
  // Outputs do not show which half comes first.
  if (predicted.op === actual.op)
    return predicted.deletesFirst === actual.deletesFirst || predicted.cause === "outputs"
      ? `right: ${actual.op}`
      : "WRONG ORDER";
  if (isLoss(actual)) return "MISSED";
  return isLoss(predicted) ? "INVENTED" : "WRONG";
}

export const isDefect = (outcome) => /^[A-Z]/.test(outcome);

/** The resources for which the step at the preview's end is not the engine's, as `<name>: <outcome>`. */
export function disagreements({ steps, predicted }) {
  return [...engineSteps(steps)].flatMap(([urn, actual]) => {
    // The engine reports a create that --target leaves out as no change.
    const isLeftOut = actual.op === "keep" && !steps.some((step) => step.urn === urn && step.old?.id);
    const outcome = score(predicted.end.get(urn) ?? (isLeftOut ? { op: "keep" } : undefined), actual);
    // The stand-in for the aws plugin always creates first.
    const isStandInsOrder = outcome === "WRONG ORDER" && /(?:::|\$)aws[:-]/.test(urn);
    return isDefect(outcome) && !isStandInsOrder ? [`${urn.split("::").pop()}: ${outcome}`] : [];
  });
}
