import { explainCluster } from "../explain/cluster";
import { clusterName, counted, quoted } from "../explain/wording";
import { dependsOn, phrase } from "../formats/phrase";
import { clusterAtServer, componentOf } from "../inventory/clusters";
import type { Desired, Resource } from "../model/resource";
import { withDependencies } from "../plan/dependencies";
import type { Plan } from "../plan/plan";
import { replacementOf } from "../plan/predict";
import { KubernetesObject } from "../providers/kubernetes/object";
import { KubernetesProvider, serverOf } from "../providers/kubernetes/provider";
import { type Finding, onDeclared, type Rule } from "../rule";

export const teardownOrderSafe: Rule = {
  name: "teardown-order-safe",
  displayName: "Teardown order is safe",
  description: "Kubernetes resources should be deleted before their cluster.",
  remediationSteps:
    "Build the kubeconfig from the cluster's outputs, or add dependsOn to the provider. Remove a cluster's resources before the cluster.",
  protects: "The stack's way to the cluster",
  reports: "A cluster that may go before its resources",
  stopsWithNoPreview: "no",
  level: "advisory",
  severity: "medium",
  tags: ["provider", "cluster"],
  checks: [onDeclared([KubernetesProvider], (provider, plan) => check(plan, provider), "program")],
};

function check(plan: Plan, provider: Desired<KubernetesProvider>): Finding | undefined {
  const server = serverOf(plan, provider);
  const cluster = server ? clusterAtServer(plan, provider, server) : undefined;
  const objects = plan.program.onProvider(provider.urn).filter(KubernetesObject.is);
  if (!cluster || objects.length === 0 || (cluster.side === "deployed" && cluster.external)) return undefined;
  const name = clusterName(plan, cluster);

  const comesAfter = (resource: Resource): boolean =>
    withDependencies(plan, resource).some(
      (upstream) => upstream === cluster || upstream === componentOf(plan, cluster),
    );
  // The engine asks no cluster to delete a retained object, and a retained cluster goes on answering.
  if (plan.pairOf(cluster).prior?.retainOnDelete) return undefined;
  const deletable = objects.filter((object) => !plan.priorOf(object)?.retainOnDelete);
  const explanation = plan.pairOf(cluster).prior && explainCluster(plan, cluster);
  // In a real update the provider may already hold the endpoint of the cluster's replacement.
  if (explanation && !(replacementOf(plan, cluster) && comesAfter(provider))) {
    const later =
      deletable.length > 0
        ? "Every later update and destroy fails on them."
        : "They are retained, so they can still be removed, but a refresh or a change of them fails.";
    const consequence = `This update leaves ${counted(objects.length, "resource")} of provider ${quoted(provider)} in state after ${name} is gone. ${later}`;
    return { id: "stranded", resource: provider, consequence, ...explanation };
  }
  const unordered =
    cluster.side === "deployed" || comesAfter(provider)
      ? []
      : deletable.filter((object) => !comesAfter(object));
  if (unordered.length === 0) return undefined;
  return {
    id: "unordered",
    resource: provider,
    consequence: `\`pulumi destroy\` may delete ${name} before ${counted(unordered.length, "resource")} on it, and then fail on them for good.`,
    cause: `provider ${quoted(provider)} reaches the cluster through a kubeconfig that does not depend on it.`,
    fix: phrase`build the kubeconfig from the cluster's outputs, or add ${dependsOn("cluster")} to the provider's options.`,
  };
}
