import { explainClusterReplacement, explainRegion } from "../explain/cluster";
import { clusterName } from "../explain/wording";
import { clustersMovedBy } from "../inventory/cluster-fate";
import type { Explanation } from "../model/explanation";
import type { Plan } from "../plan/plan";
import { AwsProvider } from "../providers/aws/aws-type";
import { Cluster } from "../providers/aws/cluster";
import { type Finding, onDeclared, onLost, type Rule } from "../rule";

export const clusterNotReplaced: Rule = {
  name: "cluster-not-replaced",
  displayName: "Cluster is not replaced",
  description: "A deployed EKS cluster must not be replaced.",
  remediationSteps: "Restore the input that the finding names. For a deliberate replacement, add a waiver.",
  protects: "The cluster, its key and its network",
  reports: "An input that replaces the cluster",
  stopsWithNoPreview: "yes",
  level: "mandatory",
  severity: "critical",
  tags: ["cluster"],
  needsState: true,
  isOwnStackOnly: true,
  checks: [
    onLost([Cluster], (step, plan) =>
      step.op === "replace" ? finding(plan, step.desired, explainClusterReplacement(plan, step)) : undefined,
    ),
    // Once the provider is replaced, even undoing the change replaces the cluster. So with no preview, stop it first.
    onDeclared(
      [AwsProvider],
      (provider, plan) =>
        clustersMovedBy(plan, provider).map((cluster) => ({
          ...finding(plan, cluster, explainRegion(plan, cluster)),
          reason: "provider",
        })),
      "preview",
    ),
  ],
};

function finding(plan: Plan, resource: Cluster, explanation: Explanation): Finding {
  const old = plan.pairOf(resource).prior?.retainOnDelete
    ? "retainOnDelete leaves the old one running, and billed, outside the stack."
    : "Everything that runs on it is lost.";
  const consequence = `This update replaces ${clusterName(plan, resource)} with an empty one. ${old}`;
  return { id: "replaced", resource, consequence, ...explanation, canBeDeliberate: true };
}
