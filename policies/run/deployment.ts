import * as v from "valibot";
import { identifiersIn } from "../formats/identifiers";
import { isRecord } from "../formats/parsed";
import { Decoder, lacksSecret } from "../model/decode";
import type { Problem } from "../model/explanation";
import { block, texts } from "../model/field";
import type { DeployedResource } from "../model/resource";
import { type ResourceTypes, RootStack } from "../model/resource-type";
import { parseUrn, referencedUrn } from "../model/urn";
import { contains, SEALED, textsOf } from "../model/value";

const mark = v.optional(v.boolean(), false);
const names = v.nullish(v.array(v.string()), []);

const entrySchema = v.object({
  urn: v.string(),
  type: v.string(),
  id: v.optional(v.string(), ""),
  parent: v.optional(v.string()),
  provider: v.optional(v.string()),
  inputs: v.optional(v.unknown()),
  outputs: v.optional(v.unknown()),
  dependencies: names,
  propertyDependencies: v.nullish(v.record(v.string(), names), {}),
  replaceOnChanges: names,
  ignoreChanges: names,
  deletedWith: v.optional(v.string()),
  replaceWith: names,
  snippetID: v.optional(v.string()),
  modified: v.fallback(v.optional(v.string()), undefined),
  external: mark,
  protect: mark,
  delete: mark,
  pendingReplacement: mark,
  retainOnDelete: mark,
  taint: mark,
});

const DEFAULTS = { __defaults: texts() };

const operationSchema = v.object({ type: v.string(), resource: v.object({ urn: v.string() }) });

const deploymentSchema = v.nullish(
  v.object({
    resources: v.nullish(v.array(entrySchema), []),
    pending_operations: v.nullish(v.array(operationSchema), []),
  }),
);

/** A self-managed backend keeps the same deployment under `checkpoint.latest`. After an import, older CLIs write `Latest`. */
const exportSchema = v.pipe(
  v.object({
    version: v.number(),
    deployment: deploymentSchema,
    checkpoint: v.optional(v.object({ latest: deploymentSchema, Latest: deploymentSchema })),
  }),
  v.transform(({ version, deployment, checkpoint }) => ({
    version,
    deployment: checkpoint
      ? (checkpoint.latest ?? checkpoint.Latest ?? { resources: [], pending_operations: [] })
      : deployment,
  })),
);

const KNOWN_VERSIONS = [1, 2, 3, 4];

/** Another version may keep its resources elsewhere, and would then pass for an empty stack. */
export const versionProblem = (version: number): Problem | undefined =>
  KNOWN_VERSIONS.includes(version)
    ? undefined
    : {
        cause: `the export is of version ${version}, and eks-guard reads versions 1 to ${KNOWN_VERSIONS.length}.`,
        fix: "upgrade eks-guard.",
      };

export type ExportedResource = v.InferOutput<typeof entrySchema>;

/** The output of `pulumi stack export`, or undefined if it is something else. Both parsers quote their input in errors. */
export function parseExport(json: string): v.InferOutput<typeof exportSchema> | undefined {
  try {
    return v.parse(exportSchema, JSON.parse(json), { abortEarly: true });
  } catch {
    return undefined;
  }
}

export function parseDeployment(
  json: string,
  types: ResourceTypes,
): DeployedResource[] | Problem | undefined {
  const parsed = parseExport(json);
  if (!parsed) return undefined;
  const { resources = [], pending_operations: pending = [] } = parsed.deployment ?? {};
  const interrupted = new Set(
    pending.filter(({ type }) => type === "deleting").map(({ resource }) => resource.urn),
  );
  try {
    return (
      versionProblem(parsed.version) ??
      resources.map((entry) => toDeployed(entry, types, interrupted.has(entry.urn)))
    );
  } catch {
    // A decrypted secret is JSON too, and the error would quote it.
    return undefined;
  }
}

/** A resource as one of the engine's events shows it. */
export const fromEvent = (state: object, types: ResourceTypes): DeployedResource =>
  toDeployed(v.parse(entrySchema, state), types);

export function toDeployed(
  entry: ExportedResource,
  types: ResourceTypes,
  mayBeGone = false,
): DeployedResource {
  const { urn, type, id, parent, dependencies, deletedWith, replaceWith, replaceOnChanges } = entry;
  const { external, protect, pendingReplacement, retainOnDelete } = entry;
  const kind = types.ofDeployed(type, id);
  const decoder = new Decoder();
  // A resource read with .get() has its settings in its outputs alone.
  const given = external ? entry.outputs : entry.inputs;
  const isWatched = types.isWatched?.(entry) === true;
  const inputs = decoder.inputs(given, kind, type, isWatched ? ["*"] : replaceOnChanges);
  const misshapen = [...decoder.misshapen];
  const outputs = decoder.props(entry.outputs, kind.outputs, kind.tokens?.[type]);
  return {
    side: "deployed",
    urn,
    type,
    id,
    kind,
    parent,
    inputs,
    outputs,
    misshapen,
    dependencies,
    deletedWith,
    mayBeGone,
    external,
    protect,
    pendingReplacement,
    retainOnDelete,
    replaceWith,
    replaceOnChanges,
    identifiers: id && !external ? identifiersIn(entry) : [],
    isFromSnippet: Boolean(entry.snippetID),
    name: parseUrn(urn)?.name ?? urn,
    provider: entry.provider && referencedUrn(entry.provider),
    sources: entry.propertyDependencies,
    holdsSecret: decoder.holdsSecret,
    defaulted: textsOf(new Decoder().props(entry.inputs, DEFAULTS).__defaults),
    ignoreChanges: entry.ignoreChanges,
    pendingDelete: entry.delete,
    tainted: entry.taint,
    modified: entry.modified,
    raw: kind.keepsRaw || isWatched ? { inputs: given, outputs: entry.outputs } : undefined,
    outputNames: kind === RootStack && isRecord(entry.outputs) ? Object.keys(entry.outputs) : undefined,
  };
}

/** Whether a value that rules compare is still ciphertext. With nothing on a cluster, that is only so for roles, networks and the like. */
export function needsSecrets(resources: readonly DeployedResource[], types: ResourceTypes): boolean {
  const sealed = resources.filter((resource) => isSealed(resource, types));
  return (
    sealed.some(({ kind }) => kind.links) ||
    (sealed.length > 0 && resources.some(({ type }) => types.isOnCluster(type))) ||
    resources.some((each) => isSealedForOwnRule(each, types))
  );
}

export const isSealedForOwnRule = (resource: DeployedResource, types: ResourceTypes): boolean =>
  resource.holdsSecret && types.isWatched?.(resource) === true && contains(resource.inputs, SEALED);

export function isSealed(
  { kind, type, inputs, outputs, holdsSecret, replaceOnChanges }: DeployedResource,
  types: ResourceTypes,
): boolean {
  if (!holdsSecret) return false;
  const anyInputMayReplace = replaceOnChanges.length > 0 && types.isOnCluster(type);
  return (
    (anyInputMayReplace ? contains(inputs, SEALED) : lacksSecret(inputs, block(kind.inputs))) ||
    lacksSecret(outputs, block(kind.outputs))
  );
}
