// The software that can do an add-on's job, by the names that its makers give it. A resource's own name proves nothing.
import type { Resource } from "../model/resource";
import { at, textAt, type Value } from "../model/value";
import type { Plan } from "../plan/plan";
import { chartName } from "../providers/kubernetes/chart";
import { Release } from "../providers/kubernetes/cluster-wide";
import { ConfigMap } from "../providers/kubernetes/config";
import { DaemonSet, Deployment } from "../providers/kubernetes/workloads";
import { clusterOfObject } from "./clusters";
import { clusterAt, type Site } from "./site";

/** Besides the chart that has the add-on's own name. */
const ALTERNATIVES = new Map<string, { readonly charts?: string[]; readonly workloads: string[] }>(
  Object.entries({
    "vpc-cni": {
      charts: ["aws-vpc-cni", "cilium", "tigera-operator"],
      workloads: ["aws-node", "cilium", "calico-node", "tigera-operator"],
    },
    coredns: { workloads: ["coredns"] },
    "kube-proxy": { workloads: ["kube-proxy"] },
    "aws-ebs-csi-driver": { workloads: ["ebs-csi-controller"] },
    "aws-efs-csi-driver": { workloads: ["efs-csi-controller"] },
    "aws-fsx-csi-driver": { workloads: ["fsx-csi-controller"] },
    "aws-mountpoint-s3-csi-driver": { workloads: ["s3-csi-node"] },
    "eks-pod-identity-agent": { workloads: ["eks-pod-identity-agent"] },
  }),
);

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

/** What the program declares on the same cluster that can take over from this add-on. */
export function alternativeTo(plan: Plan, site: Site, addon: string): Resource | undefined {
  const { charts = [], workloads = [] } = ALTERNATIVES.get(addon) ?? {};
  const canTakeOver = (each: Resource): boolean => {
    if (addon === "kube-proxy" && replacesKubeProxy(each)) return true;
    if (Release.is(each)) return [addon, ...charts].includes(chartName(each) ?? "");
    return (
      (DaemonSet.is(each) || Deployment.is(each)) &&
      workloads.includes(textAt(each.inputs, "metadata", "name") ?? "")
    );
  };
  return plan.program
    .of(Release, DaemonSet, Deployment, ConfigMap)
    .find((each) => canTakeOver(each) && clusterOfObject(plan, each) === clusterAt(site));
}
