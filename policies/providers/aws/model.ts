import type { Replaces } from "../../model/field";
import { type DeployedResource, type DesiredResource, isIgnored, type Resource } from "../../model/resource";
import { differs, type Path, UNKNOWN, valueAt } from "../../model/value";
import { replacingInput, type Table, tableOf } from "../../plan/inputs";
import type { Plan } from "../../plan/plan";
import type { Diff, Previewed, ProviderModel } from "../../plan/provider-model";
import type { Cause, InputCause } from "../../plan/step";
import { hasVersion } from "../version";
import { AwsProvider, AwsResource, isNative, traitsOf } from "./aws-type";
import { Cluster } from "./cluster";
import { nativeReplacingInputs } from "./native";
import { isSet } from "./replaces";

export const awsModel: ProviderModel = { diffConfig, diff, readPreview };

/** From aws 7 the provider stays. It writes its region into the inputs of each resource that has none of its own. */
function diffConfig(_: Plan, before: Resource, after: Resource): InputCause | undefined {
  const [old, next] = [before, after].map((provider) =>
    AwsProvider.is(provider) ? provider.inputs.region : undefined,
  );
  const moves = typeof old === "string" && typeof next === "string" && old !== next;
  return moves && hasVersion(after, "<7") ? { kind: "input", path: ["region"], unknown: false } : undefined;
}

function diff(plan: Plan, prior: DeployedResource, desired: DesiredResource): Diff {
  if (desired.kind === AwsResource) return "undeclared";
  if (isNative(desired)) {
    const found = replacingInput(plan, prior, desired, nativeTable(desired));
    return typeof found === "object" ? { ...found, deletesFirst: true } : found;
  }
  // A block that is unknown as a whole says nothing of an input in it. The preview's outputs do, and then the update.
  const isInUnknownBlock = (path: Path): boolean =>
    path.length > 1 && valueAt(desired.inputs, path.slice(0, 1)) === UNKNOWN && !isIgnored(desired, path);
  const table = tableOf(desired.kind);
  const readable = table.filter(([path]) => !isInUnknownBlock(path));
  const found = replacingInput(plan, prior, desired, readable);
  if (typeof found === "object") return { ...found, deletesFirst: deletesFirst(prior, desired) };
  return found ?? (readable.length < table.length ? "hidden" : openIfPartial(desired));
}

const openIfPartial = (desired: DesiredResource): Diff =>
  traitsOf(desired).isPartial ? "undeclared" : undefined;

const changedAsWritten: Replaces = ({ declared, after }) =>
  (isSet(declared) || isSet(after)) && differs(declared, after);

const nativeTable = ({ type }: DesiredResource): Table =>
  nativeReplacingInputs(type).map((path) => [path.split("."), changedAsWritten]);

function deletesFirst(prior: DeployedResource, desired: DesiredResource): boolean {
  const { autoNamed, deletesFirst: always = false } = traitsOf(desired);
  const name = autoNamed && valueAt(desired.inputs, [autoNamed]);
  if (!autoNamed || name === undefined) return always;
  // An ignored name is copied from state, and the provider then takes it for the program's own.
  if (isIgnored(desired, [autoNamed])) return true;
  // The engine does not show a policy which inputs the provider made up.
  const isMadeUp =
    name === valueAt(prior.inputs, [autoNamed]) && prior.defaulted.includes(autoNamed)
      ? true
      : typeof name === "string" &&
        name.startsWith(desired.name) &&
        /^-?[0-9a-f]{7}$/.test(name.slice(desired.name.length));
  return !isMadeUp;
}

/** The aws provider's preview of an update keeps the id. That of aws-native proves nothing. */
function readPreview(
  plan: Plan,
  _: DeployedResource,
  desired: DesiredResource,
  predicted?: Cause,
): Previewed {
  if (isNative(desired) || !AwsResource.is(desired)) return "unclear";
  const { id } = desired.outputs;
  const hasNewAddress =
    Cluster.is(desired) && desired.outputs.arn === UNKNOWN && desired.outputs.endpoint === UNKNOWN;
  // Older releases give a new resource an empty id.
  if (id !== UNKNOWN && id !== "" && !hasNewAddress) return id === undefined ? "unclear" : "kept";
  // A refresh that finds it gone looks the same as an option that replaces it. Doubt must not lift a block on a cluster.
  return plan.run.flags.refresh && !predicted && desired.kind !== Cluster ? "refresh" : "replaced";
}
