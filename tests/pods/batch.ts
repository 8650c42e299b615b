// Previews many edits with the pack, applies them without it, restarts every pod, and asks the oracle what happened.
import { join } from "node:path";
import { collectionOf } from "../support/cluster/api-server";
import { readSchema } from "../support/cluster/openapi";
import { ROOT } from "../support/process";
import { isViolation, isWarned } from "../support/says";
import { TestStack } from "../support/stack";
import { withPredictions } from "../support/steps";
import { clusterTier } from "../support/tiers";
import { currentCli } from "../support/toolchain";
import { describeEdit, drawEdits, type Edit, edited, onlyApplicationCanJudge } from "./edits";
import { mirrorNodes } from "./nodes";
import { faultsIn, readCluster, restartAll, watchCluster } from "./oracle";
import { copyOf, type Subject } from "./subjects";

const SLOW = { seconds: 240, flags: ["--parallel=64"] };
const PAST_FAILURES = ["--continue-on-error", "--disable-integrity-checking"];
/** The copy that is not edited shows which gaps any restart has. */
const CONTROL = "control";
const idOf = (index) => `t${index}x`;

function verdictOf({ outcomes }, id) {
  // More than ten findings with one cause are shown as one.
  const own = outcomes.filter(({ resource, consequence, members = [] }) =>
    new RegExp(`\\b${id}\\b`).test(`${resource.urn} ${consequence} ${members.join(" ")}`),
  );
  return {
    verdict: own.some(isViolation) ? "blocked" : own.some(isWarned) ? "warned" : "silent",
    said: [...new Set(own.map(({ rule, consequence }) => `${rule}: ${consequence}`))],
  };
}

const errorOf = ({ errors }, id) =>
  errors.find(({ urn, message }) => !/context canceled/.test(message) && `${urn}`.includes(`::${id}-`))
    ?.message;

/** A volume in use is never deleted, and a replacement that waits for that hangs the whole batch. Either way it counts as lost. */
const letVolumesGo = (api) =>
  Promise.all(
    ["PersistentVolumeClaim", "PersistentVolume"].map((kind) =>
      api.watch(collectionOf({ apiVersion: "v1", kind, metadata: {} }), ({ type, object }) => {
        if (type !== "MODIFIED" || !object.metadata.deletionTimestamp) return;
        const path = `${collectionOf(object)}/${object.metadata.name}`;
        const metadata = { uid: object.metadata.uid, finalizers: null };
        api
          .call("PATCH", path, { metadata }, "application/merge-patch+json")
          .catch(() => "it is gone already");
      }),
    ),
  );

async function judge(stack, subject: Subject, edits: Edit[], packs) {
  const { api } = stack.tier;
  const ids = edits.map((_, index) => idOf(index));
  const refused = new Map();
  const programWith = (areEdited, onlyEdited = false) => {
    const objectsOf = (id, edit) =>
      copyOf(areEdited && edit && !refused.has(id) ? edited(subject.objects, edit) : subject.objects, id).map(
        (each, index) => (onlyEdited && index !== edit?.object ? null : each),
      );
    const copies = [...ids, CONTROL].map((id, index) => [id, objectsOf(id, edits[index])]);
    return { file: join(__dirname, "program.ts"), path: ["program"], args: [Object.fromEntries(copies)] };
  };
  // One edit that the provider refuses ends a preview for all. With only the edited objects, each try is quick.
  const refusesMore = (preview) => {
    const culprits = ids.filter((id) => !refused.has(id) && errorOf(preview, id));
    for (const id of culprits) refused.set(id, errorOf(preview, id));
    return culprits.length > 0;
  };
  const findRefused = async () => {
    const flags = [
      ...SLOW.flags,
      ...edits.map(({ object }, index) => `--target=**::${ids[index]}-${object}`),
    ];
    const preview = await stack.preview(programWith(true, true), { ...SLOW, flags, pack: false });
    if (refusesMore(preview)) await findRefused();
  };
  const previewWith = async (pack) => {
    const preview = await withPredictions(stack, (env) =>
      stack.preview(programWith(true), { ...SLOW, pack, env, readsCluster: true }),
    );
    if (preview.eventText.includes("policyAnalyzeStackSummaryEvent")) return preview;
    if (refusesMore(preview)) return previewWith(pack);
    throw new Error(`the preview did not finish:\n${preview.output.slice(-3000)}`);
  };

  const watch = await watchCluster(api);
  await stack.deploy(programWith(false), SLOW);
  await mirrorNodes(api, await stack.resources());
  await watch.settle();
  const first = await readCluster(api);
  const unsound = [...ids, CONTROL].flatMap((id) => faultsIn(first, first, id));
  if (unsound.length > 0)
    throw new Error(`the oracle finds faults before any edit: ${[...new Set(unsound)]}`);

  await findRefused();
  const previews = [];
  for (const pack of packs) previews.push(await previewWith(pack));
  const stops = await letVolumesGo(api);
  const update = await stack.upWithoutPreview(programWith(true), {
    ...SLOW,
    pack: false,
    flags: [...SLOW.flags, ...PAST_FAILURES],
    env: { PULUMI_SKIP_CHECKPOINTS: "true" },
  });
  await mirrorNodes(api, await stack.resources());
  const inUpdate = await watch.settle();
  await restartAll(api, await readCluster(api));
  const inRestart = await watch.settle();
  for (const stop of [watch.stop, ...stops]) stop();
  const last = await readCluster(api);
  if (faultsIn(last, first, CONTROL).length > 0) throw new Error("the copy with no edit has faults");

  const observed = (id, edit) => {
    const error = errorOf(update, id);
    const services = last
      .filter(({ kind, metadata }) => kind === "Service" && metadata.namespace === id)
      .map(({ metadata }) => metadata.name);
    const isUsual = (name) => inRestart.has(`${CONTROL}/${name.replaceAll(id, CONTROL)}`);
    const harms = [
      ...(error ? [`the update fails: ${error.replace(/\s+/g, " ").slice(0, 200)}`] : []),
      ...faultsIn(last, first, id),
      ...services
        .filter((name) => !isUsual(name) && [inUpdate, inRestart].some((gaps) => gaps.has(`${id}/${name}`)))
        .map((name) => `Service ${name} has a gap`),
    ];
    if (harms.length > 0) return { harms, harm: "harmful" };
    if (services.some((name) => inUpdate.has(`${id}/${name}`)))
      return { harms, harm: "a gap that any update has" };
    return {
      harms,
      harm: onlyApplicationCanJudge(subject, edit) ? "for the application to judge" : "harmless",
    };
  };
  return previews.map((preview) =>
    edits.map((edit, index) => ({
      trial: describeEdit(subject, edit),
      ...(refused.has(ids[index])
        ? { harms: [], said: [], outcome: "refused by the provider" }
        : withOutcome({ ...observed(ids[index], edit), ...verdictOf(preview, ids[index]) })),
    })),
  );
}

const withOutcome = (result) => ({ ...result, outcome: `${result.harm}, ${result.verdict}` });

/** For each of `packs`, the result of every edit: those that are given, and `count` drawn ones. A batch has its own cluster. */
export async function runBatch(subject: Subject, { seed, count, given = [] as Edit[], packs = [ROOT] }) {
  const tier = await clusterTier(currentCli, { withAllApis: true, withPods: true });
  const stack = await TestStack.create(tier);
  try {
    stack.account.onlyEndpoint = `https://127.0.0.1:${tier.api.port}`;
    const drawn = await drawEdits(tier.api, await readSchema(tier.api), subject, seed, count);
    return await judge(stack, subject, [...given, ...drawn], packs);
  } finally {
    stack.remove();
    await tier.stop();
  }
}

export const describeResult = ({ outcome, trial, harms, said }) =>
  [`${outcome}: ${trial}`, ...harms, ...said].join("\n    ");
