import { type Deployed, type Desired, isIgnored, type Resource } from "../../model/resource";
import {
  at,
  contains,
  differences,
  differs,
  isOpaque,
  keysOf,
  type Props,
  UNKNOWN,
  type Value,
  valueAt,
} from "../../model/value";
import type { Plan } from "../../plan/plan";
import { hasVersion } from "../version";
import type { ConfigMap } from "./config";
import { managersOf, owns } from "./managers";
import { hasMutableConfigMaps, type KubernetesProvider, providerOfObject, unknownInputOf } from "./provider";

export interface DataChange {
  readonly path: readonly string[];
  readonly before: Value;
  readonly after: Value;
}

const DATA_FIELDS = ["data", "binaryData"] as const;
type DataField = (typeof DATA_FIELDS)[number];

/** What the provider compares the program with: from version 4 the live values of the keys it last declared. */
function baseline(
  plan: Plan,
  prior: Deployed<ConfigMap>,
  desired: Desired<ConfigMap>,
  field: DataField,
): Value {
  const declared: Value = prior.inputs[field];
  const live: Value = prior.outputs[field];
  if (
    hasVersion(providerOfObject(plan, desired), "<4") ||
    isOpaque(declared) ||
    keysOf(prior.outputs).length === 0
  )
    return declared;
  // A live value that is sealed hides drift, but not an edit.
  const valueOf = (key: string): Value => at(isOpaque(at(live, key)) ? declared : live, key);
  return Object.fromEntries(keysOf(declared).map((key) => [key, valueOf(key)]));
}

/** The provider drops an empty map from its inputs, but not while any of them is unknown. The map then counts as new. */
function addsEmptyMap(
  plan: Plan,
  prior: Deployed<ConfigMap>,
  desired: Desired<ConfigMap>,
  field: DataField,
): boolean {
  const provider = providerOfObject(plan, desired);
  const isDiffed = provider !== undefined && !unknownInputOf(provider);
  return (
    isDiffed &&
    !prior.inputs[field] &&
    !differs({}, desired.inputs[field]) &&
    contains(desired.inputs, UNKNOWN)
  );
}

export function dataChanges(
  plan: Plan,
  prior: Deployed<ConfigMap>,
  desired: Desired<ConfigMap>,
): DataChange[] {
  return DATA_FIELDS.flatMap((field) => {
    const before: Props = addsEmptyMap(plan, prior, desired, field)
      ? {}
      : { [field]: baseline(plan, prior, desired, field) ?? {} };
    return differences(before, { [field]: desired.inputs[field] ?? {} })
      .filter((path) => !isIgnored(desired, path))
      .map((path) => ({ path, before: valueAt(before, path), after: valueAt(desired.inputs, path) }));
  });
}

/** Since 4.18, `immutable: true` outweighs the provider's flag. An unknown may turn out true. */
export function isImmutable(
  { inputs: { immutable } }: { readonly inputs: { readonly immutable: Value } },
  provider: Resource,
): boolean {
  return hasVersion(provider, ">=4.18.0") && (immutable === true || isOpaque(immutable));
}

export function updatesDataInPlace(
  plan: Plan,
  desired: Desired<ConfigMap>,
  provider: KubernetesProvider,
): boolean {
  return hasMutableConfigMaps(plan, provider) && !isImmutable(desired, provider);
}

/** A refresh copies drift into the deployed inputs as well, so only the field's owner shows who wrote it last. */
export function hasDrifted(map: Deployed<ConfigMap>, key: string): boolean {
  const owners = managersOf(map).filter((manager) => owns(manager, ["data", key]));
  const isTakenOver = owners.length > 0 && !owners.some(({ name }) => name.startsWith("pulumi"));
  return isTakenOver || differs(at(map.inputs, "data", key), at(map.outputs, "data", key));
}
