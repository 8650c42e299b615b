import { outermostManifest } from "../plan/manifests";
import { connection, isDefaultProvider, rendersToYaml } from "../plan/provider";
import type { Rule } from "../rule";
import { isKubernetesObject } from "../stack/resource";
import { quoted } from "./shared/wording";

export const k8sProviderNotAmbient: Rule = {
  name: "k8s-provider-not-ambient",
  displayName: "Kubernetes provider is not ambient",
  description: "In a stack with a cluster, new Kubernetes resources should name their provider.",
  remediationSteps:
    "Pass the cluster's provider in the resource's options, or set kubernetes:context in the stack's config.",
  level: "advisory",
  severity: "medium",
  tags: ["provider"],
  needsState: true,
  checkStack(plan) {
    const providers = plan.program.ofKind("provider");
    const explicit = providers.filter((provider) => !isDefaultProvider(provider));
    if (explicit.length + plan.program.ofKind("cluster").length === 0) return [];
    return providers
      .filter((provider) => isDefaultProvider(provider) && connection(plan, provider).state === "ambient")
      .filter((provider) => !provider.inputs.context && !provider.inputs.cluster && !rendersToYaml(provider))
      .flatMap((provider) => plan.program.onProvider(provider.urn))
      .filter((object) => isKubernetesObject(object) && !plan.priorOf(object))
      .map((object) => outermostManifest(plan, object) ?? object)
      .map((resource) => ({
        resource,
        consequence: `${quoted(resource)} goes to whichever cluster the machine that runs the update points at.`,
        cause:
          "it names no provider, and the default one has no kubeconfig or context in the stack's config.",
        fix: "pass the cluster's Kubernetes provider in its options, as in { provider }.",
      }));
  },
};
