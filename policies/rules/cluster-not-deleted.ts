import { explainClusterDeletion } from "../explain/cluster";
import { oldCopyFinding } from "../explain/old-copy";
import { clusterName } from "../explain/wording";
import { oldCopyOf } from "../plan/old-copies";
import type { Plan } from "../plan/plan";
import { isLeftAlone, type Loss } from "../plan/step";
import { Cluster } from "../providers/aws/cluster";
import { type Finding, onLost, onProgram, type Rule } from "../rule";

export const clusterNotDeleted: Rule = {
  name: "cluster-not-deleted",
  displayName: "Cluster is not deleted",
  description: "A deployed EKS cluster must not be removed from the program.",
  remediationSteps: "Add an alias after a rename. For a deliberate teardown, add a waiver.",
  protects: "The cluster, its key and its network",
  reports: "A cluster that is removed from the program",
  stopsWithNoPreview: "no",
  level: "mandatory",
  severity: "critical",
  tags: ["cluster"],
  needsState: true,
  isOwnStackOnly: true,
  checks: [
    onLost([Cluster], check),
    onProgram((plan) =>
      plan.program
        .of(Cluster)
        .filter((cluster) => oldCopyOf(plan, cluster))
        .map(oldCopyFinding),
    ),
  ],
};

function check(loss: Loss<Cluster>, plan: Plan): Finding | undefined {
  const { op, prior } = loss;
  if (op !== "delete" || isLeftAlone(loss)) return undefined;
  return {
    id: "deleted",
    resource: prior,
    consequence: `This update deletes ${clusterName(plan, prior)} and everything that runs on it.`,
    ...explainClusterDeletion(plan, prior),
    canBeDeliberate: true,
  };
}
