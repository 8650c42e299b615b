import { optionOn } from "../explain/option-fix";
import { clusterName } from "../explain/wording";
import { phrase, setting } from "../formats/phrase";
import type { Desired } from "../model/resource";
import type { Plan } from "../plan/plan";
import { Cluster } from "../providers/aws/cluster";
import { type Finding, onDeclared, type Rule } from "../rule";

export const clusterIsProtected: Rule = {
  name: "cluster-is-protected",
  displayName: "Cluster is protected",
  description: "A cluster should have Pulumi's protect option, or EKS's deletion protection.",
  remediationSteps:
    "Set protect: true on the EKS cluster itself. Under eks.Cluster, use the transform that the finding prints.",
  protects: "The cluster, its key and its network",
  reports: "A cluster that `pulumi destroy` would delete",
  stopsWithNoPreview: "yes",
  level: "disabled",
  severity: "medium",
  tags: ["on-request", "cluster"],
  checks: [onDeclared([Cluster], check)],
};

function check(cluster: Desired<Cluster>, plan: Plan): Finding | undefined {
  if (cluster.protect || (cluster.inputs.deletionProtection ?? false) !== false) return undefined;
  return {
    id: "unprotected",
    resource: cluster,
    consequence: `Nothing stops \`pulumi destroy\`, or an update with no preview, from deleting ${clusterName(plan, cluster)}.`,
    cause: "it has neither the protect option nor deletionProtection.",
    // On eks.Cluster the option would protect every child, and no access entry could then be removed.
    fix: phrase`set ${optionOn(plan, cluster, "protect", "it")}. From aws 7.5, ${setting("deletionProtection", true)} also guards it outside Pulumi.`,
    canBeDeliberate: true,
  };
}
