import { canonicalEndpoint } from "../formats/endpoint";
import type { Kind } from "../stack/kinds";
import type { Resource } from "../stack/resource";
import { textAt } from "../stack/value";
import { withDependencies } from "./dependencies";
import type { Plan } from "./plan";
import { connection, serverOf } from "./provider";

// Every function here returns a cluster as `Plan.latest` does, so that two results compare with `===`.

/** What the program declares, and what is deployed and has not been declared again. */
export function latestOfKind(plan: Plan, kind: Kind): Resource[] {
  return [
    ...plan.program.ofKind(kind),
    ...plan.deployed.ofKind(kind).filter((prior) => !plan.successorOf(prior)),
  ];
}

function findCluster(
  plan: Plan,
  near: Resource,
  matches: (cluster: Resource) => boolean,
): Resource | undefined {
  const [desired, deployed] = [plan.program.ofKind("cluster"), plan.deployed.ofKind("cluster")];
  const found = (near.side === "desired" ? [...desired, ...deployed] : [...deployed, ...desired]).find(
    matches,
  );
  return found && plan.latest(found);
}

/** The `eks.Cluster` that made this resource, if one did. */
export function componentOf(plan: Plan, resource: Resource): Resource | undefined {
  const parent = plan.parentOf(resource);
  const isOwnChild = /-(?:eksCluster|eks-k8s|provider|nodeAccess|vpc-cni)$/.test(resource.name);
  return parent?.kind === "clusterComponent" && isOwnChild ? parent : undefined;
}

export function clusterInComponent(plan: Plan, component: Resource): Resource | undefined {
  return findCluster(plan, component, (cluster) => plan.parentOf(cluster) === component);
}

export function clusterAtServer(plan: Plan, near: Resource, server: string): Resource | undefined {
  return findCluster(plan, near, ({ outputs }) => {
    const endpoint = textAt(outputs, "endpoint");
    return endpoint !== undefined && canonicalEndpoint(endpoint) === server;
  });
}

/** The nearest cluster that the resource depends on, itself or through its `eks.Cluster`. */
export function upstreamCluster(plan: Plan, resource: Resource): Resource | undefined {
  const upstream = withDependencies(plan, resource).find(
    ({ kind }) => kind === "cluster" || kind === "clusterComponent",
  );
  return (
    upstream && (upstream.kind === "cluster" ? plan.latest(upstream) : clusterInComponent(plan, upstream))
  );
}

/** The cluster of this stack that a Kubernetes provider talks to. */
export function clusterOfProvider(plan: Plan, provider: Resource | undefined): Resource | undefined {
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

export function clusterOfObject(plan: Plan, object: Resource): Resource | undefined {
  return clusterOfProvider(plan, plan.providerOf(object));
}

/** The cluster of a node group, a Fargate profile or an access entry. */
export function clusterOfMember(plan: Plan, member: Resource): Resource | undefined {
  const name = textAt(member.inputs, "clusterName");
  if (name === undefined) return upstreamCluster(plan, member);
  const isNamed = (cluster: Resource): boolean =>
    (textAt(cluster.inputs, "name") ?? textAt(cluster.outputs, "name")) === name;
  // Clusters in two regions or accounts may share a name, and are then on two providers.
  return (
    findCluster(plan, member, (cluster) => isNamed(cluster) && cluster.provider === member.provider) ??
    findCluster(plan, member, isNamed)
  );
}
