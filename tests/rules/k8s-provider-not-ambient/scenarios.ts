import { provider, settings } from "../../support/building-blocks";
import { onBothClis, type Scenario } from "../../support/scenario";
import { says } from "../../support/says";

const RULE = "k8s-provider-not-ambient";

export const scenarios: Record<string, Scenario> = {
  "a resource names no provider, beside an explicit one": {
    standInsOnly: true,
    after: () => [provider(), settings({})],
    findings: { [RULE]: says("resource", '"settings"') },
    fix: () => settings({ provider: provider() }),
  },
  "the stack uses only the ambient provider": { standInsOnly: true, after: () => settings({}) },
  "the default provider is set in stack config": {
    inProcess: false,
    standInsOnly: true,
    after: () => [provider(), settings({})],
    options: { flags: ["--config", "kubernetes:context=prod"] },
  },
  "it is already deployed": {
    standInsOnly: true,
    before: () => settings({}),
    after: () => [provider(), settings({})],
  },
  ...onBothClis({
    "a new explicit provider names no cluster": {
      standInsOnly: true,
      after: () => settings({ provider: provider({ kubeconfig: undefined }) }),
      findings: { [RULE]: says("provider", '"k8s"') },
      fix: () => settings({ provider: provider() }),
    },
  }),
};
