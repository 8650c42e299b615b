// The single keys of a ConfigMap or a Secret that a pod cannot start without.
import type { ObjectKind } from "../../model/links";
import type { Resource } from "../../model/resource";
import { at, isOpaque, keysOf, textsOf, valueAt, valuesAlong, type Value } from "../../model/value";
import { CONFIG_MAP, SECRET } from "../../providers/kubernetes/object-kinds";

export interface KeyReference {
  readonly kind: ObjectKind;
  /** As the pod names the object. */
  readonly source: Value;
  readonly key: string;
}

const FIELDS: readonly (readonly [ObjectKind, string, string])[] = [
  [CONFIG_MAP, "configMapKeyRef", "configMap"],
  [SECRET, "secretKeyRef", "secret"],
];

export function keyReferencesOf({ inputs }: Resource): KeyReference[] {
  const pods = ["spec.template.spec", "spec.jobTemplate.spec.template.spec"].flatMap((path) =>
    valuesAlong(inputs, path),
  );
  return FIELDS.flatMap(([kind, inEnv, inVolume]) =>
    [
      `containers.env.valueFrom.${inEnv}`,
      `initContainers.env.valueFrom.${inEnv}`,
      `volumes.${inVolume}`,
      `volumes.projected.sources.${inVolume}`,
    ]
      .flatMap((path) => valuesAlong(pods, path))
      .flatMap((source) =>
        textsOf([at(source, "key"), ...valuesAlong(source, "items.key")]).map((key) => ({
          kind,
          source,
          key,
        })),
      ),
  );
}

const mapsOf = ({ inputs }: Resource): Value[] =>
  ["data", "binaryData", "stringData"].map((field): Value => valueAt(inputs, [field]));

export const hasKeys = (object: Resource): boolean => mapsOf(object).some((map) => keysOf(map).length > 0);

/** Undefined if its data is not known yet, or is a secret that was not decrypted. */
export function hasKey(object: Resource, key: string): boolean | undefined {
  const maps = mapsOf(object);
  if (maps.some((map) => keysOf(map).includes(key))) return true;
  return maps.some(isOpaque) ? undefined : false;
}
