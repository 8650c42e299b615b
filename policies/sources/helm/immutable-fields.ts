// The fields that the API server lets nobody change. Pulumi replaces such an object, and Helm's upgrade fails.
import { parseQuantity } from "../../formats/quantity";
import { Decoder } from "../../model/decode";
import { free } from "../../model/field";
import type { Resource } from "../../model/resource";
import { differs, isOpaque, itemsOf, type Value, valueAt } from "../../model/value";
import { groupAndKind } from "../../providers/kubernetes/object";

/** As the API server stores it, so that spelling out a default is no change. */
type Stored = (value: Value) => Value;

const or =
  (fallback: Value): Stored =>
  (value) =>
    value ?? fallback;
const asWritten: Stored = (value) =>
  typeof value === "object" && Object.keys(value).length === 0 ? undefined : value;

const templates: Stored = (value) =>
  isOpaque(value)
    ? value
    : itemsOf(value).map((template) => [
        ...["name", "labels", "annotations"].map((key) => asWritten(valueAt(template, ["metadata", key]))),
        ...["accessModes", "resources", "storageClassName", "selector"].map((key) =>
          asWritten(valueAt(template, ["spec", key])),
        ),
      ]);

/** `in doubt`: that depends on what the cluster has filled in, or has deleted, since. */
export type Refusal = "refused" | "in doubt";
type FieldCheck = (before: Value, after: Value) => Refusal | undefined;

const fixed =
  (stored: Stored = asWritten): FieldCheck =>
  (before, after) =>
    differs(stored(before), stored(after)) ? "refused" : undefined;

/** The cluster may have filled it in. Spelling that value out passes, and so does the first value of an empty one. */
const fixedOnceSet: FieldCheck = (before, after) =>
  before === undefined && after !== undefined ? "in doubt" : fixed()(before, after);

const growsOnly: FieldCheck = (before, after) =>
  (parseQuantity(after) ?? Infinity) < (parseQuantity(before) ?? 0) ? "refused" : undefined;

const BINDING = { "roleRef.kind": fixed(), "roleRef.name": fixed() };

const FIXED: Readonly<Record<string, Readonly<Record<string, FieldCheck>>>> = {
  "apiextensions.k8s.io:CustomResourceDefinition": { "spec.scope": fixed(), "spec.names.kind": fixed() },
  "apps:Deployment": { "spec.selector": fixed() },
  "apps:DaemonSet": { "spec.selector": fixed() },
  "apps:StatefulSet": {
    "spec.selector": fixed(),
    "spec.serviceName": fixed(or("")),
    "spec.podManagementPolicy": fixed(or("OrderedReady")),
    "spec.volumeClaimTemplates": fixed(templates),
  },
  "batch:Job": {
    "spec.template": fixed(),
    "spec.completions": fixed(or(1)),
    "spec.completionMode": fixed(or("NonIndexed")),
  },
  "core:Service": {
    "spec.clusterIP": fixed((address) => (isOpaque(address) ? address : address === "None")),
    "spec.loadBalancerClass": fixedOnceSet,
  },
  "core:PersistentVolumeClaim": {
    "spec.accessModes": fixed(),
    "spec.storageClassName": fixedOnceSet,
    "spec.selector": fixed(),
    "spec.volumeMode": fixed(or("Filesystem")),
    "spec.volumeName": fixedOnceSet,
    "spec.resources.requests.storage": growsOnly,
  },
  "core:Secret": { type: fixed(or("Opaque")) },
  "gateway.networking.k8s.io:GatewayClass": { "spec.controllerName": fixed() },
  "networking.k8s.io:IngressClass": { "spec.controller": fixed() },
  "node.k8s.io:RuntimeClass": { handler: fixed() },
  "rbac.authorization.k8s.io:RoleBinding": BINDING,
  "rbac.authorization.k8s.io:ClusterRoleBinding": BINDING,
  "scheduling.k8s.io:PriorityClass": { value: fixed(), preemptionPolicy: fixed(or("PreemptLowerPriority")) },
  "storage.k8s.io:CSIDriver": { "spec.attachRequired": fixed(or(true)) },
  "storage.k8s.io:StorageClass": {
    parameters: fixed(),
    provisioner: fixed(),
    reclaimPolicy: fixed(or("Delete")),
    volumeBindingMode: fixed(or("Immediate")),
  },
};

const DATA = { data: fixed(), binaryData: fixed(), stringData: fixed() };

export interface FixedField {
  readonly path: string;
  readonly refusal: Refusal;
}

/** The fields that differ between two renderings of an object, and that the API server would not change. */
export function fixedFieldsChanged(prior: Resource, desired: Resource): FixedField[] {
  const renderingOf = ({ raw }: Resource): Value => new Decoder().props(raw, { inputs: free() }).inputs;
  const before = renderingOf(prior);
  const after = renderingOf(desired);
  const fields = {
    ...FIXED[groupAndKind(desired.type)],
    ...(valueAt(before, ["immutable"]) === true && DATA),
  };
  const isBalancer = (object: Value): boolean => valueAt(object, ["spec", "type"]) === "LoadBalancer";
  const staysBalancer = isBalancer(before) && isBalancer(after);
  // Helm makes a Job again that has finished and been deleted.
  const mayBeGone = valueAt(before, ["spec", "ttlSecondsAfterFinished"]) !== undefined;
  return Object.entries(fields)
    .filter(([path]) => path !== "spec.loadBalancerClass" || staysBalancer)
    .flatMap(([path, judge]) => {
      const refusal = judge(valueAt(before, path.split(".")), valueAt(after, path.split(".")));
      return refusal ? { path, refusal: mayBeGone ? "in doubt" : refusal } : [];
    });
}
