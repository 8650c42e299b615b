import { MAPPING_KEYS, type MappingFault, parseMappings } from "../formats/aws-auth";
import { isRepair } from "../plan/aws-auth-write";
import type { Rule } from "../rule";
import type { Resource } from "../stack/resource";
import { keysOf, textAt } from "../stack/value";
import { listed, whereIs } from "./shared/wording";

export const awsAuthValid: Rule = {
  name: "aws-auth-valid",
  displayName: "aws-auth is valid",
  description: "New or changed entries in aws-auth must be ones that EKS can use.",
  remediationSteps:
    "Write mapRoles and mapUsers as lists whose entries have an ARN with no role path, and groups as a list.",
  level: "mandatory",
  severity: "high",
  tags: ["access"],
  checkResource(resource, plan) {
    if (resource.kind !== "awsAuth" || isRepair(plan, resource)) return undefined;
    const deployed = new Set(faultsIn(plan.priorOf(resource)).map(({ fingerprint }) => fingerprint));
    const faults = faultsIn(resource).filter(({ fingerprint }) => !deployed.has(fingerprint));
    if (faults.length === 0) return undefined;
    return {
      resource,
      consequence: `EKS will not honour part of kube-system/aws-auth ${whereIs(plan, resource)}, so those it should let in are locked out.`,
      cause: `${listed(faults.map(({ reason }) => reason))}.`,
      fix: [...new Set(faults.map(({ cure }) => cure))].join(" Also, "),
    };
  },
};

function faultsIn(awsAuth: Resource | undefined): MappingFault[] {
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
