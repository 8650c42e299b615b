import { block, type Fields, type Fits, free, leftSealed, list, text } from "../../model/field";
import type { Resource } from "../../model/resource";
import {
  type Declaration,
  type Instance,
  resourceType,
  type ResourceType,
  type ValuesOf,
} from "../../model/resource-type";
import { textAt } from "../../model/value";

/** An object's id holds its name and namespace, so these are not worth decrypting. */
export const METADATA = {
  name: leftSealed(text()),
  namespace: leftSealed(text()),
  annotations: leftSealed(free()),
};

const INPUTS = { metadata: leftSealed(block(METADATA)) };

/** What shows, in a preview, whether the API server's dry run made a new object. */
export const LIVE_METADATA = block({
  name: text(),
  uid: text(),
  resourceVersion: text(),
  managedFields: list(block({ manager: text(), fieldsV1: free() })),
});
const OUTPUTS = { metadata: leftSealed(LIVE_METADATA), __fieldManager: text() };

/** Any field of a spec may hold an ARN, and any field of a pod's template restarts the pods. */
export const wholeSpec = (): string[] => ["spec"];

/** Any resource of the Kubernetes provider but a manifest. */
export const KubernetesObject = resourceType({
  noun: "object",
  keptWhole: wholeSpec,
  inputs: INPUTS,
  outputs: OUTPUTS,
});
export type KubernetesObject = Instance<typeof KubernetesObject>;

/** Declares a kind, checked against the SDK's arguments and its resource class. Its token is a `groupAndKind`. */
export const kubernetesType =
  <Args, Class = unknown>() =>
  <Inputs extends Fields, Outputs extends Fields = Record<never, never>>(
    token: string,
    declaration: Pick<Declaration, "keepsAll" | "keptWhole" | "keepsRaw" | "isQuoted" | "links"> & {
      /** Other kinds with the same fields. */
      readonly alsoFor?: readonly string[];
      readonly inputs: Inputs & Fits<Inputs, Args>;
      readonly outputs?: Outputs & Fits<Outputs, Class>;
    },
  ): ResourceType<ValuesOf<typeof INPUTS & Inputs, typeof OUTPUTS & Outputs>> =>
    resourceType<typeof INPUTS & Inputs, typeof OUTPUTS & Outputs>({
      ...declaration,
      noun: token.slice(token.indexOf(":") + 1),
      tokens: Object.fromEntries([token, ...(declaration.alsoFor ?? [])].map((each) => [each, {}])),
      within: KubernetesObject,
      inputs: { ...INPUTS, ...declaration.inputs },
      outputs: { ...OUTPUTS, ...(declaration.outputs as Outputs) },
    });

/** Such as `apps:Deployment`. The API version is no part of an object's identity. */
export const groupAndKind = (token: string): string =>
  token.replace(/^kubernetes:(?:([^/:]*)\/)?[^:]*/, (_, group?: string) => group ?? "core");

/** Such as `Deployment`. */
export const kindOf = ({ type }: Resource): string => type.slice(type.lastIndexOf(":") + 1);

export const isPatch = ({ type }: Resource): boolean => type.endsWith("Patch");

/** An id is `<namespace>/<name>`, or the name alone for an object that has no namespace. */
export function identityOf(id: string): { readonly namespace?: string; readonly name: string } {
  const slash = id.indexOf("/");
  return slash < 0 ? { name: id } : { namespace: id.slice(0, slash), name: id.slice(slash + 1) };
}

/** Whether the provider deletes this object and leaves what it owns, such as its pods. */
export const orphansOnDelete = ({ inputs }: KubernetesObject): boolean =>
  textAt(inputs, "metadata", "annotations", "pulumi.com/deletionPropagationPolicy")?.toLowerCase() ===
  "orphan";

/** An operator's own kind, which the pack does not declare. */
export const isCustomResource = ({ kind, type }: Resource): boolean =>
  kind === KubernetesObject && /^kubernetes:[^/]*\.[^/]*(?<!\.k8s\.io)\//.test(type);
