import { exec, kubeconfig, provider } from "../../support/building-blocks";
import type { Scenario } from "../../support/scenario";
import { says } from "../../support/says";

const signingInWith = (user) => provider({ kubeconfig: kubeconfig({}, user) });

export const scenarios: Record<string, Scenario> = {
  "it holds an EKS token": {
    after: () => signingInWith({ token: "k8s-aws-v1.bWFkZS11cA" }),
    findings: { "kubeconfig-token-not-static": says("static", "15") },
    fix: () => signingInWith(exec("v1beta1")),
  },
  "it holds a service account's token": { after: () => provider() },
};
