import { canonicalEndpoint } from "../formats/endpoint";
import type { Resource } from "../model/resource";
import { textOf } from "../model/value";
import type { Plan } from "../plan/plan";
import { replacementOf } from "../plan/predict";
import {
  connection,
  type KubernetesProvider,
  providerOfObject,
  rendersToYaml,
  serverOf,
} from "../providers/kubernetes/provider";
import { survivingCluster } from "./cluster-fate";
import { clusterOfProvider } from "./clusters";

/** Equal for two resources that, as far as can be told, are on one cluster. */
export function locationOf(plan: Plan, object: Resource): string | undefined {
  const provider = providerOfObject(plan, object);
  return provider && locationOfProvider(plan, provider);
}

export function locationOfProvider(plan: Plan, provider: KubernetesProvider): string {
  const { state } = connection(plan, provider);
  if (rendersToYaml(provider)) return provider.urn;
  // The engine cannot compare what it cannot read. It keeps the provider, and deletes through its new kubeconfig.
  const successor =
    provider.side === "deployed" && state !== "active" ? plan.successorOf(provider) : undefined;
  if (successor && serverOf(plan, successor) && !replacementOf(plan, successor))
    return locationOfProvider(plan, successor);
  const reached = provider.inStack && state === "sealed" ? clusterOfProvider(plan, provider) : undefined;
  const endpoint = reached && textOf((plan.pairOf(reached).prior ?? reached).outputs.endpoint);
  if (endpoint) return canonicalEndpoint(endpoint);
  if (state === "ambient") return JSON.stringify([provider.inputs.context, provider.inputs.cluster]);
  const prior = provider.side === "desired" ? plan.priorOf(provider) : undefined;
  if (!prior || state === "active") return serverOf(plan, provider) ?? provider.urn;
  // An unknown kubeconfig most likely resolves to the old server, unless that cluster goes.
  const cluster = clusterOfProvider(plan, prior);
  return !cluster || survivingCluster(plan, cluster)
    ? locationOfProvider(plan, prior)
    : `new ${provider.urn}`;
}
