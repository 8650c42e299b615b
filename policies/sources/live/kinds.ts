// What the API calls each type that the checks ask for. `config/cluster-role.yaml` follows from this.
import { groupBy } from "../../model/group-by";
import type { ResourceType } from "../../model/resource-type";
import { ApiService, Webhooks } from "../../providers/kubernetes/cluster-wide";
import { ConfigMap, Secret, ServiceAccount } from "../../providers/kubernetes/config";
import { NodeClass, NodePool } from "../../providers/kubernetes/karpenter";
import { ClusterRoleBinding, RoleBinding } from "../../providers/kubernetes/rbac";
import { PersistentVolumeClaim, StorageClass, Volume } from "../../providers/kubernetes/storage";
import {
  Gateway,
  GatewayClass,
  HttpRoute,
  Ingress,
  IngressClass,
  NetworkPolicy,
  ReferenceGrant,
  Service,
} from "../../providers/kubernetes/traffic";
import {
  Autoscaler,
  CronJob,
  DaemonSet,
  Deployment,
  DisruptionBudget,
  PriorityClass,
  Rollout,
  RunningNode,
  RunningPod,
  RuntimeClass,
  StatefulSet,
} from "../../providers/kubernetes/workloads";
import type { ApiResource, ListOptions } from "../../run/cluster-reader";

const api = (
  group: string,
  kind: string,
  plural = `${kind.toLowerCase()}${kind.endsWith("s") ? "es" : "s"}`,
): ApiResource => ({ group, kind, plural });

export const PODS = api("", "Pod");
export const NODES = api("", "Node");
export const SECRETS = api("", "Secret");

export const API_RESOURCES = new Map<ResourceType, readonly ApiResource[]>([
  [Deployment, [api("apps", "Deployment")]],
  [StatefulSet, [api("apps", "StatefulSet")]],
  [DaemonSet, [api("apps", "DaemonSet")]],
  [CronJob, [api("batch", "CronJob")]],
  [Rollout, [api("argoproj.io", "Rollout")]],
  [RunningPod, [PODS]],
  [RunningNode, [NODES]],
  [Autoscaler, [api("autoscaling", "HorizontalPodAutoscaler"), api("keda.sh", "ScaledObject")]],
  [DisruptionBudget, [api("policy", "PodDisruptionBudget")]],
  [PriorityClass, [api("scheduling.k8s.io", "PriorityClass")]],
  [RuntimeClass, [api("node.k8s.io", "RuntimeClass")]],
  [ServiceAccount, [api("", "ServiceAccount")]],
  [ConfigMap, [api("", "ConfigMap")]],
  [Secret, [SECRETS]],
  [Service, [api("", "Service")]],
  [Ingress, [api("networking.k8s.io", "Ingress")]],
  [IngressClass, [api("networking.k8s.io", "IngressClass")]],
  [NetworkPolicy, [api("networking.k8s.io", "NetworkPolicy", "networkpolicies")]],
  [Gateway, [api("gateway.networking.k8s.io", "Gateway")]],
  [GatewayClass, [api("gateway.networking.k8s.io", "GatewayClass")]],
  [HttpRoute, [api("gateway.networking.k8s.io", "HTTPRoute"), api("gateway.networking.k8s.io", "GRPCRoute")]],
  [ReferenceGrant, [api("gateway.networking.k8s.io", "ReferenceGrant")]],
  [RoleBinding, [api("rbac.authorization.k8s.io", "RoleBinding")]],
  [ClusterRoleBinding, [api("rbac.authorization.k8s.io", "ClusterRoleBinding")]],
  [
    Webhooks,
    ["Validating", "Mutating"].map((each) =>
      api("admissionregistration.k8s.io", `${each}WebhookConfiguration`),
    ),
  ],
  [ApiService, [api("apiregistration.k8s.io", "APIService")]],
  [PersistentVolumeClaim, [api("", "PersistentVolumeClaim")]],
  [Volume, [api("", "PersistentVolume")]],
  [StorageClass, [api("storage.k8s.io", "StorageClass")]],
  [NodePool, [api("karpenter.sh", "NodePool")]],
  [NodeClass, [api("karpenter.k8s.aws", "EC2NodeClass"), api("eks.amazonaws.com", "NodeClass")]],
]);

/** `eks-guard up --verify` reads these too. */
export const ENDPOINT_SLICES = api("discovery.k8s.io", "EndpointSlice");

/** Only their names are ever read, one namespace at a time. */
export const holdsData = ({ group, kind }: ApiResource): boolean =>
  group === "" && (kind === "Secret" || kind === "ConfigMap");

const WHOLE = new Set([...API_RESOURCES.values()].flat().map(({ group, kind }) => `${group} ${kind}`));

/** No check reads more than the metadata of a kind that the pack does not declare. */
export const formOf = (resource: ApiResource): ListOptions["form"] =>
  holdsData(resource) ? "names" : WHOLE.has(`${resource.group} ${resource.kind}`) ? undefined : "metadata";

/** As the rules of a ClusterRole. */
export const rulesToList = (resources: readonly ApiResource[]): object[] =>
  [...groupBy(resources, ({ group }) => group)]
    .sort(([a], [b]) => a.localeCompare(b))
    .map(([group, some]) => ({
      apiGroups: [group],
      resources: [...new Set(some.map(({ plural }) => plural))].sort(),
      verbs: ["list"],
    }));
