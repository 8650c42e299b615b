import { mutableFix, whyReplaced } from "../explain/mutable-fix";
import { whereIs } from "../explain/wording";
import { modeAfter } from "../inventory/aws-auth/mode";
import { isRepair, repairWait } from "../inventory/aws-auth/repair";
import { clusterOfProvider, componentOf } from "../inventory/clusters";
import type { Desired } from "../model/resource";
import type { Plan } from "../plan/plan";
import { AwsAuth } from "../providers/kubernetes/config";
import { updatesDataInPlace } from "../providers/kubernetes/config-map-diff";
import { isPatch } from "../providers/kubernetes/object";
import {
  hasMutableConfigMaps,
  knowsMutableConfigMaps,
  KubernetesProvider,
  providerOfObject,
  rendersToYaml,
} from "../providers/kubernetes/provider";
import { type Finding, onDeclared, type Rule, type Settings } from "../rule";

export const awsAuthUpdatesInPlace: Rule = {
  name: "aws-auth-updates-in-place",
  displayName: "aws-auth updates in place",
  description: "The provider of aws-auth should edit it in place rather than replace it.",
  remediationSteps: "Set enableConfigMapMutable: true on eks.Cluster, or set this policy to remediate.",
  protects: "Access through aws-auth",
  reports: "A cluster one edit from an outage; it can also remediate",
  stopsWithNoPreview: "yes",
  level: "disabled",
  severity: "medium",
  tags: ["access"],
  remediate(provider, plan) {
    const canHelp =
      KubernetesProvider.is(provider) && isMadeForAwsAuth(plan, provider) && knowsMutableConfigMaps(provider);
    return canHelp && readsAwsAuth(plan, provider) && !hasMutableConfigMaps(plan, provider)
      ? { enableConfigMapMutable: "true" }
      : undefined;
  },
  checks: [onDeclared([AwsAuth], check, repairWait)],
};

function check(resource: Desired<AwsAuth>, plan: Plan, { remediating }: Settings): Finding | undefined {
  const provider = isPatch(resource) ? undefined : providerOfObject(plan, resource);
  if (!provider || updatesDataInPlace(plan, resource, provider) || !readsAwsAuth(plan, provider))
    return undefined;
  if (isRepair(plan, resource)) return undefined;
  return {
    id: "not-mutable",
    resource,
    consequence: `This cluster is one edit from an outage: any change to the mappings ${whereIs(plan, resource)} deletes aws-auth and creates it again.`,
    cause: `${whyReplaced(resource, provider)}.`,
    fix: mutableFix(plan, resource, provider),
    // At this level the engine would block what the remediation cannot reach, though nothing has changed.
    onlyWarns: remediating,
  };
}

const isMadeForAwsAuth = (plan: Plan, provider: KubernetesProvider): boolean =>
  provider.name.endsWith("-eks-k8s") && componentOf(plan, provider) !== undefined;
const readsAwsAuth = (plan: Plan, provider: KubernetesProvider): boolean =>
  !rendersToYaml(provider) && modeAfter(plan, clusterOfProvider(plan, provider)) !== "API";
