import { admin, cluster } from "../../support/building-blocks";
import type { Scenario } from "../../support/scenario";
import { says } from "../../support/says";

const RULE = "aws-auth-updates-in-place";
const at = (level) => ({ config: { [RULE]: level } });

export const scenarios: Record<string, Scenario> = {
  "the flag is off": {
    after: () => cluster(),
    options: at("advisory"),
    findings: { [RULE]: says("not-mutable") },
    fix: () => cluster({ enableConfigMapMutable: true }),
  },
  "the cluster is in API mode": {
    after: () => cluster({ authenticationMode: "API", roleMappings: undefined }),
    options: at("mandatory"),
  },
  "the remediation turns a replacement into an update": {
    inProcess: false,
    before: cluster,
    after: () => cluster({ roleMappings: [admin("ops"), admin("ci")] }),
    options: at("remediate"),
    plan: "update",
    live: "kept",
    liveData: ({ mapRoles }) => mapRoles.includes("role/ci"),
  },
  "the remediation meets an unknown kubeconfig": {
    inProcess: false,
    after: () => cluster(),
    options: at("remediate"),
    prints: /\[remediate\] +aws-auth-updates-in-place/,
  },
};
