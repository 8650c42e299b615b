import type { Resource } from "../model/resource";
import { itemsOf, textAt, textOf } from "../model/value";
import type { Plan } from "../plan/plan";
import { Cluster } from "../providers/aws/cluster";
import { CloudFormationStack, ScalingGroup } from "../providers/aws/compute";
import { KubernetesObject } from "../providers/kubernetes/object";
import { type KubernetesProvider, providerOfObject } from "../providers/kubernetes/provider";
import { clusterNamed, clusterOfMember, clusterOfProvider, isMember, upstreamCluster } from "./clusters";
import { locationOfProvider } from "./location";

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

export function clusterIdOfProvider(plan: Plan, provider: KubernetesProvider | undefined): ClusterId {
  const cluster = clusterOfProvider(plan, provider);
  return cluster
    ? idOfCluster(plan, cluster)
    : ELSEWHERE + (provider ? locationOfProvider(plan, provider) : "");
}

/** The cluster that a resource is, is a member of, is on, or gives nodes. */
export function clusterIdOf(plan: Plan, resource: Resource): ClusterId | undefined {
  const clusterIdFor = (cluster: Cluster | undefined, name: string | undefined): ClusterId | undefined =>
    cluster ? idOfCluster(plan, cluster) : name === undefined ? undefined : ELSEWHERE + name;
  if (Cluster.is(resource)) return idOfCluster(plan, resource);
  if (KubernetesObject.is(resource)) return clusterIdOfProvider(plan, providerOfObject(plan, resource));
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
