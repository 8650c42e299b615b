import { execFault } from "../formats/exec-plugin";
import { activeUser, versionOf } from "../plan/provider";
import type { Rule } from "../rule";
import { quoted } from "./shared/wording";

export const kubeconfigExecSupported: Rule = {
  name: "kubeconfig-exec-supported",
  displayName: "Kubeconfig exec settings are supported",
  description: "The kubeconfig's exec settings must be ones that this version of the provider accepts.",
  remediationSteps: "Use exec apiVersion client.authentication.k8s.io/v1beta1, or v1 with interactiveMode.",
  level: "mandatory",
  severity: "high",
  tags: ["kubeconfig"],
  checkResource(resource, plan) {
    const user = activeUser(plan, resource);
    const fault = user && execFault(user, versionOf(resource));
    return (
      fault && {
        resource,
        consequence: `Provider ${quoted(resource)} cannot sign in, so none of its resources can be updated, refreshed or deleted.`,
        cause: `the provider rejects the kubeconfig's active user: ${fault.reason}.`,
        fix: `${fault.cure} Editing the user replaces nothing.`,
      }
    );
  },
};
