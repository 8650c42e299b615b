// The ways in which the aws provider compares an input that replaces its resource.
import type { Replaces } from "../../model/field";
import { contains, differs, isList, isProps, SEALED, UNKNOWN, type Value } from "../../model/value";
import { hasVersion } from "../version";

export const isSet = (value: Value): boolean =>
  value !== undefined && value !== "" && !(isList(value) && value.length === 0);

/** Lists become sets, and an empty value is no value. */
function canonical(value: Value): Value {
  if (isList(value)) return [...new Set(value.map((item) => JSON.stringify(canonical(item))))].sort();
  if (!isProps(value)) return value;
  const entries = Object.entries(value).filter(([, inner]) => isSet(inner) && differs({}, inner));
  return Object.fromEntries(
    entries.sort(([a], [b]) => a.localeCompare(b)).map(([key, inner]) => [key, canonical(inner)]),
  );
}

function differsAsSet(before: Value, after: Value): boolean {
  if (contains(after, UNKNOWN)) return true;
  return !contains([before, after], SEALED) && differs(canonical(before), canonical(after));
}

/** Setting, changing or removing it. The order of a list does not count. */
export const changed: Replaces = ({ declared, after }) =>
  (isSet(declared) || isSet(after)) && differsAsSet(declared, after);

/** The same, where leaving it out means this value. */
export const changedFrom =
  (usual: Value): Replaces =>
  ({ declared, live, after }) =>
    differs(declared ?? (isSet(live) ? live : usual), after ?? usual);

/** AWS fills it in, so leaving it out is no change, and a value given for the first time is compared with AWS's choice. */
export const changedIfSet: Replaces = ({ declared, live, after }) =>
  isSet(after) && differs(declared ?? live, after);

/** The same, but it can be set for the first time in place. */
export const changedOnceSet: Replaces = (change) =>
  isSet(change.declared ?? change.live) && changedIfSet(change);

/** For a block that replaces its resource whatever is in it. */
export const becomesUnknown: Replaces = ({ after }) => after === UNKNOWN;

/** An unknown region is taken for the deployed one. */
export const movedRegion: Replaces = (change) => change.after !== UNKNOWN && changedOnceSet(change);

export const before =
  (version: string, replaces: Replaces): Replaces =>
  (change) =>
    hasVersion(change.provider, `<${version}`) && replaces(change);

export const withoutScheme = (url: Value): Value =>
  typeof url === "string" ? url.replace(/^https:\/\//, "") : url;
