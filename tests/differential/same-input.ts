import { readFileSync } from "node:fs";
import { join } from "node:path";
import { belongsTo, runBatch } from "./batch";
import { idOf } from "./program";

const SPY = join(__dirname, "spy-pack");
/** What differs between any two deployments of one program. */
const INCIDENTAL = new Set([
  "created",
  "modified",
  "time",
  "creationTimestamp",
  "sourcePosition",
  "stackTrace",
]);

/** Random names become their order of first appearance, so that which of them are equal still counts. */
function normalise(input, index) {
  const sorted = (key, value) => {
    if (INCIDENTAL.has(key)) return undefined;
    if (key === "plaintext") return { secret: JSON.parse(value) };
    if (key === "resourceVersion") return "stored";
    if (key === "ciphertext" || key === "managedFields")
      return key === "ciphertext"
        ? "sealed"
        : value
            .map(({ fieldsV1, manager }) => ({ fieldsV1, manager }))
            .sort((a, b) => a.manager.length - b.manager.length);
    return value && typeof value === "object" && !Array.isArray(value)
      ? Object.fromEntries(Object.entries(value).sort())
      : value;
  };
  const seen = [];
  const random =
    /(?!04da6b54)\b[0-9a-f]{8}-[0-9a-f-]{27}|pulumi-kubernetes-[0-9a-f]+|[0-9a-f]{32}|-[0-9a-f]{6,7}\b/g;
  const numbered = (name) => `#${seen.includes(name) ? seen.indexOf(name) : seen.push(name) - 1}`;
  return JSON.stringify(input, sorted).replaceAll(idOf(index), "pair").replace(random, numbered);
}

/** Runs pairs under a pack that only records, and adds to each result all that any pack can learn of that pair. */
export async function runWithInputs(tier, batch) {
  let inputs;
  const afterPreview = async (stack) => {
    const shown = JSON.parse(readFileSync(join(stack.root, "shown.json"), "utf8"));
    const state = await stack.resources("--show-secrets");
    const own = (resources, index) =>
      resources.filter(({ urn }) => belongsTo(index)(urn)).sort((a, b) => a.urn.localeCompare(b.urn));
    inputs = batch.pairs.map((_, index) =>
      normalise(
        [state, shown.resources, shown.stack].map((resources) => own(resources, index)),
        index,
      ),
    );
  };
  const results = await runBatch(tier, batch, { packs: [SPY], afterPreview });
  return results.map((result, index) => ({ ...result, input: inputs[index] }));
}
