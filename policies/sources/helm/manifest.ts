// The objects in what `helm template` prints.
import * as v from "valibot";
import { isRecord } from "../../formats/parsed";
import { parseYaml } from "../../formats/yaml";
import { SEALED } from "../../model/value";
import type { Release } from "../../providers/kubernetes/cluster-wide";
import { listedBy } from "../../providers/kubernetes/release-contents";
import { BY_HAND, NotRendered } from "../../run/helm";

const objectSchema = v.looseObject({
  apiVersion: v.string(),
  kind: v.string(),
  metadata: v.nullish(
    v.looseObject({ name: v.nullish(v.string(), ""), namespace: v.nullish(v.string()) }),
    {},
  ),
});
export type ChartObject = v.InferOutput<typeof objectSchema>;

export function objectsIn(manifest: string): ChartObject[] {
  return manifest.split(/^---.*$/m).flatMap((text) => {
    const parsed = parseYaml(text);
    if (parsed.ok && !(isRecord(parsed.value) && parsed.value.kind)) return [];
    const object = v.safeParse(objectSchema, parsed.ok && parsed.value);
    if (object.success) return object.output;
    throw new NotRendered({
      cause: "the chart renders something that is no object, or one that is too large.",
      fix: BY_HAND,
    });
  });
}

export function annotationOf({ metadata }: ChartObject, key: string): string | undefined {
  const value = isRecord(metadata.annotations) ? metadata.annotations[key] : undefined;
  return typeof value === "string" ? value : undefined;
}

/** Helm runs a hook, and does not count it among a release's objects. */
export const isHook = (object: ChartObject): boolean => annotationOf(object, "helm.sh/hook") !== undefined;

/** The objects that a deployed release lists, with nothing but their names. */
export const objectsNamedIn = (release: Release): ChartObject[] =>
  listedBy(release).map(({ apiVersion, kind, name: id }) => {
    const [name = "", namespace] = id.split("/").reverse();
    return { apiVersion, kind, metadata: { name, namespace } };
  });

export const nameOf = ({ apiVersion, kind, metadata }: ChartObject): string =>
  [apiVersion, kind, metadata.namespace ?? "", metadata.name].join(" ");

/** Those of `objects` whose names `others` lack. Charts often give a Job a new name each time, and nothing refers to one. */
export function missingFrom(others: readonly ChartObject[], objects: readonly ChartObject[]): ChartObject[] {
  const names = new Set(others.map(nameOf));
  return objects.filter((object) => !names.has(nameOf(object)) && object.kind !== "Job");
}

export const withListsOpened = (objects: readonly ChartObject[]): ChartObject[] =>
  objects.flatMap((object) =>
    Array.isArray(object.items) && object.kind.endsWith("List")
      ? object.items.filter((item) => v.is(objectSchema, item)).map((item) => v.parse(objectSchema, item))
      : object,
  );

/** What two renderings of one input share. A value that differs, such as a random password, reads as sealed. */
export function steadyPartOf(first: readonly ChartObject[], second: readonly ChartObject[]): ChartObject[] {
  const twins = new Map(second.map((object) => [nameOf(object), object]));
  return first
    .filter((object) => twins.has(nameOf(object)))
    .map((object) => shared(object, twins.get(nameOf(object))) as ChartObject);
}

function shared(first: unknown, second: unknown): unknown {
  if (Array.isArray(first) && Array.isArray(second) && first.length === second.length)
    return first.map((item, at) => shared(item, second[at]));
  if (!isRecord(first) || !isRecord(second)) return first === second ? first : SEALED;
  return Object.fromEntries(
    Object.keys({ ...first, ...second }).map((key) => [key, shared(first[key], second[key])]),
  );
}
