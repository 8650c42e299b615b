// Previews many trials with the pack, applies them without it, and asks the oracle what they did.
import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { ROOT } from "../support/process";
import { TestStack } from "../support/stack";
import { engineSteps } from "../support/steps";
import { warningsOf } from "../support/verdict";
import { describeTrial, type Trial } from "./edits";
import { readLive, without } from "./live";
import { faultsOf, missingFrom } from "./oracle";
import { idOf } from "./program";
import { CELLS } from "./cells";
import { appsIn, asObjects, isInRelease, STACKS } from "./split";

const SLOW = { seconds: 600, flags: ["--parallel=200"] };
/** Where it goes on past a failed step, the engine may write a state that it then refuses, and so fail every other. */
const PAST_FAILURES = ["--continue-on-error", "--disable-integrity-checking"];
const CONFIG = join(ROOT, "config", "full.json");
const nameOf = (urn) => urn.split("::").pop();

function verdictOf(preview, isOwn) {
  const findings = preview.findings.filter(({ urn, message }) => isOwn(`${urn} ${message}`));
  const said = [...findings, ...warningsOf(preview).filter(({ message }) => isOwn(message))];
  const blocks = findings.filter(({ level }) => level === "mandatory");
  const isForUnknown =
    blocks.length > 0 && blocks.every(({ message }) => /Cause: .* is unknown/.test(message));
  return {
    verdict: isForUnknown
      ? "blocked for an unknown"
      : blocks.length > 0
        ? "blocked"
        : said.length > 0
          ? "warned"
          : "silent",
    said: [
      ...new Set(
        said.map(
          ({ policy, message }) =>
            `${policy}: ${message.replace(/If it is deliberate[^]*|More: [^]*/, "").replaceAll("\n", " ")}`,
        ),
      ),
    ],
  };
}

/** For each of `packs`, every trial with its harms and that pack's verdict. */
export async function sweep(tier, trials: Trial[], packs = [ROOT]) {
  const run = `r${randomBytes(2).toString("hex")}`;
  const names = trials.some(({ stack }) => stack) ? STACKS : [undefined];
  const programOf = (name, applied) => ({
    file: join(__dirname, "program.ts"),
    path: ["program"],
    args: [run, trials, applied, ...(name ? [name] : [])],
  });
  const mentions = (index) => (text) => text.includes(`${idOf(run, index)}-`);
  const errorOf = ({ errors }, index) =>
    errors.find(
      ({ urn, message }) => !/context canceled/.test(message) && mentions(index)(`${urn} ${message}`),
    )?.message;
  const stack = await TestStack.create(tier);
  /** Does `work` on each stack in turn, and has the results by the stack's name. */
  const onEach = async (work) => {
    const results = new Map();
    for (const name of names) results.set(name, await stack.beside(name ?? "dev", () => work(name)));
    return results;
  };
  try {
    const outputs = {};
    await onEach(async (name) => {
      await stack.deploy(programOf(name, []), SLOW);
      for (const each of await stack.resources())
        outputs[nameOf(each.urn)] = { ...each.outputs, id: each.id };
      stack.write("deployed.json", outputs);
    });
    for (const [index, { cell, hasAppsOutside }] of trials.entries()) {
      const parts = CELLS[cell](index);
      for (const object of hasAppsOutside ? asObjects(idOf(run, index), appsIn(parts), parts) : [])
        await tier.api.create({ ...object, metadata: { ...object.metadata, namespace: "default" } });
    }
    const first = await readLive(tier);
    const unsound = [...trials.keys()].flatMap((index) => faultsOf(first, first, idOf(run, index)));
    if (unsound.length > 0) throw new Error(`the oracle finds faults before any edit: ${unsound.join("; ")}`);

    // A provider that refuses an edit ends the preview for all of them.
    const refused = new Map();
    const accepted = (name) =>
      [...trials.keys()].filter((index) => !refused.has(index) && trials[index].stack === name);
    const previewWith = async (pack, name) => {
      const preview = await stack.preview(programOf(name, accepted(name)), {
        ...SLOW,
        pack,
        config: CONFIG,
        readsCluster: true,
      });
      if (preview.eventText.includes("policyAnalyzeStackSummaryEvent")) return preview;
      const culprits = accepted(name).filter((index) => errorOf(preview, index));
      if (culprits.length === 0) throw new Error(`the preview did not finish:\n${preview.output}`);
      for (const index of culprits) refused.set(index, errorOf(preview, index));
      return previewWith(pack, name);
    };
    const previews = [];
    for (const pack of packs) previews.push(await onEach((name) => previewWith(pack, name)));

    const updates = await onEach((name) =>
      stack.upWithoutPreview(programOf(name, accepted(name)), {
        ...SLOW,
        pack: false,
        flags: [...SLOW.flags, ...PAST_FAILURES],
      }),
    );
    const [planned, taken] = [previews[0], updates].map(
      (results) => new Map([...results.values()].flatMap(({ steps }) => [...engineSteps(steps)])),
    );
    const live = await readLive(tier);
    const declared = [...(await onEach(() => stack.resources())).values()].flat();
    const remade = declared.filter(({ urn }) => taken.get(urn)?.deletesFirst);
    const midway = without(live, remade);

    const harmsOf = (index) => {
      const update = updates.get(trials[index].stack);
      const id = idOf(run, index);
      const error = errorOf(update, index);
      if (error) return [`the update fails half-way: ${error.replace(/\s+/g, " ").slice(0, 200)}`];
      if ([...planned].some(([urn, { op }]) => mentions(index)(urn) && op !== "keep" && !taken.has(urn)))
        throw new Error(
          `the update left out ${describeTrial(trials[index])}:\n${update.output.slice(-3000)}`,
        );
      const lasting = [
        ...faultsOf(live, first, id),
        ...missingFrom(
          live,
          declared.filter(({ urn }) => mentions(index)(urn)),
        ),
      ];
      return lasting.length > 0
        ? lasting
        : faultsOf(midway, first, id).map((fault) => `for a while, ${fault}`);
    };
    return previews.map((preview) =>
      trials.map((trial, index) => ({
        trial: describeTrial(trial) + (trial.stack && isInRelease(trial.cell, index) ? ", in a release" : ""),
        ...(refused.has(index)
          ? { harms: [], verdict: "refused", said: [refused.get(index)] }
          : { harms: harmsOf(index), ...verdictOf(preview.get(trial.stack), mentions(index)) }),
      })),
    );
  } finally {
    stack.remove();
  }
}

export const outcomeOf = ({ harms, verdict }) =>
  verdict === "refused"
    ? "refused by a provider"
    : `${harms.length > 0 ? "harmful" : "harmless"}, ${verdict}`;
export const isAsItShouldBe = (result) => /^(?:harmful, blocked|harmless, silent)/.test(outcomeOf(result));
export const describeResult = (result) =>
  [`${outcomeOf(result)}: ${result.trial}`, ...result.harms, ...result.said].join("\n    ");
