import type { ChartObject } from "./manifest";

/** Every EKS cluster serves these. `helm template` knows no kinds, and lacks the API server's own extension groups. */
const SERVED: Readonly<Record<string, string>> = {
  "admissionregistration.k8s.io/v1": "MutatingWebhookConfiguration ValidatingWebhookConfiguration",
  "apiextensions.k8s.io/v1": "CustomResourceDefinition",
  "apiregistration.k8s.io/v1": "APIService",
  "apps/v1": "DaemonSet Deployment ReplicaSet StatefulSet",
  "autoscaling/v2": "HorizontalPodAutoscaler",
  "batch/v1": "CronJob Job",
  "certificates.k8s.io/v1": "CertificateSigningRequest",
  "coordination.k8s.io/v1": "Lease",
  "discovery.k8s.io/v1": "EndpointSlice",
  "networking.k8s.io/v1": "Ingress IngressClass NetworkPolicy",
  "node.k8s.io/v1": "RuntimeClass",
  "policy/v1": "PodDisruptionBudget",
  "rbac.authorization.k8s.io/v1": "ClusterRole ClusterRoleBinding Role RoleBinding",
  "scheduling.k8s.io/v1": "PriorityClass",
  "storage.k8s.io/v1": "CSIDriver CSINode CSIStorageCapacity StorageClass VolumeAttachment",
};

/** For `--api-versions`: those, and the APIs of the release's deployed objects. */
export function servedApis(listed: readonly ChartObject[]): string[] {
  const builtIn = Object.entries(SERVED).flatMap(([apiVersion, kinds]) =>
    kinds.split(" ").map((kind) => ({ apiVersion, kind })),
  );
  const apis = [...builtIn, ...listed].flatMap(({ apiVersion, kind }) => [
    apiVersion,
    `${apiVersion}/${kind}`,
  ]);
  return [...new Set(apis)].filter((api) => /^[\w./-]+$/.test(api));
}
