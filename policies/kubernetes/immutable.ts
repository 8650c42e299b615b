// The fields that the API server lets nobody change. Pulumi replaces such an object, and Helm's upgrade fails.
import type { Resource } from "../model/resource";
import { differs, isOpaque, itemsOf, type Value, valueAt } from "../model/value";
import { groupAndKind } from "../providers/kubernetes/object";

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

const SELECTOR = { "spec.selector": asWritten };
const BINDING = { "roleRef.kind": asWritten, "roleRef.name": asWritten };

const FIXED: Readonly<Record<string, Readonly<Record<string, Stored>>>> = {
  "apps:Deployment": SELECTOR,
  "apps:DaemonSet": SELECTOR,
  "apps:StatefulSet": {
    ...{ ...SELECTOR, "spec.serviceName": or(""), "spec.podManagementPolicy": or("OrderedReady") },
    "spec.volumeClaimTemplates": templates,
  },
  "batch:Job": { "spec.template": asWritten, "spec.completions": or(1) },
  "core:Service": { "spec.clusterIP": (address) => (isOpaque(address) ? address : address === "None") },
  "core:PersistentVolumeClaim": {
    "spec.accessModes": asWritten,
    "spec.storageClassName": asWritten,
    "spec.selector": asWritten,
  },
  "core:Secret": { type: or("Opaque") },
  "rbac.authorization.k8s.io:RoleBinding": BINDING,
  "rbac.authorization.k8s.io:ClusterRoleBinding": BINDING,
  "storage.k8s.io:StorageClass": {
    parameters: asWritten,
    provisioner: asWritten,
    reclaimPolicy: or("Delete"),
  },
};

const DATA = { data: asWritten, binaryData: asWritten, stringData: asWritten };

/** The first such field that differs. */
export function fixedFieldChanged(prior: Resource, desired: Resource): string | undefined {
  const fields = {
    ...FIXED[groupAndKind(desired.type)],
    ...(valueAt(prior.inputs, ["immutable"]) === true && DATA),
  };
  return Object.entries(fields).find(([path, stored]) =>
    differs(stored(valueAt(prior.inputs, path.split("."))), stored(valueAt(desired.inputs, path.split(".")))),
  )?.[0];
}
