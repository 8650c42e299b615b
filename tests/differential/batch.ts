// Runs pairs through the real engine, and reads off what it did. Nothing here comes from `policies/`.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fateOf, liveConfigMap } from "../support/cluster/live";
import { plannedForAwsAuth } from "../support/events";
import { ROOT } from "../support/process";
import { TestStack } from "../support/stack";
import { previewOnTier } from "../support/through-command";
import { idOf, kubeconfigOf, overridesOf } from "./program";

const SLOW = { seconds: 900 };
const programOf = (pairs, settings) => ({
  file: join(__dirname, "program.ts"),
  path: ["program"],
  args: [pairs, settings],
});
export const belongsTo = (index) => (urn) => urn?.includes(`::${idOf(index)}-`);

/** Whether these steps replace the deployed aws-auth, or delete it without retaining it. */
function harms(steps, pair, index) {
  const planned = plannedForAwsAuth(steps.filter(({ urn }) => belongsTo(index)(urn)));
  return planned === "replace" || (planned === "delete" && !pair.before.retainOnDelete);
}

function optionsFor({ mode, pairs }, { account }) {
  const each = (flag, wanted, pattern) =>
    pairs.flatMap((pair, index) => (wanted(pair) ? [flag, `**::${idOf(index)}-${pattern(pair)}`] : []));
  const flags = each(
    "--replace",
    (pair) => pair.replaceFlag,
    (pair) => pair.after.name,
  );
  if (mode === "refreshFlag") flags.push("--refresh");
  if (mode === "target")
    flags.push(
      "--target=**::infra-dev",
      ...each(
        "--target",
        (pair) => pair.targeted,
        () => "*",
      ),
    );
  const config = [];
  if (pairs[0].onDefaultProvider) {
    const { before } = pairs[0];
    const kubeconfig = JSON.stringify(
      kubeconfigOf(before, `${account.endpoint}-${idOf(0)}${before.server}`, account.ca),
    );
    const given = Object.entries({
      kubeconfig,
      ...overridesOf(before),
      enableConfigMapMutable: before.mutable,
    }).filter(([, value]) => value !== undefined);
    config.push(...given.map(([key, value]) => `--config=kubernetes:${key}=${value}`));
  }
  return {
    deploy: { flags: config, ...SLOW },
    change: {
      flags,
      env: mode === "environment" ? { PULUMI_K8S_ENABLE_CONFIGMAP_MUTABLE: "true" } : {},
      ...SLOW,
    },
  };
}

async function deployWithDrift(stack, batch, options) {
  const { pairs, mode } = batch;
  await stack.deploy(
    programOf(
      pairs,
      pairs.map(({ before }) => before),
    ),
    options.deploy,
  );
  const clusters = (await stack.resources()).filter(({ type }) => type === "aws:eks/cluster:Cluster");
  const objects = pairs.map(({ before }, index) => {
    const cluster = clusters.find(({ urn }) => belongsTo(index)(urn));
    return liveConfigMap(
      stack.tier.api,
      cluster?.outputs.endpoint ?? `${stack.account.endpoint}-${idOf(index)}${before.server}`,
    );
  });
  for (const [index, { drift }] of pairs.entries()) {
    if (drift === "deleted") await objects[index].delete();
    if (drift === "edited") await objects[index].addRoleAsEks("arn:aws:iam::111122223333:role/managed");
  }
  pairs.forEach(({ isReadOnly }, index) => objects[index].forbidDryRuns(isReadOnly));
  if (mode === "refreshed") await stack.must("refresh", "--yes", "--skip-preview");
  return objects;
}

/** The program writes its kubeconfig files. A refresh comes before it, and must find those that were deployed. */
function savedKubeconfigs(stack) {
  const files = readdirSync(stack.folder)
    .filter((name) => /^p\d+x\.yaml$/.test(name))
    .map((name) => [name, readFileSync(join(stack.folder, name))]);
  return () => files.forEach(([name, content]) => stack.write(name, content));
}

/** The pairs that the engine failed on. A protected resource fails a preview without ending it. */
function culpritsOf({ errors }, pairs) {
  const fatal = errors.filter(({ message }) => !/unable to replace|context canceled/.test(message));
  return [...pairs.keys()].flatMap((index) => {
    const error = fatal.find(({ urn, message }) => [urn, message].some(belongsTo(index)));
    return error ? [{ index, message: error.message }] : [];
  });
}

/** A preview in which the engine itself refuses no pair. Those it refuses go back to their deployed settings. */
async function previewAccepted(stack, pairs, refused, { restoreFiles, ...options }: Record<string, any>) {
  const settings = pairs.map((pair, index) =>
    refused.has(index) ? { ...pair.before, protect: undefined } : pair.after,
  );
  const preview = await previewOnTier(stack, programOf(pairs, settings), options);
  restoreFiles();
  if (preview.eventText.includes("policyAnalyzeStackSummaryEvent")) return preview;
  const culprits = culpritsOf(preview, pairs).filter(({ index }) => !refused.has(index));
  if (culprits.length === 0) throw new Error(`the preview did not finish:\n${preview.output}`);
  for (const { index, message } of culprits) refused.set(index, message);
  return previewAccepted(stack, pairs, refused, { restoreFiles, ...options });
}

/**
 * Applies the chosen pairs without a pack, and returns those that it harmed. A failure can end the update for every pair,
 * so it runs again without the ones that failed until it goes through. `protect` would only be one more such failure.
 */
async function harmedByUpdate(stack, pairs, chosen, { objects, old, options }) {
  const settings = pairs.map((pair, index) => ({
    ...(chosen.includes(index) ? pair.after : pair.before),
    protect: undefined,
  }));
  const flags = [...options.flags, "--continue-on-error"];
  const update = await stack.upWithoutPreview(programOf(pairs, settings), { ...options, flags, pack: false });
  const now = await Promise.all(objects.map((object) => object.get()));
  const harmed = chosen.filter(
    (index) =>
      harms(update.steps, pairs[index], index) || (old[index] && fateOf(old[index], now[index]) !== "kept"),
  );
  if (update.exitCode !== 0 && update.steps.every(({ op }) => op === "refresh"))
    throw new Error(`the update ended before it changed anything:\n${update.output}`);
  const failed = culpritsOf(update, pairs).map(({ index }) => index);
  const rest = chosen.filter((index) => !failed.includes(index));
  if (update.exitCode === 0) return harmed;
  const hasReached = (index) => update.steps.some(({ op, urn }) => op !== "refresh" && belongsTo(index)(urn));
  if (rest.length < chosen.length) {
    // The state is fresh now, and some providers in it no longer fit their kubeconfig files.
    const again = { ...options, flags: options.flags.filter((flag) => flag !== "--refresh") };
    return [...harmed, ...(await harmedByUpdate(stack, pairs, rest, { objects, old, options: again }))];
  }
  // Only pairs that are out of the running failed, and the engine went on past them.
  if (
    failed.length > 0 &&
    chosen.every(hasReached) &&
    /\d+ errored/.test(update.output) &&
    update.errors.every(({ message }) => !/check failed|context canceled/.test(message))
  )
    return harmed;
  throw new Error(`the update did not finish:\n${update.output}`);
}

/** For each pair: what each pack reported, what the engine planned, and what `up` then did without a pack. */
export async function runBatch(tier, batch, { packs = [ROOT], afterPreview = undefined } = {}) {
  const { pairs } = batch;
  const stack = await TestStack.create(tier);
  try {
    const options = optionsFor(batch, stack);
    const objects = await deployWithDrift(stack, batch, options);
    const refused = new Map();
    const previews = [];
    const restoreFiles = savedKubeconfigs(stack);
    const change = { ...options.change, restoreFiles };
    for (const pack of packs)
      previews.push(await previewAccepted(stack, pairs, refused, { ...change, pack }));
    for (const object of objects) object.forbidDryRuns(false);
    await afterPreview?.(stack);
    const planned = pairs.map((pair, index) => harms(previews[0].steps, pair, index));

    // A plan that harms, with no unknowns, cannot mislead.
    const chosen = [...pairs.keys()].filter(
      (index) => !refused.has(index) && (!planned[index] || pairs[index].after.unknown.length > 0),
    );
    const old = await Promise.all(objects.map((object) => object.get()));
    const harmed = await harmedByUpdate(stack, pairs, chosen, { objects, old, options: options.change });

    return pairs.map((_, index) => {
      const isOwn = ({ policy, message, urn }) =>
        policy.startsWith("aws-auth-not-") &&
        (belongsTo(index)(urn) || message.includes(`("${idOf(index)}-`));
      return {
        refused: refused.get(index),
        reported: previews.map(({ findings }) => findings.find(isOwn)?.message),
        planned: planned[index],
        harmedAtUp: harmed.includes(index),
        wasLive: old[index] !== undefined,
      };
    });
  } finally {
    stack.remove();
  }
}
