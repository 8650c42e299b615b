import { provider, settings } from "../support/building-blocks";
import type { Scenario } from "../support/scenario";

const RULE = "k8s-provider-not-ambient";

export const scenarios: Record<string, Scenario> = {
  "a resource names no provider, beside an explicit one": {
    only: "stand-ins",
    after: () => [provider(), settings({})],
    findings: { [RULE]: /"settings" goes to whichever cluster/ },
    fix: () => settings({ provider: provider() }),
  },
  "the stack uses only the ambient provider": { only: "stand-ins", after: () => settings({}) },
  "the default provider is set in stack config": {
    only: "stand-ins",
    after: () => [provider(), settings({})],
    options: { flags: ["--config", "kubernetes:context=prod"] },
  },
  "it is already deployed": {
    only: "stand-ins",
    before: () => settings({}),
    after: () => [provider(), settings({})],
  },
};
