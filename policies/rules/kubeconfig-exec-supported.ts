import { quoted } from "../explain/wording";
import { awsIdentityOf, type ExecFault, execFault } from "../formats/exec-plugin";
import type { Desired } from "../model/resource";
import type { Plan } from "../plan/plan";
import { activeUser, connection, KubernetesProvider, rendersToYaml } from "../providers/kubernetes/provider";
import { versionOf } from "../providers/version";
import { type Finding, onDeclared, type Rule } from "../rule";

export const kubeconfigExecSupported: Rule = {
  name: "kubeconfig-exec-supported",
  displayName: "Kubeconfig exec settings are supported",
  description: "The kubeconfig's exec settings must be ones that this version of the provider accepts.",
  remediationSteps: "Use exec apiVersion client.authentication.k8s.io/v1beta1, or v1 with interactiveMode.",
  protects: "The stack's way to the cluster",
  reports: "Exec settings that the provider rejects",
  stopsWithNoPreview: "yes",
  level: "mandatory",
  severity: "high",
  tags: ["kubeconfig"],
  checks: [onDeclared([KubernetesProvider], check)],
};

function check(resource: Desired<KubernetesProvider>, plan: Plan): Finding | undefined {
  if (rendersToYaml(resource)) return undefined;
  const fault = faultOf(resource, plan);
  if (!fault) return changedIdentity(resource, plan);
  return {
    id: "rejected",
    resource,
    consequence: `Provider ${quoted(resource)} cannot sign in, so none of its resources can be updated, refreshed or deleted.`,
    cause: `the kubeconfig's active user does not work: ${fault.reason}.`,
    fix: `${fault.cure} Editing the user replaces nothing.`,
  };
}

function faultOf(provider: Desired<KubernetesProvider>, plan: Plan): ExecFault | undefined {
  const reached = connection(plan, provider);
  if (reached.state !== "active") return undefined;
  if (reached.user) return execFault(reached.user, versionOf(provider));
  // client-go sends no credentials without TLS, so there a user would make no difference.
  if (!reached.isUserMissing || reached.cluster.server.startsWith("http://")) return undefined;
  return {
    reason: "its context names a user that is not among its users",
    cure: "spell the context's user as it is under users.",
  };
}

function changedIdentity(provider: Desired<KubernetesProvider>, plan: Plan): Finding | undefined {
  const prior = plan.priorOf(provider);
  if (!prior || connection(plan, provider).state !== "active") return undefined;
  const before = awsIdentityOf(activeUser(plan, prior));
  const after = awsIdentityOf(activeUser(plan, provider));
  const changed = (["profile", "role"] as const).find((part) => before[part] && before[part] !== after[part]);
  if (!changed) return undefined;
  return {
    id: "identity",
    resource: provider,
    consequence: `This update makes provider ${quoted(provider)} sign in as someone else, so it may get Unauthorized.`,
    cause: `its kubeconfig ${after[changed] ? "changes" : "loses"} the AWS ${changed} that it was deployed with.`,
    fix: `restore the ${changed} in the user's exec settings, or first give the new identity access to the cluster.`,
    onlyWarns: true,
  };
}
