import { parseYaml } from "../../formats/yaml";
import type { ObjectKind } from "../../model/links";
import { isProps, keysOf, textAt, type Value, valueAt, valuesAlong } from "../../model/value";

/** An object of this `groupAndKind`. A name may come with its namespace, as in an id. */
export const objectKind = (name: string, scope: ObjectKind["scope"] = "namespace"): ObjectKind => ({
  name,
  scope,
});

/** The name in a reference of the Gateway API or the like, if it is to this kind, which is its default. */
function namesOfKind(kind: string, reference: Value): Value[] {
  if ((valueAt(reference, ["kind"]) ?? kind) !== kind) return [];
  const namespace = textAt(reference, "namespace");
  const name = valueAt(reference, ["name"]);
  return [namespace && typeof name === "string" ? `${namespace}/${name}` : name];
}

/** A pod starts without what it marks as optional. */
const required = (value: Value): Value[] =>
  isProps(value) ? (value.optional === true ? [] : [value.name ?? value.secretName]) : [value];

export const CONFIG_MAP: ObjectKind = { ...objectKind("core:ConfigMap"), namesIn: required };
export const SECRET: ObjectKind = { ...objectKind("core:Secret"), namesIn: required };
/** The same, where a reference may name another namespace, as a Gateway's does. */
export const CERTIFICATE: ObjectKind = {
  ...SECRET,
  namesIn: (reference) => namesOfKind("Secret", reference),
};
export const CLAIM = objectKind("core:PersistentVolumeClaim");
export const SERVICE_ACCOUNT = objectKind("core:ServiceAccount");
export const INGRESS_CLASS = objectKind("networking.k8s.io:IngressClass", "cluster");
export const PRIORITY_CLASS = objectKind("scheduling.k8s.io:PriorityClass", "cluster");
export const RUNTIME_CLASS = objectKind("node.k8s.io:RuntimeClass", "cluster");
export const GATEWAY_CLASS = objectKind("gateway.networking.k8s.io:GatewayClass", "cluster");
export const GATEWAY: ObjectKind = {
  ...objectKind("gateway.networking.k8s.io:Gateway"),
  namesIn: (parent) => namesOfKind("Gateway", parent),
};
export const REFERENCE_GRANT = objectKind("gateway.networking.k8s.io:ReferenceGrant");
export const RBAC_ROLE: ObjectKind = {
  ...objectKind("rbac.authorization.k8s.io:Role"),
  namesIn: (role) => namesOfKind("Role", role),
};
export const CLUSTER_ROLE: ObjectKind = {
  ...objectKind("rbac.authorization.k8s.io:ClusterRole", "cluster"),
  namesIn: (role) => namesOfKind("ClusterRole", role),
};
/** All the nodes of a cluster, from which the scheduler picks. */
export const NODES = objectKind("nodes", "cluster");
export const STORAGE_CLASS = objectKind("storage.k8s.io:StorageClass", "cluster");
export const VOLUME = objectKind("core:PersistentVolume", "cluster");
export const CRD = objectKind("apiextensions.k8s.io:CustomResourceDefinition", "cluster");
export const NAMESPACE = objectKind("core:Namespace", "cluster");
/** Karpenter's classes and Auto Mode's are different kinds, and both often have one named `default`. */
export const NODE_CLASS: ObjectKind = {
  ...objectKind("NodeClass", "cluster"),
  namesIn(reference) {
    const name = valueAt(reference, ["name"]);
    return [typeof name === "string" ? `${textAt(reference, "kind") ?? "EC2NodeClass"} ${name}` : name];
  },
};

/** A weight of 0 gets no requests. This port name marks an action of the AWS Load Balancer Controller, and no Service. */
const takesNoRequests = (backend: Value): boolean =>
  valueAt(backend, ["weight"]) === 0 || valueAt(backend, ["port", "name"]) === "use-annotation";

/** A backend of an Ingress, an HTTPRoute or a webhook. */
export const SERVICE: ObjectKind = {
  ...objectKind("core:Service"),
  namesIn: (backend) => (takesNoRequests(backend) ? [] : namesOfKind("Service", backend)),
};

/** The Service that gives a StatefulSet's pods their DNS names. */
export const HEADLESS_SERVICE = objectKind(SERVICE.name);

/** The Services to which the annotations of an Ingress make the AWS Load Balancer Controller forward. */
export const FORWARDED_SERVICE: ObjectKind = {
  ...objectKind(SERVICE.name),
  namesIn: (annotations) =>
    keysOf(annotations)
      .filter((key) => key.startsWith("alb.ingress.kubernetes.io/actions."))
      .map((key) => parseYaml(textAt(annotations, key) ?? ""))
      .flatMap((action) =>
        action.ok ? valuesAlong(action.value as Value, "forwardConfig.targetGroups") : [],
      )
      .filter((group) => !takesNoRequests(group))
      .map((group) => valueAt(group, ["serviceName"])),
};

/** A label that pods carry. A slash would pass for the end of a namespace. */
export const LABEL: ObjectKind = {
  ...objectKind("label"),
  namesIn: (labels) =>
    keysOf(labels).map((key) => `${key}=${textAt(labels, key) ?? "?"}`.replaceAll("/", "|")),
};

/** The workload whose replicas an autoscaler sets. */
export const SCALED: ObjectKind = {
  ...objectKind("scaled"),
  namesIn: (target) => [`${textAt(target, "kind") ?? "Deployment"} ${textAt(target, "name") ?? ""}`],
};

/** The Ingresses that share one ALB. */
export const ALB_GROUP: ObjectKind = {
  ...objectKind("ALB group", "cluster"),
  within: "annotations",
  namesIn: (annotations) => [textAt(annotations, "alb.ingress.kubernetes.io/group.name")],
};
