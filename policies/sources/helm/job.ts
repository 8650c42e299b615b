// Whether Helm upgrades a release in this update, and from what to what.
import { isAbsolute } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { isRecord } from "../../formats/parsed";
import { ownValue } from "../../model/decode";
import {
  type Deployed,
  type DeployedResource,
  type Desired,
  isIgnored,
  type Resource,
} from "../../model/resource";
import { parseUrn } from "../../model/urn";
import { differs, keysOf, SEALED, UNKNOWN, type Value } from "../../model/value";
import type { Plan } from "../../plan/plan";
import type { Release } from "../../providers/kubernetes/cluster-wide";
import type { StateAccess } from "../../rule";
import { NotRendered, refuse } from "../../run/helm";
import { localPath } from "./chart-files";
import {
  type ChartSettings,
  isSameChart,
  merged,
  otherInputsOf,
  reportedBy,
  settingsOf,
  valuesForUpgrade,
} from "./settings";
import { hiddenUnknown, UNKNOWN_VALUE } from "./unknowns";

export interface Job {
  readonly release: Deployed<Release>;
  readonly old: ChartSettings;
  readonly next: ChartSettings;
  readonly directory: string;
  /** The release's last revision, whether that was deployed or failed. */
  readonly revision: number;
  /** After a failed upgrade: whether `old` is the revision before it, which is the one that Helm compares with. */
  readonly afterFailure?: "old is deployed" | "old has failed";
}

/** Undefined if the release is left as it is. A change of any input, such as its timeout, is a `helm upgrade`. */
export async function jobFor(
  plan: Plan,
  desired: Desired<Release>,
  sources: StateAccess,
): Promise<Job | undefined> {
  const release = plan.priorOf(desired);
  if (!release) return undefined;
  const directory = plan.run.project?.programDirectory ?? plan.run.directory;
  const declared = settingsOf(desired.raw?.inputs, directory);
  if (typeof declared === "symbol") throw new NotRendered(UNKNOWN_VALUE);
  // The preview of any upgrade leaves these unknown.
  const names: Value = desired.outputsFrom === "preview" ? desired.outputs.resourceNames : undefined;
  const isSealed = settingsOf(release.raw?.inputs, directory) === SEALED;
  if (isSealed && keysOf(names).length > 0) return undefined;
  const { raw } = isSealed ? await decryptedRelease(release, sources) : release;
  const given = settingsOf(raw?.inputs, directory);
  if (typeof given === "symbol") refuse("its deployed values could not be decrypted.");

  const reported = reportedBy(raw?.outputs);
  const last = {
    ...given,
    values: reported.values ?? given.values,
    version: reported.version ?? given.version,
  };
  const version = isIgnored(desired, ["version"]) ? last.version : (declared.version ?? last.version);
  const wanted = { ...declared, version };
  // A refresh puts what someone has changed with helm itself into the outputs, and the upgrade undoes that.
  const hasDrifted =
    version !== last.version || !isDeepStrictEqual(merged(last.values, wanted.values), last.values);
  const isEdited = !isSameChart(last, wanted) || !isDeepStrictEqual(given.values, wanted.values);
  const hasOtherInputs = differs(otherInputsOf(raw?.inputs), otherInputsOf(desired.raw?.inputs));
  if (!isEdited && !hasOtherInputs && !hasDrifted && !reported.hasFailed && names !== UNKNOWN)
    return undefined;

  const unknown = hiddenUnknown(plan, desired);
  if (unknown && lacksKeyOf(given.values, wanted.values)) throw new NotRendered(unknown);
  // The engine keeps a resource's old inputs when its update fails. Older ones keep those that failed.
  const hasOldInputs = reported.hasFailed && !given.reuseValues && !isDeepStrictEqual(given, last);
  const old = hasOldInputs ? given : last;
  return {
    release,
    old,
    next: { ...wanted, values: valuesForUpgrade(wanted, old.values) },
    directory,
    revision: reported.revision,
    afterFailure: reported.hasFailed ? (hasOldInputs ? "old is deployed" : "old has failed") : undefined,
  };
}

async function decryptedRelease(
  release: DeployedResource,
  { decrypted }: StateAccess,
): Promise<DeployedResource> {
  const { resources, problem } = await decrypted();
  if (problem) throw new NotRendered(problem);
  return resources?.find(({ urn, pendingDelete }) => urn === release.urn && !pendingDelete) ?? release;
}

function lacksKeyOf(old: unknown, next: unknown): boolean {
  if (typeof old !== "object" || old === null || typeof next !== "object" || next === null)
    return next === undefined;
  return Object.entries(old).some(
    ([key, value]) => lacksKeyOf(value, ownValue(next, key) ?? undefined) && value !== null,
  );
}

/** What Helm was last given for a release that is not upgraded. The program's own copy needs no decrypting. */
export function stayingSettingsOf(
  plan: Plan,
  release: Resource,
): { settings: ChartSettings; directory: string; revision: number } {
  const directory = plan.run.project?.programDirectory ?? plan.run.directory;
  const inputs = release.raw?.inputs;
  // The files of another stack's program are not here, and its outputs have their values.
  const given = settingsOf(
    release.inStack && isRecord(inputs) ? { ...inputs, valueYamlFiles: [] } : inputs,
    directory,
  );
  if (given === UNKNOWN) throw new NotRendered(UNKNOWN_VALUE);
  if (given === SEALED)
    refuse(
      "one of its values is a secret, and the pack decrypts no other stack.",
      "check that release's objects yourself.",
    );
  const isElsewhere = parseUrn(release.urn)?.project !== plan.run.env.PULUMI_NODEJS_PROJECT;
  if (release.inStack && isElsewhere && localPath(given, directory) && !isAbsolute(given.chart))
    refuse("its chart is a path in another project's folder.", "check that release's objects yourself.");
  const reported = reportedBy(plan.pairOf(release).prior?.raw?.outputs);
  const settings = {
    ...given,
    values: reported.values ?? given.values,
    version: reported.version ?? given.version,
  };
  return { settings, directory, revision: reported.revision };
}
