import type * as daemonSet from "@pulumi/kubernetes/apps/v1/daemonSet";
import type * as deployment from "@pulumi/kubernetes/apps/v1/deployment";
import type * as statefulSet from "@pulumi/kubernetes/apps/v1/statefulSet";
import type * as autoscaler from "@pulumi/kubernetes/autoscaling/v2/horizontalPodAutoscaler";
import type * as cronJob from "@pulumi/kubernetes/batch/v1/cronJob";
import type * as job from "@pulumi/kubernetes/batch/v1/job";
import type * as budget from "@pulumi/kubernetes/policy/v1/podDisruptionBudget";
import { block, count, flag, free, leftSealed, type Plain, text } from "../../model/field";
import { type Links, type ObjectKind, offersNothing } from "../../model/links";
import type { Instance } from "../../model/resource-type";
import { textsOf, valueAt, valuesAlong } from "../../model/value";
import { kubernetesType, LIVE_METADATA, wholeSpec } from "./object";
import {
  CLAIM,
  CONFIG_MAP,
  HEADLESS_SERVICE,
  LABEL,
  NODES,
  PRIORITY_CLASS,
  RUNTIME_CLASS,
  SCALED,
  SECRET,
  SERVICE_ACCOUNT,
  STORAGE_CLASS,
} from "./object-kinds";
import { ACCOUNT_FIELDS, accountIn } from "./pod-account";
import { edited } from "./replaces";

/** A secret among a pod's settings is common, and is no reason to decrypt the state. */
const whole = leftSealed(free());
const POD = block({
  metadata: block({ labels: free(), annotations: whole }),
  spec: leftSealed(
    block({
      ...ACCOUNT_FIELDS,
      volumes: whole,
      containers: whole,
      initContainers: whole,
      imagePullSecrets: whole,
      nodeSelector: whole,
      affinity: whole,
      tolerations: whole,
      priorityClassName: leftSealed(text()),
      runtimeClassName: leftSealed(text()),
    }),
  ),
});
const LIVE_POD = { template: block({ spec: leftSealed(block({ serviceAccountName: text() })) }) };
/** `pod-account.ts` reads who owns each field. */
const metadata = block({ ...LIVE_METADATA.fields, name: leftSealed(text()) });
const outputs = { metadata, spec: block(LIVE_POD) };

function podLinks(template: string): Links {
  const ofContainers = ["containers", "initContainers"].flatMap((list): [string, ObjectKind][] => [
    [`spec.${list}.env.valueFrom.configMapKeyRef`, CONFIG_MAP],
    [`spec.${list}.env.valueFrom.secretKeyRef`, SECRET],
    [`spec.${list}.envFrom.configMapRef`, CONFIG_MAP],
    [`spec.${list}.envFrom.secretRef`, SECRET],
  ]);
  const others = Object.entries({
    "metadata.labels": LABEL,
    "spec.serviceAccountName": SERVICE_ACCOUNT,
    "spec.imagePullSecrets": SECRET,
    "spec.priorityClassName": PRIORITY_CLASS,
    "spec.runtimeClassName": RUNTIME_CLASS,
    "spec.volumes.configMap": CONFIG_MAP,
    "spec.volumes.projected.sources.configMap": CONFIG_MAP,
    "spec.volumes.secret": SECRET,
    "spec.volumes.projected.sources.secret": SECRET,
    "spec.volumes.csi.nodePublishSecretRef": SECRET,
    "spec.volumes.persistentVolumeClaim.claimName": CLAIM,
    "spec.volumes.ephemeral.volumeClaimTemplate.spec.storageClassName": STORAGE_CLASS,
  });
  return {
    refers: Object.fromEntries(
      [...ofContainers, ...others].map(([path, kind]) => [`${template}.${path}`, kind]),
    ),
    selects: [NODES],
    offers: ({ inputs }) => [
      ...(valueAt(inputs, ["spec", "replicas"]) === 0 ? [] : ["pods"]),
      ...textsOf(valuesAlong(inputs, `${template}.spec.containers.ports.name`)).map((name) => `port ${name}`),
    ],
    effectiveValues: { [`${template}.spec.serviceAccountName`]: accountIn([...template.split("."), "spec"]) },
  };
}
const links = podLinks("spec.template");

export const Deployment = kubernetesType<deployment.DeploymentArgs, deployment.Deployment>()(
  "apps:Deployment",
  {
    keptWhole: wholeSpec,
    links,
    outputs,
    inputs: { spec: block({ selector: free(edited), replicas: count(), strategy: free(), template: POD }) },
  },
);

type RolloutSpec = Plain<deployment.DeploymentArgs["spec"]> & { workloadRef: unknown };

/** Argo's Deployment. With `workloadRef`, it runs the pods of a Deployment that is scaled to zero. */
export const Rollout = kubernetesType<{ spec: RolloutSpec }, deployment.Deployment>()("argoproj.io:Rollout", {
  keptWhole: wholeSpec,
  links: { ...links, refers: { ...links.refers, "spec.workloadRef": SCALED } },
  outputs,
  inputs: { spec: block({ replicas: count(), template: POD, workloadRef: free() }) },
});

export const DaemonSet = kubernetesType<daemonSet.DaemonSetArgs, daemonSet.DaemonSet>()("apps:DaemonSet", {
  keptWhole: wholeSpec,
  links,
  outputs,
  inputs: { spec: block({ selector: free(edited), template: POD }) },
});

export const StatefulSet = kubernetesType<statefulSet.StatefulSetArgs, statefulSet.StatefulSet>()(
  "apps:StatefulSet",
  {
    keepsAll: true,
    links: {
      ...links,
      refers: {
        ...links.refers,
        "spec.serviceName": HEADLESS_SERVICE,
        "spec.volumeClaimTemplates.spec.storageClassName": STORAGE_CLASS,
      },
    },
    outputs,
    inputs: {
      spec: block({
        selector: free(edited),
        serviceName: text(edited),
        podManagementPolicy: text(edited),
        revisionHistoryLimit: count(edited),
        volumeClaimTemplates: free(edited),
        persistentVolumeClaimRetentionPolicy: block({ whenDeleted: text() }),
        replicas: count(),
        template: POD,
      }),
    },
  },
);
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

export const CronJob = kubernetesType<cronJob.CronJobArgs, cronJob.CronJob>()("batch:CronJob", {
  links: podLinks("spec.jobTemplate.spec.template"),
  inputs: { spec: leftSealed(block({ jobTemplate: block({ spec: block({ template: POD }) }) })) },
  outputs: { metadata, spec: leftSealed(block({ jobTemplate: block({ spec: block(LIVE_POD) }) })) },
});

/** Kubernetes' own, or KEDA's. */
export const Autoscaler = kubernetesType<{
  spec: Plain<autoscaler.HorizontalPodAutoscalerArgs["spec"]> & { minReplicaCount: number };
}>()("autoscaling:HorizontalPodAutoscaler", {
  alsoFor: ["keda.sh:ScaledObject"],
  links: { refers: { "spec.scaleTargetRef": SCALED }, offers: offersNothing },
  inputs: {
    spec: leftSealed(block({ scaleTargetRef: free(), minReplicas: count(), minReplicaCount: count() })),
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

export const PriorityClass = kubernetesType<{
  value: number;
  preemptionPolicy: string;
  globalDefault: boolean;
}>()("scheduling.k8s.io:PriorityClass", {
  links: { is: PRIORITY_CLASS },
  inputs: {
    value: leftSealed(count()),
    preemptionPolicy: leftSealed(text()),
    globalDefault: leftSealed(flag()),
  },
});

export const RuntimeClass = kubernetesType<unknown>()("node.k8s.io:RuntimeClass", {
  links: { is: RUNTIME_CLASS },
  inputs: {},
});

// No provider has the group `running`: only the live cluster gives these two.

/** A pod that no workload's template stands for, such as an operator's. It has its own spec as a template. */
export const RunningPod = kubernetesType<deployment.DeploymentArgs, deployment.Deployment>()("running:Pod", {
  links,
  outputs,
  inputs: { spec: block({ template: POD }) },
});

export const RunningNode = kubernetesType<{
  metadata: { name: string; labels: unknown };
  spec: { taints: unknown };
  status: { allocatable: unknown; nodeInfo: { kubeletVersion: string } };
}>()("running:Node", {
  links: { selects: [NODES] },
  inputs: {
    metadata: block({ name: text(), labels: free() }),
    spec: block({ taints: free() }),
    status: block({ allocatable: free(), nodeInfo: block({ kubeletVersion: text() }) }),
  },
});
