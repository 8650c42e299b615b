// npm run charts -- <folder>
// The folder has one for each chart, with a folder for each of its versions and, if it needs them, a values.yaml.
import { readdirSync } from "node:fs";
import { join, resolve } from "node:path";
import compare from "semver/functions/compare";
import { TestStack } from "../support/stack";
import { clusterTier } from "../support/tiers";
import { currentCli } from "../support/toolchain";
import { warningsOf } from "../support/verdict";
import { harmsOf, readNamespace } from "./oracle";

const RULE = "helm-upgrade-safe";
const ofRule = (findings) => findings.filter(({ policy }) => policy === RULE);
const SLOW = { seconds: 600, flags: ["--continue-on-error", "--disable-integrity-checking"] };
const foldersIn = (path) =>
  readdirSync(path, { withFileTypes: true }).flatMap((each) => (each.isDirectory() ? each.name : []));
const brief = (text) =>
  text
    .replace(/ Fix: [^]*|\nFix: [^]*/, "")
    .replace(/\s+/g, " ")
    .slice(0, 400);

/** Takes every chart one step, on a cluster of its own, so that a failed step spoils no later one. */
async function judgeStep(folder, step) {
  const charts = foldersIn(folder)
    .map((name) => ({
      name,
      versions: foldersIn(join(folder, name))
        .sort(compare)
        .slice(step, step + 2),
    }))
    .filter(({ versions }) => versions.length === 2);
  const programAt = (at) => ({
    file: join(__dirname, "program.ts"),
    path: ["program"],
    args: [Object.fromEntries(charts.map(({ name, versions }) => [name, join(folder, name, versions[at])]))],
  });
  const tier = await clusterTier(currentCli, { withAllApis: true });
  const stack = await TestStack.create(tier);
  try {
    const readAll = () => Promise.all(charts.map(({ name }) => readNamespace(tier.api, name)));
    const install = await stack.upWithoutPreview(programAt(0), { ...SLOW, pack: false });
    const before = await readAll();
    const preview = await stack.preview(programAt(1), { seconds: 600 });
    const hasFault = ofRule(preview.findings).some(({ urn }) => !urn.includes(":Release::"));
    if (hasFault || !preview.eventText.includes("policyAnalyzeStackSummaryEvent"))
      throw new Error(preview.output);
    const update = await stack.upWithoutPreview(programAt(1), { ...SLOW, pack: false });
    const after = await readAll();
    return charts.map(({ name, versions }, at) => {
      const about = (all) =>
        all
          .filter(({ urn, message }) =>
            urn ? urn.endsWith(`::${name}`) : message.includes(`Release "${name}"`),
          )
          .map(({ message }) => brief(message));
      const blocks = about(ofRule(preview.findings));
      const warnings = about(ofRule(warningsOf(preview)));
      const harms = [...about(update.errors), ...harmsOf(before[at], after[at])];
      const verdict = blocks.length > 0 ? "blocked" : warnings.length > 0 ? "warned" : "silent";
      const outcome =
        about(install.errors).length > 0
          ? "did not install"
          : `${harms.length > 0 ? "harmful" : "harmless"}, ${verdict}`;
      console.log(
        [
          `${outcome}: ${name} ${versions.join(" to ")}`,
          ...about(install.errors),
          ...harms,
          ...blocks,
          ...warnings,
        ].join("\n    "),
      );
      return outcome;
    });
  } finally {
    stack.remove();
    await tier.stop();
  }
}

async function main() {
  const counts = {};
  for (const step of [0, 1, 2])
    for (const outcome of await judgeStep(resolve(process.argv[2]), step))
      counts[outcome] = (counts[outcome] ?? 0) + 1;
  console.table(counts);
}

void main();
