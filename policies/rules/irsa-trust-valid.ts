import { isDeepStrictEqual } from "node:util";
import { quoted } from "../explain/wording";
import { irsaFault, irsaFaultInText } from "../formats/trust-policy";
import { parseYaml } from "../formats/yaml";
import type { Desired } from "../model/resource";
import { contains, SEALED, UNKNOWN, type Value } from "../model/value";
import type { Plan } from "../plan/plan";
import { Role } from "../providers/aws/iam";
import { type Finding, onDeclared, type Rule } from "../rule";

export const irsaTrustValid: Rule = {
  name: "irsa-trust-valid",
  displayName: "Service account trust policy is valid",
  description: "A role that trusts an EKS OIDC provider must be one that a pod can assume.",
  remediationSteps:
    "Allow sts:AssumeRoleWithWebIdentity, and test <issuer>:sub against system:serviceaccount:<namespace>:<name>.",
  protects: "Workloads, their data and their roles",
  reports: "A trust policy that no pod can match",
  stopsWithNoPreview: "yes",
  level: "mandatory",
  severity: "high",
  tags: ["irsa"],
  checks: [onDeclared([Role], check)],
};

function check(role: Desired<Role>, plan: Plan): Finding | undefined {
  // With no state, nothing tells a changed role from one that has been there for years.
  const isStateMissing = plan.state.problem && !plan.state.resources;
  const policy = isStateMissing ? undefined : role.inputs.assumeRolePolicy;
  if (contains(policy, UNKNOWN) || contains(policy, SEALED)) return undefined;
  const fault = typeof policy === "string" ? irsaFaultInText(policy) : irsaFault(policy);
  if (!fault || isDeepStrictEqual(meaningOf(policy), meaningOf(plan.priorOf(role)?.inputs.assumeRolePolicy)))
    return undefined;
  return {
    id: "untrusted",
    resource: role,
    consequence: fault.isDoubtful
      ? `This update gives role ${quoted(role)} a trust policy that a pod's service account token may not match.`
      : `This update gives role ${quoted(role)} a trust policy that no pod can match. AWS either refuses the policy, or denies every request.`,
    cause: `${fault.reason}.`,
    fix: fault.cure,
    onlyWarns: fault.isDoubtful,
  };
}

/** New spacing or another order of keys is no change. */
function meaningOf(policy: Value): unknown {
  const parsed = typeof policy === "string" ? parseYaml(policy) : undefined;
  return parsed?.ok ? parsed.value : policy;
}
