// Every edit of a subject that the API's schema allows. Nothing here knows which fields matter.
import fc from "fast-check";
import { collectionOf } from "../support/cluster/api-server";
import { copyOf, type Subject } from "./subjects";

export interface Edit {
  /** The index of the object. */
  object: number;
  /** Empty for the whole object. */
  path: (string | number)[];
  verb: "remove" | "rename" | "alter" | "add";
  value?: unknown;
}

const INTEGER = { type: "integer" };
const TEXT = { type: "string" };
const NODE_GROUP = {
  properties: {
    spec: {
      properties: {
        labels: { additionalProperties: TEXT },
        taints: {
          items: {
            properties: {
              key: TEXT,
              value: TEXT,
              effect: { enum: ["NO_SCHEDULE", "NO_EXECUTE", "PREFER_NO_SCHEDULE"] },
            },
          },
        },
        scalingConfig: { properties: { desiredSize: INTEGER, maxSize: INTEGER } },
      },
    },
  },
};

function otherValues(schema, value) {
  if (schema.enum) return schema.enum.filter((each) => each !== value);
  if (schema.type === "boolean") return [true, false].filter((each) => each !== value);
  if (schema.type === "integer" || typeof value === "number")
    return [0, (value ?? 0) + 1].filter((each) => each !== value);
  return typeof value === "string" || schema.type === "string" ? [`${value ?? "other"}2`] : [];
}

function editsUnder(definitionOf, given, value, path): Omit<Edit, "object">[] {
  const schema = definitionOf(given);
  if (typeof value !== "object")
    return otherValues(schema, value).map((other) => ({
      path,
      verb: value === undefined ? "add" : "alter",
      value: other,
    }));
  const keys = Array.isArray(value) ? [...value.keys()] : Object.keys({ ...schema.properties, ...value });
  return keys.flatMap((key) => {
    const inner = [...path, key];
    if (/^(?:apiVersion|kind|status|metadata\.(?!labels|annotations).*)$/.test(inner.join("."))) return [];
    const own = schema.items ?? schema.properties?.[key] ?? schema.additionalProperties;
    const isThere = (value[key] ?? undefined) !== undefined;
    return [
      ...(isThere && inner.join() !== "metadata" ? [{ path: inner, verb: "remove" as const }] : []),
      ...(isThere && schema.additionalProperties ? [{ path: inner, verb: "rename" as const }] : []),
      ...editsUnder(definitionOf, own, value[key] ?? undefined, inner),
    ];
  });
}

export const editsOf = ({ kinds, definitionOf }, { objects }: Subject): Edit[] =>
  objects.flatMap((each, object) => {
    const { schema = NODE_GROUP } =
      kinds.find(({ apiVersion, kind }) => apiVersion === each.apiVersion && kind === each.kind) ?? {};
    return [
      { path: [], verb: "remove" as const },
      { path: ["metadata", "name"], verb: "alter" as const, value: `${each.metadata.name}2` },
      ...editsUnder(definitionOf, schema, each, []),
    ].map((edit) => ({ ...edit, object }));
  });

/** An object that is removed leaves a null in its place. */
export function edited(objects, { object, path, verb, value }: Edit) {
  const copy = structuredClone(objects);
  if (path.length === 0) return copy.with(object, null);
  const holder = path.slice(0, -1).reduce((each, key) => each[key], copy[object]);
  const key = path.at(-1);
  if (verb === "rename") holder[`${key}2`] = holder[key];
  if (verb === "alter" || verb === "add") holder[key] = value;
  else if (Array.isArray(holder)) holder.splice(key as number, 1);
  else Reflect.deleteProperty(holder, key);
  return copy;
}

/** A preview that the API server or EKS refuses by itself is no trial of the pack. */
async function isValid(api, object) {
  if (object?.kind === "NodeGroup") {
    const { scalingConfig: { desiredSize, maxSize } = {} as any, taints = [] } = object.spec ?? {};
    return maxSize >= Math.max(desiredSize, 1) && taints.every(({ key, effect }) => key && effect);
  }
  const tryOut = () => api.call("POST", `${collectionOf(object)}?dryRun=All&fieldValidation=Strict`, object);
  return !object || tryOut().then(Boolean, () => false);
}

/** Fields that a subject lacks outnumber those that it has, so only one edit in five adds one. */
export async function drawEdits(api, schema, subject: Subject, seed, count): Promise<Edit[]> {
  const all = editsOf(schema, subject);
  const [adding, others] = [true, false].map((adds) => all.filter(({ verb }) => (verb === "add") === adds));
  const arbitrary = fc.oneof(
    { weight: 1, arbitrary: fc.constantFrom(...adding) },
    { weight: 4, arbitrary: fc.constantFrom(...others) },
  );
  const drawn = [];
  for (const edit of new Set(fc.sample(arbitrary, { seed, numRuns: count * 20, unbiased: true }))) {
    const object = edited(subject.objects, edit)[edit.object];
    if (drawn.length < count && (await isValid(api, object && copyOf([object], "default")[0])))
      drawn.push(edit);
  }
  return drawn;
}

export function describeEdit({ name, objects }: Subject, { object, path, verb, value }: Edit) {
  const { kind, metadata } = objects[object];
  return `${name}: ${verb} ${kind} ${metadata.name} ${path.join(".")}${value === undefined ? "" : ` = ${`${value}`.slice(0, 60)}`}`.trim();
}

/** No application, ingress controller or autoscaler runs here, so nothing could show harm from these. */
const FOR_OTHERS =
  /^(?:Ingress|NetworkPolicy|HorizontalPodAutoscaler|(?:Cluster)?Role(?:Binding)?) |^(?:Service|Deployment|StatefulSet|DaemonSet|CronJob) (?:$|metadata\.name)|^Service spec\.ports|^(?:ConfigMap|Secret) (?:data|stringData)|ontainers\.\d+\.(?:image$|command|args|env|ports|volumeMounts|\w+Probe|securityContext|lifecycle|workingDir)/;

export const onlyApplicationCanJudge = ({ objects }: Subject, { object, path }: Edit) =>
  FOR_OTHERS.test(`${objects[object].kind} ${path.join(".")}`);
