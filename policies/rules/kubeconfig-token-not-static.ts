import { quoted } from "../explain/wording";
import { isEksToken } from "../formats/eks-token";
import type { Resource } from "../model/resource";
import type { Plan } from "../plan/plan";
import { activeUser, KubernetesProvider } from "../providers/kubernetes/provider";
import { type Finding, onDeclared, type Rule } from "../rule";

export const kubeconfigTokenNotStatic: Rule = {
  name: "kubeconfig-token-not-static",
  displayName: "Kubeconfig token is not static",
  description: "A kubeconfig should fetch its EKS token rather than hold one.",
  remediationSteps: "Replace the user's token with an exec section that runs aws eks get-token.",
  protects: "The stack's way to the cluster",
  reports: "An EKS token that will expire",
  stopsWithNoPreview: "no",
  level: "advisory",
  severity: "medium",
  tags: ["kubeconfig"],
  checks: [onDeclared([KubernetesProvider], check)],
};

function check(resource: Resource, plan: Plan): Finding | undefined {
  if (!isEksToken(activeUser(plan, resource)?.token ?? "")) return undefined;
  return {
    id: "static",
    resource,
    consequence: `Provider ${quoted(resource)} loses access within 15 minutes: during a long update, or before the next refresh or destroy.`,
    cause: "the kubeconfig's active user holds an EKS token, and state keeps it after it has expired.",
    fix: "replace token with an exec section that runs `aws eks get-token --cluster-name <name>`. Editing the user replaces nothing.",
  };
}
