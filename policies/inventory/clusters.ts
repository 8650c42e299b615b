import { canonicalEndpoint } from "../formats/endpoint";
import type { Resource } from "../model/resource";
import type { Index } from "../model/resource-set";
import type { Instance } from "../model/resource-type";
import { type Props, textAt, textOf } from "../model/value";
import { withDependencies } from "../plan/dependencies";
import type { Plan } from "../plan/plan";
import { Cluster } from "../providers/aws/cluster";
import {
  AccessEntry,
  AccessPolicy,
  Addon,
  FargateProfile,
  NodeGroup,
  PodIdentity,
} from "../providers/aws/eks";
import { ClusterComponent } from "../providers/components";
import { connection, providerOfObject, serverOf } from "../providers/kubernetes/provider";

// Every function here returns a cluster as `Plan.latest` does, so that two results compare with `===`.

const ofClusters =
  (valueOf: (cluster: Cluster) => string | undefined): Index =>
  (resource) =>
    Cluster.is(resource) ? valueOf(resource) : undefined;

const BY_NAME = ofClusters(({ inputs, outputs }) => textAt(inputs, "name") ?? textAt(outputs, "name"));
const BY_ENDPOINT = ofClusters(({ outputs }) => {
  const endpoint = textAt(outputs, "endpoint");
  return endpoint && canonicalEndpoint(endpoint);
});
/** An older CLI names no parent until the program ends, so such clusters share a key. */
const BY_PARENT = ofClusters(({ parent = "" }) => parent);

/** Those on the same side as `near` come first. */
function clustersBy(plan: Plan, near: Resource, index: Index, key: string): Cluster[] {
  const sides = near.side === "desired" ? [plan.program, plan.deployed] : [plan.deployed, plan.program];
  return sides.flatMap((side): Resource[] => side.find(index, key)).filter(Cluster.is);
}

/** The `eks.Cluster` that made this resource, if one did. */
export function componentOf(plan: Plan, resource: Resource): Resource | undefined {
  const parent = plan.parentOf(resource);
  const isOwnChild = /-(?:eksCluster|eks-k8s|provider|nodeAccess|vpc-cni)$/.test(resource.name);
  return ClusterComponent.is(parent) && isOwnChild ? parent : undefined;
}

export function clusterInComponent(plan: Plan, component: Resource): Cluster | undefined {
  const childAmong = (key: string): Cluster | undefined =>
    clustersBy(plan, component, BY_PARENT, key).find((cluster) => plan.parentOf(cluster) === component);
  const found = childAmong(component.urn) ?? childAmong("");
  return found && plan.latest(found);
}

export function clusterAtServer(plan: Plan, near: Resource, server: string): Cluster | undefined {
  const [found] = clustersBy(plan, near, BY_ENDPOINT, server);
  return found && plan.latest(found);
}

/** The nearest cluster that the resource depends on, itself or through its `eks.Cluster`. */
export function upstreamCluster(plan: Plan, resource: Resource): Cluster | undefined {
  const upstream = withDependencies(plan, resource).find(
    (each) => Cluster.is(each) || ClusterComponent.is(each),
  );
  return upstream && (Cluster.is(upstream) ? plan.latest(upstream) : clusterInComponent(plan, upstream));
}

/** The cluster of this stack that a Kubernetes provider talks to. */
export function clusterOfProvider(plan: Plan, provider: Resource | undefined): Cluster | undefined {
  if (!provider) return undefined;
  const component = componentOf(plan, provider);
  const server = serverOf(plan, provider);
  const direct =
    (component && clusterInComponent(plan, component)) ??
    (server ? clusterAtServer(plan, provider, server) : undefined);
  if (direct || !["unknown", "sealed"].includes(connection(plan, provider).state)) return direct;
  const prior = provider.side === "desired" ? plan.priorOf(provider) : undefined;
  return upstreamCluster(plan, provider) ?? clusterOfProvider(plan, prior);
}

export function clusterOfObject(plan: Plan, object: Resource): Cluster | undefined {
  return clusterOfProvider(plan, providerOfObject(plan, object));
}

export type MemberType =
  | typeof NodeGroup
  | typeof FargateProfile
  | typeof AccessEntry
  | typeof AccessPolicy
  | typeof Addon
  | typeof PodIdentity;
export type Member = Instance<MemberType>;

export const isMember = (resource: Resource): resource is Member =>
  [NodeGroup, FargateProfile, AccessEntry, AccessPolicy, Addon, PodIdentity].some(
    (type) => type === resource.kind,
  );

/** The cluster of a node group, an add-on, an access entry and the like. */
export function clusterOfMember(plan: Plan, member: Member): Cluster | undefined {
  const name = textOf(member.inputs.clusterName);
  return name === undefined ? upstreamCluster(plan, member) : clusterNamed(plan, member, name);
}

/** The region and account in the ARN of an EKS resource. */
const placeOf = ({ outputs }: Resource): string | undefined =>
  /^arn:[^:]*:eks:([^:]*:\d+):/.exec(textAt(outputs as Props, "arn") ?? "")?.[1];

const PLACED_BY_PROVIDER: Index = (resource) => placeOf(resource) && resource.provider;

/** Stacks for two accounts or regions often give their clusters one name. */
function namesakeElsewhere(plan: Plan, near: Resource, named: readonly Cluster[]): Cluster | undefined {
  if (named.length === 0) return undefined;
  const prior = plan.pairOf(near).prior ?? near;
  const place = placeOf(prior) ?? placeOf(plan.deployed.first(PLACED_BY_PROVIDER, near.provider) ?? near);
  const fitting = new Set(
    named
      .filter((cluster) => !place || (placeOf(cluster) ?? place) === place)
      .map((each) => plan.latest(each)),
  );
  const [only] = fitting;
  const upstream = fitting.size > 1 ? upstreamCluster(plan, prior) : only;
  return [...fitting].find((cluster) => cluster === upstream);
}

export function clusterNamed(plan: Plan, near: Resource, name: string): Cluster | undefined {
  const named = clustersBy(plan, near, BY_NAME, name);
  const candidates = named.filter(({ inStack }) => inStack === near.inStack);
  if (candidates.length === 0) return namesakeElsewhere(plan, near, named);
  // Clusters in two regions or accounts may share a name. One provider of aws 7 serves every region.
  const region = textAt(near.inputs as Props, "region");
  const inRegion = candidates.filter(
    ({ inputs }) => (textOf(inputs.region) ?? region) === (region ?? textOf(inputs.region)),
  );
  const alike = inRegion.filter(({ provider }) => provider === near.provider);
  const found = alike.find(({ inputs }) => inputs.region === region) ?? alike[0] ?? inRegion[0];
  return found && plan.latest(found);
}
