import type { Fields, Replaces } from "../model/field";
import { type DeployedResource, type DesiredResource, isIgnored, spelt } from "../model/resource";
import type { ResourceType } from "../model/resource-type";
import {
  contains,
  differences,
  differs,
  type Path,
  SEALED,
  UNKNOWN,
  type Value,
  valueAt,
} from "../model/value";
import type { Plan } from "./plan";
import type { InputCause } from "./step";

export const changedInputs = (prior: DeployedResource, desired: DesiredResource): Path[] =>
  differences(prior.inputs, desired.inputs).filter((path) => !isIgnored(desired, path));

/** The inputs that may replace a resource, each with the test of whether a change does. */
export type Table = readonly (readonly [Path, Replaces])[];

const rowsOf = (fields: Fields, above: Path): Table =>
  Object.entries(fields).flatMap(([key, field]): Table => {
    const path = [...above, key];
    return [
      ...(field.replaces ? [[path, field.replaces] as const] : []),
      ...(field.shape === "block" ? rowsOf(field.fields, path) : []),
    ];
  });

const tables = new Map<ResourceType, Table>();

export function tableOf(type: ResourceType): Table {
  if (!tables.has(type)) tables.set(type, rowsOf(type.inputs, []));
  return tables.get(type) ?? [];
}

/** The first row that replaces the resource, or `hidden` if none does and a sealed value keeps one from telling. */
export function replacingInput(
  plan: Plan,
  prior: DeployedResource,
  desired: DesiredResource,
  table: Table,
): InputCause | "hidden" | undefined {
  const provider = plan.providerOf(desired);
  const edited = new Map<string, boolean>();
  let isHidden = false;
  for (const [path, replaces] of table) {
    if (isIgnored(desired, path)) continue;
    const declared: Value = valueAt(prior.inputs, path);
    const after: Value = valueAt(desired.inputs, path);
    isHidden ||= contains([declared, after], SEALED);
    const [top = ""] = path;
    edited.set(top, edited.get(top) ?? differs(valueAt(prior.inputs, [top]), valueAt(desired.inputs, [top])));
    if (!edited.get(top)) continue;
    if (replaces({ declared, live: valueAt(prior.outputs, path), after, prior, desired, provider }))
      return { kind: "input", path: spelt(desired, path), unknown: contains(after, UNKNOWN) };
  }
  return isHidden ? "hidden" : undefined;
}
