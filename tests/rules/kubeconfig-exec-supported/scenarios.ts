import { match } from "node:assert";
import { exec, kubeconfig, provider, settings } from "../../support/building-blocks";
import { onBothClis, type Scenario } from "../../support/scenario";
import { says } from "../../support/says";

const RULE = "kubeconfig-exec-supported";
const signingInWith = (user) => provider({ kubeconfig: kubeconfig({}, user) });

const rejected = (after, reason): Scenario => ({
  standInsOnly: true,
  after,
  findings: { [RULE]: reason },
  fix: () =>
    signingInWith(exec("v1", { interactiveMode: "Never", env: [{ name: "AWS_PROFILE", value: "prod" }] })),
});
const as = (more) => () => signingInWith(exec("v1beta1", more));
const PROFILE = { env: [{ name: "AWS_PROFILE", value: "prod" }] };

export const scenarios: Record<string, Scenario> = {
  "exec is v1alpha1": {
    standInsOnly: true,
    after: () => signingInWith(exec("v1alpha1")),
    findings: { [RULE]: says("rejected", "v1alpha1", "3.19.4") },
    fix: () => signingInWith(exec("v1beta1")),
  },
  "the real provider rejects v1alpha1": {
    hasNoPlan: true,
    inProcess: false,
    after: () => settings({ provider: signingInWith(exec("v1alpha1")) }),
    findings: { [RULE]: says("rejected", "v1alpha1") },
    prints: /invalid apiVersion "client.authentication.k8s.io\/v1alpha1"/,
    fix: [
      () => settings({ provider: signingInWith(exec("v1beta1")) }),
      () => settings({ provider: signingInWith(exec("v1", { interactiveMode: "Never" })) }),
    ],
  },
  "v1 has no interactiveMode": rejected(() => signingInWith(exec("v1")), /add interactiveMode: Never/),
  "exec has no command": rejected(as({ command: "" }), /set exec.command/),
  "a variable has no name": rejected(as({ env: [{ AWS_PROFILE: "prod" }] }), /write each entry as/),
  "auth-provider stands beside exec": rejected(
    () => signingInWith({ ...exec("v1beta1"), "auth-provider": {} }),
    /remove auth-provider/,
  ),
  "the update repairs it": {
    standInsOnly: true,
    before: () => signingInWith(exec("v1alpha1")),
    after: () => signingInWith(exec("v1beta1")),
  },
  ...onBothClis({
    "interactiveMode is Always": {
      inProcess: false,
      async meanwhile(stack) {
        const program = { file: __filename, path: ["scenarios", "interactiveMode is Always", "after"] };
        match(
          (await stack.upWithoutPreview(program, { pack: false })).output,
          /exec plugin cannot support interactive mode/,
        );
      },
      after: () => settings({ provider: as({ interactiveMode: "Always" })() }),
      findings: { [RULE]: /a provider has no terminal/ },
      fix: () => settings({ provider: as({ interactiveMode: "Never" })() }),
    },
    "the context names a missing user": rejected(
      () => provider({ kubeconfig: kubeconfig().replace('"user":"main"', '"user":"mian"') }),
      /names a user that is not among its users/,
    ),
    "the kubeconfig loses its AWS profile": {
      standInsOnly: true,
      before: as(PROFILE),
      after: as({}),
      warns: { [RULE]: says("identity") },
      fix: as({ args: ["--profile=prod"] }),
    },
    "the kubeconfig changes its AWS role": {
      standInsOnly: true,
      before: as({ args: ["--role-arn", "ops"] }),
      after: as({ args: ["--role", "ci"] }),
      warns: { [RULE]: says("identity") },
      fix: "undo",
    },
  }),
};
