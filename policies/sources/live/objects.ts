// A live object as a resource, with who deploys it.
import * as v from "valibot";
import type { DeployedResource, Observed, Resource } from "../../model/resource";
import { SEALED, textOf, type Value, valueAt } from "../../model/value";
import type { Plan } from "../../plan/plan";
import type { ApiResource } from "../../run/cluster-reader";
import { fromEvent } from "../../run/deployment";
import { holdsData, NODES, PODS } from "./kinds";

const textsSchema = v.nullish(v.record(v.string(), v.string()), {});

const objectSchema = v.looseObject({
  metadata: v.object({
    name: v.string(),
    namespace: v.optional(v.string()),
    labels: textsSchema,
    annotations: textsSchema,
    deletionTimestamp: v.nullish(v.string()),
    ownerReferences: v.nullish(
      v.array(v.object({ apiVersion: v.string(), kind: v.string(), name: v.string() })),
      [],
    ),
    managedFields: v.nullish(v.array(v.object({ manager: v.optional(v.string()) })), []),
  }),
});

export type LiveObject = v.InferOutput<typeof objectSchema>;

/** Undefined if it is on its way out, or is no object. */
export function readObject(raw: unknown): LiveObject | undefined {
  const read = v.safeParse(objectSchema, raw);
  return read.success && !read.output.metadata.deletionTimestamp ? read.output : undefined;
}

/** Every chart sets the label `app.kubernetes.io/instance`, so only Argo CD's own writes make that its application. */
export function deployerOf({
  metadata: { labels, annotations, managedFields, ownerReferences },
}: LiveObject): string | undefined {
  const isWrittenByArgo = managedFields.some(({ manager }) => manager?.startsWith("argocd-"));
  const [owner] = ownerReferences;
  const [kind, name] =
    Object.entries({
      "Argo CD application":
        annotations["argocd.argoproj.io/tracking-id"]?.split(":")[0] ??
        labels["argocd.argoproj.io/instance"] ??
        (isWrittenByArgo ? labels["app.kubernetes.io/instance"] : undefined),
      "Flux kustomization": labels["kustomize.toolkit.fluxcd.io/name"],
      "Flux HelmRelease": labels["helm.toolkit.fluxcd.io/name"],
      "Helm release": annotations["meta.helm.sh/release-name"],
      [owner?.kind ?? "owner"]: owner?.name,
    }).find(([, each]) => each) ?? [];
  return name && `${kind ?? ""} "${name.slice(0, 253)}"`;
}

export const groupAndKindOf = ({ apiVersion, kind }: { apiVersion: string; kind: string }): string =>
  `${apiVersion.includes("/") ? apiVersion.replace(/\/.*/, "") : "core"}:${kind}`;

/** A Job's pods end by themselves. Those of the other kinds are judged by their workload's template. */
const JUDGED_BY_WORKLOAD = ["apps:StatefulSet", "apps:DaemonSet", "batch:Job", "core:Node"];
/** The API server leaves out the pods of Deployments and Rollouts, which are most of them. */
export const OTHER_PODS = "!pod-template-hash,!rollouts-pod-template-hash";

/** What the checks read of it. Undefined for a pod that needs no judging. */
function inputsOf(
  resource: ApiResource,
  { metadata, spec, status, ...rest }: LiveObject,
): object | undefined {
  const { name, namespace, labels, ownerReferences } = metadata;
  const annotations = {
    ...metadata.annotations,
    "kubectl.kubernetes.io/last-applied-configuration": undefined,
  };
  const own = { name, namespace, labels, annotations };
  if (resource.group !== "") return { ...rest, metadata: own, spec };
  if (resource.kind === NODES.kind) return { metadata: own, spec, status };
  if (resource.kind !== PODS.kind) return { metadata: own, spec, imagePullSecrets: rest.imagePullSecrets };
  const hasEnded = ["Succeeded", "Failed"].includes(textOf(valueAt(status as Value, ["phase"])) ?? "");
  const isJudged = ownerReferences.some((owner) => JUDGED_BY_WORKLOAD.includes(groupAndKindOf(owner)));
  return hasEnded || isJudged
    ? undefined
    : { metadata: { name, namespace }, spec: { template: { metadata: { labels }, spec } } };
}

function observedIn(resource: ApiResource, object: LiveObject): Observed {
  const [owner] = object.metadata.ownerReferences;
  const at = (...path: string[]): Value => valueAt(object as Value, path);
  const replicas = at("spec", "replicas");
  return {
    deployedBy: deployerOf(object),
    owner: owner && { kind: groupAndKindOf(owner), name: owner.name },
    isManagedByEks: object.metadata.managedFields.some(({ manager }) => manager === "eks"),
    hasOnlyName: holdsData(resource),
    replicas: typeof replicas === "number" ? replicas : undefined,
    volumeName: textOf(at("spec", "volumeName")),
    size: textOf(at("status", "capacity", "storage") ?? at("spec", "resources", "requests", "storage")),
  };
}

export interface Found {
  readonly resource: DeployedResource;
  /** Its `groupAndKind`, and the ids under which a stack or a chart may have the same object. */
  readonly kind: string;
  readonly ids: readonly string[];
}

/** `provider` leads to its cluster. */
export function toFound(
  plan: Plan,
  provider: Resource,
  resource: ApiResource,
  version: string,
  raw: unknown,
): Found | undefined {
  const object = readObject(raw);
  const inputs = object && inputsOf(resource, object);
  if (!object || !inputs) return undefined;
  const { name, namespace, annotations } = object.metadata;
  const id = namespace ? `${namespace}/${name}` : name;
  const kind = `${resource.group || "core"}:${resource.kind}`;
  const group = kind === "core:Pod" || kind === "core:Node" ? "running" : resource.group || "core";
  const type = `kubernetes:${group}/${version}:${resource.kind}`;
  const state = fromEvent(
    { urn: liveUrn(provider, kind, id), type, id, inputs, outputs: inputs },
    plan.providers,
  );
  const ofRelease = annotations["meta.helm.sh/release-namespace"];
  return {
    kind,
    // A rendering does not show which custom kinds have no namespace.
    ids: !namespace && ofRelease ? [id, `${ofRelease}/${name}`] : [id],
    resource: {
      ...state,
      name,
      inputs: holdsData(resource) ? { ...state.inputs, data: SEALED } : state.inputs,
      provider: provider.urn,
      external: true,
      isOnlyLive: true,
      observed: observedIn(resource, object),
    },
  };
}

export const liveUrn = ({ urn }: Resource, kind: string, id: string): string =>
  `urn:pulumi:live::${encodeURIComponent(urn)}::${kind}::${id}`;
