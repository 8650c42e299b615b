import { isDeepStrictEqual } from "node:util";
import { irsaFault } from "../formats/trust-policy";
import { parseYaml } from "../formats/yaml";
import type { Rule } from "../rule";
import type { Resource } from "../stack/resource";
import { contains, SEALED, UNKNOWN } from "../stack/value";
import { quoted } from "./shared/wording";

export const irsaTrustValid: Rule = {
  name: "irsa-trust-valid",
  displayName: "Service account trust policy is valid",
  description: "A role that trusts an EKS OIDC provider must be one that a pod can assume.",
  remediationSteps:
    "Allow sts:AssumeRoleWithWebIdentity, and test <issuer>:sub against system:serviceaccount:<namespace>:<name>.",
  level: "mandatory",
  severity: "high",
  tags: ["irsa"],
  checkResource(role, plan) {
    // With no state, nothing tells a changed role from one that has been there for years.
    const isStateMissing = plan.state.problem && !plan.state.resources;
    const document = role.kind === "role" && !isStateMissing ? trustPolicyOf(role) : undefined;
    const fault = irsaFault(document);
    if (!fault || isDeepStrictEqual(document, trustPolicyOf(plan.priorOf(role)))) return undefined;
    return {
      resource: role,
      consequence: `No pod can assume role ${quoted(role)}: AWS accepts its trust policy, then denies every request.`,
      cause: `${fault.reason}.`,
      fix: fault.cure,
    };
  },
};

function trustPolicyOf(role: Resource | undefined): unknown {
  const policy = role?.inputs.assumeRolePolicy ?? role?.inputs.assumeRolePolicyDocument;
  if (typeof policy !== "string")
    return contains(policy, UNKNOWN) || contains(policy, SEALED) ? undefined : policy;
  // Most roles trust something else, and a stack may have thousands.
  const parsed = policy.includes("oidc-provider") ? parseYaml(policy) : undefined;
  return parsed?.ok ? parsed.value : undefined;
}
