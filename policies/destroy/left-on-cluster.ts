// A cluster that goes while something else is still on it.
import { WORKLOADS } from "../checks/workloads/pods";
import { allNamed } from "../explain/loss";
import { clusterName } from "../explain/wording";
import { idOfCluster } from "../inventory/cluster-id";
import { isDeleted } from "../inventory/removals";
import { snapshotsOf } from "../inventory/snapshot";
import type { Deployed, Resource } from "../model/resource";
import type { Plan } from "../plan/plan";
import { stepOf } from "../plan/predict";
import type { Cluster } from "../providers/aws/cluster";
import { AccessEntry, Addon, FargateProfile, NodeGroup, PodIdentity } from "../providers/aws/eks";
import { KubernetesObject } from "../providers/kubernetes/object";
import type { Finding } from "../rule";
import { whatGoesFirst } from "./first";
import { appsLeftOn } from "./remains";

const DECLARED = [KubernetesObject, NodeGroup, FargateProfile, Addon, AccessEntry, PodIdentity] as const;

/** The engine asks no cluster to delete a retained object, or one that is only read. */
const needsItsCluster = (resource: Resource): boolean =>
  resource.side === "deployed" && !resource.external && !resource.retainOnDelete && !resource.renderedBy;

export function leftOnCluster(plan: Plan, cluster: Deployed<Cluster>): Finding[] {
  if (!isDeleted(plan, cluster)) return [];
  const { before } = snapshotsOf(plan);
  const clusterId = idOfCluster(plan, cluster);
  const name = clusterName(plan, cluster);
  const apps = appsLeftOn(plan, clusterId);
  const declared = [
    ...new Set([
      ...apps.filter((each) => !each.isOnlyLive && !each.renderedBy),
      ...before.at(clusterId, ...DECLARED).filter(needsItsCluster),
    ]),
  ].filter((each) => stepOf(plan, each).op !== "delete");
  const finding = (id: string, hits: Resource[], effect: string): Finding[] =>
    hits.length === 0
      ? []
      : [
          {
            id,
            resource: cluster,
            hits,
            consequence: `This destroy deletes ${name}, which still has ${allNamed(plan, hits)}. ${effect}`,
            cause: `the destroy includes ${name}.`,
            fix: whatGoesFirst(plan, hits),
            canBeDeliberate: true,
          },
        ];
  const unseen: Finding = {
    id: "unseen",
    resource: cluster,
    consequence: `This destroy deletes ${name}. Could not tell whether Argo CD, Flux, Helm or an operator still runs something on it.`,
    cause: "its workloads were not read.",
    fix: "run `kubectl get deployments,statefulsets,ingresses,pvc -A`, and remove what does not belong to this stack first.",
    couldNotTell: true,
  };
  return [
    ...finding(
      "other-stack",
      declared.filter(({ inStack }) => inStack),
      "All of that stops, and every later update or destroy of that stack fails on it.",
    ),
    ...finding(
      "stranded",
      declared.filter(({ inStack }) => !inStack),
      "The destroy leaves that out, so it stays in state, where every later update and destroy fails on it.",
    ),
    ...finding(
      "in-use",
      apps.filter(({ isOnlyLive }) => isOnlyLive),
      "No stack that was read owns that. It stops, and its load balancers and volumes stay behind in AWS.",
    ),
    ...(before.hasSeenAll(clusterId, ...WORKLOADS) ? [] : [unseen]),
  ];
}
