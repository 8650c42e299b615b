/** The 31 of `1.31`. */
export function minorOf(version: unknown): number | undefined {
  const minor = typeof version === "string" ? /^1\.(\d{1,3})$/.exec(version.trim())?.[1] : undefined;
  return minor === undefined ? undefined : Number(minor);
}

/** How many minors a kubelet of this one may trail its control plane. */
export const mostSkew = (kubelet: number): number => (kubelet < 25 ? 2 : 3);

export const LAST_WITH_AL2 = 32;

const FLOW_CONTROL = "FlowSchema PriorityLevelConfiguration";

/** By the minor that stops serving them: each API version, with its kinds. */
const REMOVED: Record<number, Record<string, string>> = {
  22: {
    "admissionregistration.k8s.io/v1beta1": "MutatingWebhookConfiguration ValidatingWebhookConfiguration",
    "apiextensions.k8s.io/v1beta1": "CustomResourceDefinition",
    "apiregistration.k8s.io/v1beta1": "APIService",
    "certificates.k8s.io/v1beta1": "CertificateSigningRequest",
    "coordination.k8s.io/v1beta1": "Lease",
    "extensions/v1beta1": "Ingress",
    "networking.k8s.io/v1beta1": "Ingress IngressClass",
    "rbac.authorization.k8s.io/v1beta1": "Role ClusterRole RoleBinding ClusterRoleBinding",
    "scheduling.k8s.io/v1beta1": "PriorityClass",
    "storage.k8s.io/v1beta1": "CSIDriver CSINode StorageClass VolumeAttachment",
  },
  25: {
    "autoscaling/v2beta1": "HorizontalPodAutoscaler",
    "batch/v1beta1": "CronJob",
    "discovery.k8s.io/v1beta1": "EndpointSlice",
    "events.k8s.io/v1beta1": "Event",
    "node.k8s.io/v1beta1": "RuntimeClass",
    "policy/v1beta1": "PodDisruptionBudget PodSecurityPolicy",
  },
  26: {
    "autoscaling/v2beta2": "HorizontalPodAutoscaler",
    "flowcontrol.apiserver.k8s.io/v1beta1": FLOW_CONTROL,
  },
  27: { "storage.k8s.io/v1beta1": "CSIStorageCapacity" },
  29: { "flowcontrol.apiserver.k8s.io/v1beta2": FLOW_CONTROL },
  32: { "flowcontrol.apiserver.k8s.io/v1beta3": FLOW_CONTROL },
};

const MINOR_BY_API = new Map<string, number>(
  Object.entries(REMOVED).flatMap(([minor, apis]) =>
    Object.entries(apis).flatMap(([version, kinds]) =>
      kinds.split(" ").map((kind) => [`${version}:${kind}`, Number(minor)] as const),
    ),
  ),
);

/** The minor that removes an API such as `batch/v1beta1:CronJob`. */
export const removedIn = (api: string): number => MINOR_BY_API.get(api) ?? Infinity;

const MINOR_BY_VERSION = new Map(
  Object.entries(REMOVED).flatMap(([minor, apis]) =>
    Object.keys(apis).map((version) => [version, Number(minor)] as const),
  ),
);

/** The minor that removes the last kind of an API version such as `policy/v1beta1`. */
export const versionRemovedIn = (apiVersion: string): number => MINOR_BY_VERSION.get(apiVersion) ?? Infinity;
