// What a cluster's software does for its pods, by the names that its makers give it. A resource's own name proves nothing.
import type { ClusterId } from "../../inventory/cluster-id";
import type { Snapshot } from "../../inventory/snapshot";
import type { Resource } from "../../model/resource";
import { at, textAt, type Value } from "../../model/value";
import { PodIdentity } from "../../providers/aws/eks";
import { chartName } from "../../providers/kubernetes/chart";
import { Release } from "../../providers/kubernetes/cluster-wide";
import { ConfigMap } from "../../providers/kubernetes/config";
import { NodePool } from "../../providers/kubernetes/karpenter";
import { PersistentVolumeClaim } from "../../providers/kubernetes/storage";
import { Gateway, Ingress } from "../../providers/kubernetes/traffic";
import { DaemonSet, Deployment, StatefulSet } from "../../providers/kubernetes/workloads";
import { driversOf, hasClaims } from "../storage/volumes";
import { INGRESS_PROXIES, type IngressController, isServedBy } from "../traffic/ingress-controllers";
import { balancedIn } from "../traffic/load-balancers";

export interface Capability {
  /** Of its add-on, and of its makers' chart. */
  readonly name: string;
  readonly charts?: readonly string[];
  readonly workloads: readonly string[];
  readonly without: string;
  /** What needs it, if not every pod. */
  readonly users?: (snapshot: Snapshot, clusterId: ClusterId) => Resource[];
  /** The command that lists those users on the cluster. */
  readonly listUsers?: string;
  readonly isInAutoMode?: boolean;
  /** What happens if one of its users is deleted while it is not running. */
  readonly leaks?: string;
}

/** Whether a claim, a StatefulSet or a release may have a volume of this driver. */
function mayUseDriver(snapshot: Snapshot, user: Resource, drivers: readonly string[]): boolean {
  const reported = snapshot.reported(user);
  if (!hasClaims(reported)) return false;
  if (Release.is(user))
    return !snapshot.hasSeenAll(snapshot.clusterIdOf(user), PersistentVolumeClaim, StatefulSet);
  const used = driversOf(snapshot.today, reported);
  return used.length === 0 || used.some((each) => each === undefined || drivers.includes(each));
}

const driver = (name: string, workload: string, ...drivers: string[]): Capability => ({
  name: `aws-${name}-csi-driver`,
  workloads: [workload],
  without: "its volumes can no longer be made or attached",
  listUsers: "kubectl get pv",
  leaks: "their volumes stay behind in AWS",
  users: (snapshot, clusterId) =>
    snapshot
      .at(clusterId, PersistentVolumeClaim, StatefulSet, Release)
      .filter((each) => mayUseDriver(snapshot, each, drivers)),
});

const servedBy =
  (controller: IngressController) =>
  (snapshot: Snapshot, clusterId: ClusterId): Resource[] =>
    snapshot.at(clusterId, Ingress).filter((each) => isServedBy(snapshot, each, controller));

const PROXIES = ["traefik", "kong", "contour", "istiod"];

export const CAPABILITIES: readonly Capability[] = [
  {
    name: "vpc-cni",
    charts: ["aws-vpc-cni", "cilium", "tigera-operator"],
    workloads: ["aws-node", "cilium", "calico-node", "tigera-operator"],
    without: "new pods get no address",
    isInAutoMode: true,
  },
  { name: "coredns", workloads: ["coredns"], without: "DNS fails for every pod", isInAutoMode: true },
  {
    name: "kube-proxy",
    workloads: ["kube-proxy"],
    without: "Services stop following their pods",
    isInAutoMode: true,
  },
  driver("ebs", "ebs-csi-controller", "ebs.csi.aws.com", "kubernetes.io/aws-ebs"),
  ...["efs", "fsx"].map((name) => driver(name, `${name}-csi-controller`, `${name}.csi.aws.com`)),
  driver("mountpoint-s3", "s3-csi-node", "s3.csi.aws.com"),
  {
    name: "eks-pod-identity-agent",
    workloads: ["eks-pod-identity-agent"],
    without: "pods get no fresh credentials",
    isInAutoMode: true,
    listUsers: "aws eks list-pod-identity-associations",
    users: (snapshot, clusterId) => snapshot.at(clusterId, PodIdentity),
  },
  {
    name: "karpenter",
    workloads: ["karpenter"],
    without: "no node is started or replaced any more",
    isInAutoMode: true,
    listUsers: "kubectl get nodepools",
    users: (snapshot, clusterId) => snapshot.at(clusterId, NodePool),
  },
  {
    name: "aws-load-balancer-controller",
    workloads: ["aws-load-balancer-controller"],
    without: "load balancers stop following their pods",
    listUsers: "kubectl get targetgroupbindings -A",
    users: balancedIn,
    leaks: "their deletion hangs, and their load balancers stay behind and block the deletion of the VPC",
  },
  ...INGRESS_PROXIES.map((proxy) => ({
    name: proxy.chart,
    workloads: proxy.workloads ?? [],
    without: "its Ingresses serve nothing",
    listUsers: "kubectl get ingress -A",
    users: servedBy(proxy),
  })),
  {
    name: "gateway-helm",
    charts: ["nginx-gateway-fabric", "kgateway", ...PROXIES],
    workloads: ["envoy-gateway", "istiod"],
    without: "its Gateways stop following their routes",
    listUsers: "kubectl get gateways -A",
    users: (snapshot, clusterId) => snapshot.at(clusterId, Gateway),
  },
];

const isOn = (setting: Value): boolean => setting === true || setting === "true" || setting === "strict";

/** Cilium does that only if it is told to. */
function replacesKubeProxy(resource: Resource): boolean {
  if (Release.is(resource))
    return chartName(resource) === "cilium" && isOn(at(resource.inputs, "values", "kubeProxyReplacement"));
  return (
    ConfigMap.is(resource) &&
    textAt(resource.inputs, "metadata", "name") === "cilium-config" &&
    isOn(at(resource.inputs, "data", "kube-proxy-replacement"))
  );
}

export const SOFTWARE = [Release, DaemonSet, Deployment, ConfigMap] as const;

export function does(
  snapshot: Snapshot,
  resource: Resource,
  { name, charts = [], workloads }: Capability,
): boolean {
  if (name === "kube-proxy" && replacesKubeProxy(resource)) return true;
  if (Release.is(resource))
    return [name, ...charts].includes(chartName(resource) ?? chartName(snapshot.reported(resource)) ?? "");
  return (
    (DaemonSet.is(resource) || Deployment.is(resource)) &&
    workloads.includes(textAt(resource.inputs, "metadata", "name") ?? "")
  );
}
