// The engine's own reasons to replace a resource, besides its provider's diff.
import { pathCovers, pathSegments } from "../formats/property-path";
import {
  type DeployedResource,
  type DesiredResource,
  isDefaultProvider,
  isIgnored,
  isProviderResource,
  spelt,
} from "../model/resource";
import { contains, UNKNOWN, valueAt } from "../model/value";
import { isCliBefore } from "../run/run";
import { changedInputs } from "./inputs";
import type { Plan } from "./plan";
import type { ProviderModel } from "./provider-model";
import type { Cause, Replace } from "./step";

/** The replacement of a deployed resource, if the engine comes to it before the resource in question. */
export type Upstream = (source: DeployedResource) => Replace | undefined;

export const FIRST_TO_COMPARE_PROVIDERS = "3.151.0";
const FIRST_TO_FOLLOW_DELETED_WITH = "3.260.0";

export function followedCause(
  plan: Plan,
  prior: DeployedResource,
  upstream: Upstream,
): (Cause & { kind: "follows" }) | undefined {
  const isReplaced = (source: DeployedResource | undefined): source is DeployedResource =>
    source !== undefined && upstream(source) !== undefined;
  const owner = plan.deployed.get(prior.deletedWith);
  if (isReplaced(owner) && !isCliBefore(plan.run, FIRST_TO_FOLLOW_DELETED_WITH))
    return { kind: "follows", option: "deletedWith", source: owner };
  const leaders = prior.replaceWith.map((urn) => plan.deployed.get(urn)).filter(isReplaced);
  const source = leaders.find((each) => upstream(each)?.deletesFirst) ?? leaders[0];
  return source && { kind: "follows", option: "replaceWith", source };
}

export function providerCause(
  plan: Plan,
  model: ProviderModel | undefined,
  prior: DeployedResource,
  desired: DesiredResource,
): Cause | undefined {
  const before = plan.deployed.get(prior.provider);
  const after = plan.program.get(desired.provider);
  if (!before || !after) return undefined;
  // The engine never replaces the resources of a provider that was renamed through an alias.
  if (before.urn !== after.urn && plan.priorOf(after) === before) return undefined;
  const change = model?.diffConfig(plan, before, after);
  const moves = before.urn !== after.urn && ![before, after].every(isDefaultProvider);
  if (moves && (!change || change.unknown) && isCliBefore(plan.run, FIRST_TO_COMPARE_PROVIDERS) !== false)
    return { kind: "provider", before, after, unknown: false, byOldCli: true };
  return change && { kind: "provider", before, after, unknown: change.unknown };
}

export function optionCause(
  plan: Plan,
  model: ProviderModel | undefined,
  prior: DeployedResource,
  desired: DesiredResource,
): Cause | undefined {
  if (prior.replaceOnChanges.length === 0) return undefined;
  // A provider with an unknown input is not asked to check anything, so what it fills in is missing until the update.
  const isUnchecked = contains(plan.providerOf(desired)?.inputs, UNKNOWN);
  const edits = changedInputs(prior, desired).filter(
    (edit) => !(isUnchecked && valueAt(desired.inputs, edit) === undefined && model?.fillsIn?.(prior, edit)),
  );
  const path = [...(model?.drift?.(plan, prior, desired) ?? []), ...edits].find((changed) =>
    prior.replaceOnChanges.some((option) => pathCovers(option, spelt(desired, changed))),
  );
  return (
    path && {
      kind: "replaceOnChanges",
      path: spelt(desired, path),
      unknown: contains(valueAt(desired.inputs, path), UNKNOWN),
    }
  );
}

/** Before it deletes a resource to replace it, the engine deletes each one that an unknown from it would replace. */
export function dependencyCause(
  plan: Plan,
  model: ProviderModel | undefined,
  prior: DeployedResource,
  desired: DesiredResource,
  upstream: Upstream,
): Cause | undefined {
  if (isProviderResource(desired)) return undefined;
  let byOption: Cause | undefined;
  for (const [input, urns] of Object.entries(prior.sources)) {
    const source = urns
      .flatMap((urn) => plan.deployed.get(urn) ?? [])
      .find((each) => upstream(each)?.deletesFirst);
    if (!source) continue;
    const probe = {
      ...desired,
      inputs: { ...prior.inputs, [input]: UNKNOWN },
      ignoreChanges: prior.ignoreChanges,
    };
    if (typeof model?.diff(plan, prior, probe) === "object")
      return { kind: "dependency", path: [input], source, byOption: false };
    if (optionMeetsUnknown(prior, input))
      byOption ??= { kind: "dependency", path: [input], source, byOption: true };
  }
  return byOption;
}

/** An unknown input counts as a change to all that is in it. */
function optionMeetsUnknown(prior: DeployedResource, input: string): boolean {
  const [name] = spelt(prior, [input]);
  return (
    !isIgnored(prior, [input]) &&
    prior.replaceOnChanges.map(pathSegments).some(([first]) => first === "*" || first === name)
  );
}
