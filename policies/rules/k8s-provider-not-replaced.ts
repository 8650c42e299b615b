import { clusterOfProvider } from "../plan/clusters";
import { rendersToYaml } from "../plan/provider";
import { providerChange, reachesSameServer } from "../plan/provider-diff";
import type { Rule } from "../rule";
import { isKubernetesObject } from "../stack/resource";
import { clusterStory } from "./shared/cluster-story";
import { providerStory } from "./shared/provider-story";
import { counted, listed, quoted } from "./shared/wording";

export const k8sProviderNotReplaced: Rule = {
  name: "k8s-provider-not-replaced",
  displayName: "Kubernetes provider is not replaced",
  description: "A Kubernetes provider with deployed resources must stay on its cluster.",
  remediationSteps:
    "Restore the kubeconfig's active cluster entry, or the provider input that the finding names.",
  level: "mandatory",
  severity: "critical",
  tags: ["provider"],
  needsState: true,
  checkResource(provider, plan) {
    const prior = provider.kind === "provider" ? plan.priorOf(provider) : undefined;
    if (!prior || rendersToYaml(prior)) return undefined;
    const live = plan.deployed
      .onProvider(prior.urn)
      .filter((object) => isKubernetesObject(object) && !object.external && !object.pendingReplacement);
    const change = providerChange(plan, prior, provider);
    if (live.length === 0 || change?.kind === "unknown") return undefined;
    const resources = `${counted(live.length, "resource")} (${listed(live.map(quoted))})`;
    const isAliased = prior.urn !== provider.urn;
    if (change && !isAliased) {
      const consequence = `This update replaces provider ${quoted(provider)}, and its ${resources} with it.`;
      return { resource: provider, consequence, ...providerStory(plan, change), canBeDeliberate: true };
    }
    if (reachesSameServer(plan, prior, provider) !== false) return undefined;
    return {
      resource: provider,
      consequence: `This update points provider ${quoted(provider)} at another cluster without moving its ${resources}. State will say that they exist there.`,
      ...(clusterStory(plan, clusterOfProvider(plan, prior)) ?? {
        cause: `the kubeconfig's server changes, and ${change ? "an alias" : "a constant clusterIdentifier"} hides that from the engine.`,
        fix: "restore the server. If it is the same cluster at a new address, waive this once.",
      }),
      canBeDeliberate: true,
    };
  },
};
