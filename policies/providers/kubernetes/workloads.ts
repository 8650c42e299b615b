import type * as daemonSet from "@pulumi/kubernetes/apps/v1/daemonSet";
import type * as deployment from "@pulumi/kubernetes/apps/v1/deployment";
import type * as statefulSet from "@pulumi/kubernetes/apps/v1/statefulSet";
import type * as job from "@pulumi/kubernetes/batch/v1/job";
import type * as service from "@pulumi/kubernetes/core/v1/service";
import type * as ingress from "@pulumi/kubernetes/networking/v1/ingress";
import type * as budget from "@pulumi/kubernetes/policy/v1/podDisruptionBudget";
import { block, count, free, leftSealed, text } from "../../model/field";
import type { Instance } from "../../model/resource-type";
import { kubernetesType, METADATA } from "./object";
import { edited } from "./replaces";

const POD_LABELS = block({ metadata: block({ labels: free() }) });

export const Deployment = kubernetesType<deployment.DeploymentArgs>()("apps:Deployment", {
  inputs: { spec: block({ selector: free(edited), replicas: count(), template: POD_LABELS }) },
});

export const DaemonSet = kubernetesType<daemonSet.DaemonSetArgs>()("apps:DaemonSet", {
  inputs: { spec: block({ selector: free(edited) }) },
});

export const StatefulSet = kubernetesType<statefulSet.StatefulSetArgs>()("apps:StatefulSet", {
  keepsAll: true,
  inputs: {
    spec: block({
      selector: free(edited),
      serviceName: text(edited),
      podManagementPolicy: text(edited),
      revisionHistoryLimit: count(edited),
      volumeClaimTemplates: free(edited),
      persistentVolumeClaimRetentionPolicy: block({ whenDeleted: text() }),
      replicas: count(),
      template: POD_LABELS,
    }),
  },
});
export type StatefulSet = Instance<typeof StatefulSet>;

export const Job = kubernetesType<job.JobArgs>()("batch:Job", {
  inputs: {
    spec: leftSealed(
      block({
        completions: count(edited),
        parallelism: count(edited),
        selector: free(edited),
        template: free(edited),
      }),
    ),
  },
});

export const DisruptionBudget = kubernetesType<budget.PodDisruptionBudgetArgs>()(
  "policy:PodDisruptionBudget",
  {
    inputs: {
      spec: block({ maxUnavailable: free(), minAvailable: free(), selector: block({ matchLabels: free() }) }),
    },
  },
);
export type DisruptionBudget = Instance<typeof DisruptionBudget>;

/** Annotations pick the load balancer. */
const ANNOTATED = block({ ...METADATA, annotations: free() });

export const Service = kubernetesType<service.ServiceArgs>()("core:Service", {
  inputs: {
    metadata: ANNOTATED,
    spec: block({ clusterIP: text(edited), type: text(), loadBalancerClass: text() }),
  },
});
export type Service = Instance<typeof Service>;

export const Ingress = kubernetesType<ingress.IngressArgs>()("networking.k8s.io:Ingress", {
  inputs: { metadata: ANNOTATED, spec: block({ ingressClassName: text() }) },
});
export type Ingress = Instance<typeof Ingress>;
