import { admin, awsAuth, cluster, provider, roleArn, viewer } from "../support/building-blocks";
import type { Scenario } from "../support/scenario";

const RULE = "aws-auth-keeps-users";
const mutable = (roleMappings, more = {}) =>
  cluster({ enableConfigMapMutable: true, instanceRoles: [], roleMappings, ...more });
const migrating = (roleMappings, accessEntries = {}) =>
  mutable(roleMappings, { authenticationMode: "API_AND_CONFIG_MAP", accessEntries });
const entry = (name, more = {}) => ({ [name]: { principalArn: roleArn(name), ...more } });

export const scenarios: Record<string, Scenario> = {
  "the last admin is dropped": {
    before: () => mutable([admin("ops"), viewer("dev")]),
    after: () => mutable([viewer("dev")]),
    findings: { [RULE]: /leaves no admin[^]*takes system:masters from arn:aws:iam::111122223333:role\/ops/ },
    fix: () => mutable([viewer("dev"), admin("sre")]),
  },
  "someone else is dropped in CONFIG_MAP mode": {
    before: () => mutable([admin("ops"), viewer("dev")]),
    after: () => mutable([admin("ops")]),
  },
  "an entry that grants nothing overrides a mapping": {
    before: () => migrating([admin("ops"), viewer("dev")]),
    after: () => migrating([admin("ops"), viewer("dev")], entry("dev")),
    findings: { [RULE]: /access entry "prod-dev" has no policy and no group/ },
    fix: () => migrating([admin("ops"), viewer("dev")], entry("dev", { kubernetesGroups: ["viewers"] })),
  },
  "the mappings go and the mode moves to API at once": {
    before: () => migrating([viewer("dev")]),
    after: () => mutable(undefined, { authenticationMode: "API" }),
    findings: { [RULE]: /no access entry for arn:aws:iam::111122223333:role\/dev/ },
    plan: "delete",
  },
  "a forced create meets a running cluster": {
    before: () => provider(),
    after: () => awsAuth(),
    findings: { [RULE]: /overwrites mapRoles in whatever aws-auth is already/ },
  },
};
