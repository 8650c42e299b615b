import type { Resource } from "../model/resource";
import { itemsOf, textAt, textOf } from "../model/value";
import type { Plan } from "../plan/plan";
import { ownLossOf, replacementOf } from "../plan/predict";
import { originOf } from "../plan/reasons";
import type { Loss } from "../plan/step";
import { Cluster } from "../providers/aws/cluster";
import { CloudFormationStack, ScalingGroup } from "../providers/aws/compute";
import { KubernetesObject } from "../providers/kubernetes/object";
import { rendersToYaml } from "../providers/kubernetes/provider";
import { survivingCluster } from "./cluster-fate";
import { clusterNamed, clusterOfMember, clusterOfObject, isMember, upstreamCluster } from "./clusters";
import { locationOf } from "./objects";

/** Names a cluster, in the same way before and after the update: by its URN or, in another stack, its name or address. */
export type ClusterId = string;

const ELSEWHERE = "elsewhere ";
export const idOfCluster = (plan: Plan, cluster: Resource): ClusterId =>
  (plan.pairOf(cluster).prior ?? cluster).urn;

export function clusterAt(plan: Plan, clusterId: ClusterId | undefined): Cluster | undefined {
  const cluster = plan.deployed.get(clusterId) ?? plan.program.get(clusterId);
  return Cluster.is(cluster) ? plan.latest(cluster) : undefined;
}

const CLUSTER_TAG = /^kubernetes\.io\/cluster\/(.+)$/;

/** The cluster that a resource is, is a member of, is on, or gives nodes. */
export function clusterIdOf(plan: Plan, resource: Resource): ClusterId | undefined {
  const clusterIdFor = (cluster: Cluster | undefined, name: string | undefined): ClusterId | undefined =>
    cluster ? idOfCluster(plan, cluster) : name === undefined ? undefined : ELSEWHERE + name;
  if (Cluster.is(resource)) return idOfCluster(plan, resource);
  if (KubernetesObject.is(resource))
    return clusterIdFor(clusterOfObject(plan, resource), locationOf(plan, resource) ?? "");
  if (isMember(resource))
    return clusterIdFor(clusterOfMember(plan, resource), textOf(resource.inputs.clusterName) ?? "");
  if (!ScalingGroup.is(resource) && !CloudFormationStack.is(resource)) return undefined;
  const tags = ScalingGroup.is(resource) ? itemsOf(resource.inputs.tags) : [];
  const [name] = tags.flatMap((tag) => CLUSTER_TAG.exec(textAt(tag, "key") ?? "")?.[1] ?? []);
  if (name) return clusterIdFor(clusterNamed(plan, resource, name), name);
  const isOwn = /^eks:index:(?:Cluster|NodeGroup(?:V2)?)$/.test(plan.parentOf(resource)?.type ?? "");
  return clusterIdFor(isOwn ? upstreamCluster(plan, resource) : undefined, undefined);
}

/** Whether the rest of the cluster may well be in another stack. */
export const isElsewhere = (plan: Plan, clusterId: ClusterId): boolean =>
  clusterId.startsWith(ELSEWHERE) || plan.deployed.get(clusterId)?.external === true;

/** Whether this update is sure to delete or replace the cluster. What only may happen excuses no other harm. */
export function isDoomed(plan: Plan, cluster: Cluster | undefined): boolean {
  return mayBeDoomed(plan, cluster) && (!cluster || replacementOf(plan, cluster)?.certain !== false);
}

const mayBeDoomed = (plan: Plan, cluster: Cluster | undefined): boolean =>
  cluster !== undefined && plan.pairOf(cluster).prior !== undefined && !survivingCluster(plan, cluster);

/** Whether the loss is a part of that of the cluster: it goes for sure, or the loss happens only if it does. */
export function goesWithCluster(plan: Plan, loss: Loss, cluster: Cluster | undefined): boolean {
  if (isDoomed(plan, cluster)) return true;
  const hangsOnCluster = loss.op === "replace" && (!loss.certain || originOf(plan, loss.prior) === cluster);
  return hangsOnCluster && mayBeDoomed(plan, cluster);
}

/** A loss, unless its whole cluster goes or only an unknown provider calls for it. */
export function lossOnCluster<R extends Resource>(plan: Plan, resource: R): Loss<R> | undefined {
  const loss = ownLossOf(plan, resource);
  const isMoot =
    loss &&
    (rendersToYaml(plan.providerOf(loss.prior)) ||
      goesWithCluster(plan, loss, clusterAt(plan, clusterIdOf(plan, loss.prior))));
  return isMoot ? undefined : loss;
}
