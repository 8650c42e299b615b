import { holdsSecret, listedPhrases, whereIs } from "../explain/wording";
import { MAPPING_KEYS, type MappingFault, parseMappings } from "../formats/aws-auth";
import { phrase, quote, type Text } from "../formats/phrase";
import { modeAfter } from "../inventory/aws-auth/mode";
import { isRepair, textWait } from "../inventory/aws-auth/repair";
import { clusterOfObject } from "../inventory/clusters";
import type { Desired } from "../model/resource";
import { keysOf, textAt } from "../model/value";
import type { Plan } from "../plan/plan";
import { AwsAuth } from "../providers/kubernetes/config";
import { type Finding, onDeclared, type Rule } from "../rule";

export const awsAuthValid: Rule = {
  name: "aws-auth-valid",
  displayName: "aws-auth is valid",
  description: "New or changed entries in aws-auth must be ones that EKS can use.",
  remediationSteps:
    "Write mapRoles and mapUsers as lists whose entries have an ARN with no role path, and groups as a list.",
  protects: "Access through aws-auth",
  reports: "Entries that EKS would drop or never match",
  stopsWithNoPreview: "yes",
  level: "mandatory",
  severity: "high",
  tags: ["access"],
  checks: [onDeclared([AwsAuth], check, textWait)],
};

function check(resource: Desired<AwsAuth>, plan: Plan): Finding | undefined {
  const deployed = new Set(faultsIn(plan.priorOf(resource)).map(({ fingerprint }) => fingerprint));
  const faults = faultsIn(resource).filter(({ fingerprint }) => !deployed.has(fingerprint));
  if (faults.length === 0) return undefined;
  const isIgnored = modeAfter(plan, clusterOfObject(plan, resource)) === "API";
  const describe = ({ reason, arn }: MappingFault): Text =>
    arn && !holdsSecret(plan, resource) ? phrase`${reason} (${quote(arn)})` : reason;
  return {
    id: "invalid",
    resource,
    consequence: isIgnored
      ? `This update writes an invalid entry to kube-system/aws-auth ${whereIs(plan, resource)}. That does no harm, since the cluster is in API mode.`
      : `This update writes an entry to kube-system/aws-auth ${whereIs(plan, resource)} that EKS will not honour. Those whom it should let in are locked out.`,
    cause: phrase`${listedPhrases(faults.map(describe))}.`,
    fix: [...new Set(faults.map(({ cure }) => cure))].join(" Also, "),
    onlyWarns: isIgnored || isRepair(plan, resource),
  };
}

function faultsIn(awsAuth: AwsAuth | undefined): MappingFault[] {
  return keysOf(awsAuth?.inputs.data).flatMap((written) => {
    const key = MAPPING_KEYS.find((name) => name.toLowerCase() === written.toLowerCase());
    const text = textAt(awsAuth?.inputs, "data", written);
    if (!key || text === undefined) return [];
    if (key === written) return parseMappings(key, text).faults;
    return [
      { fingerprint: written + text, reason: `EKS ignores the key ${written}`, cure: `spell it ${key}.` },
    ];
  });
}
