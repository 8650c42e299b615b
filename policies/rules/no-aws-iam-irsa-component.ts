import { quoted } from "../explain/wording";
import type { DesiredResource } from "../model/resource";
import type { Plan } from "../plan/plan";
import { IrsaComponent } from "../providers/components";
import { type Finding, onDeclared, type Rule } from "../rule";

const PLAIN_ROLE =
  'use a plain aws.iam.Role whose trust policy allows sts:AssumeRoleWithWebIdentity for Principal.Federated = the OIDC provider\'s ARN, under StringEquals {"<issuer>:sub": "system:serviceaccount:<namespace>:<name>"}.';

export const noAwsIamIrsaComponent: Rule = {
  name: "no-aws-iam-irsa-component",
  displayName: "No aws-iam service account role component",
  description: "The RoleForServiceAccountsEks component of aws-iam must not be used.",
  remediationSteps: "Replace the component with a plain aws.iam.Role that has a web identity trust policy.",
  protects: "A preview that can be trusted",
  reports: "A component that wedges its stack",
  stopsWithNoPreview: "yes",
  level: "mandatory",
  severity: "high",
  tags: ["irsa"],
  checks: [onDeclared([IrsaComponent], check)],
};

function check(resource: DesiredResource, plan: Plan): Finding {
  const ifStuck = plan.priorOf(resource)
    ? "The stack is already stuck: remove the component from the program, and the next update deletes its role."
    : "If a stack is already stuck on it, remove it from the program.";
  return {
    id: "component",
    resource,
    consequence: `Component ${quoted(resource)} previews cleanly, then fails its own update and every later preview.`,
    cause: "the component cannot marshal its role output once the role exists, in every release up to 0.2.0.",
    fix: `${PLAIN_ROLE} ${ifStuck}`,
  };
}
