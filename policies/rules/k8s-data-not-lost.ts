import { dataStays } from "../checks/storage/data.check";
import { appsStay, operatorsKeepClaims } from "../checks/storage/owners.check";
import { heldBy } from "../checks/storage/volumes";
import { callbacksOf } from "../evaluate/state-check";
import { named } from "../explain/wording";
import type { Desired } from "../model/resource";
import { differs } from "../model/value";
import type { Plan } from "../plan/plan";
import { ownLossOf } from "../plan/predict";
import { chartName } from "../providers/kubernetes/chart";
import { Release } from "../providers/kubernetes/cluster-wide";
import { type Finding, onDeclared, type Rule } from "../rule";

export const k8sDataNotLost: Rule = {
  name: "k8s-data-not-lost",
  displayName: "Kubernetes data is not lost",
  description: "An update must not delete a claim, a volume, or what holds them.",
  remediationSteps:
    "Undo the change, or first set the volume's reclaim policy to Retain and take a snapshot.",
  protects: "Workloads, their data and their roles",
  reports: "The loss of a claim or volume, or of what holds one",
  stopsWithNoPreview: "partly",
  level: "mandatory",
  severity: "critical",
  tags: ["workloads"],
  needsState: true,
  checks: [
    // Data that is already lost leaves no trace for an audit.
    ...callbacksOf(dataStays, appsStay, operatorsKeepClaims).filter(({ on }) => on !== "audit"),
    onDeclared([Release], otherChart),
  ],
};

function otherChart(release: Desired<Release>, plan: Plan): Finding | undefined {
  const prior = plan.priorOf(release);
  if (!prior || ownLossOf(plan, release) || !differs(chartName(prior), chartName(release))) return undefined;
  if (heldBy(prior, "PersistentVolumeClaim", "CustomResourceDefinition") === 0) return undefined;
  return {
    id: "chart",
    resource: release,
    consequence: `Giving ${named(release)} another chart deletes each claim or CRD that the new one does not render under the same name.`,
    cause: "its chart changes.",
    fix: "keep the chart, or first annotate them with helm.sh/resource-policy: keep.",
    onlyWarns: true,
  };
}
