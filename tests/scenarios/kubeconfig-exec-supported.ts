import { exec, kubeconfig, provider, settings } from "../support/building-blocks";
import type { Scenario } from "../support/scenario";

const RULE = "kubeconfig-exec-supported";
const signingInWith = (user) => provider({ kubeconfig: kubeconfig({}, user) });

export const scenarios: Record<string, Scenario> = {
  "exec is v1alpha1": {
    only: "stand-ins",
    after: () => signingInWith(exec("v1alpha1")),
    findings: { [RULE]: /v1alpha1, which provider 3.19.4 dropped/ },
    fix: () => signingInWith(exec("v1beta1")),
  },
  "the real provider rejects v1alpha1": {
    only: "cluster",
    after: () => settings({ provider: signingInWith(exec("v1alpha1")) }),
    findings: { [RULE]: /v1alpha1/ },
    prints: /invalid apiVersion "client.authentication.k8s.io\/v1alpha1"/,
    fix: [
      () => settings({ provider: signingInWith(exec("v1beta1")) }),
      () => settings({ provider: signingInWith(exec("v1", { interactiveMode: "Never" })) }),
    ],
  },
  "the update repairs it": {
    only: "stand-ins",
    before: () => signingInWith(exec("v1alpha1")),
    after: () => signingInWith(exec("v1beta1")),
  },
};
