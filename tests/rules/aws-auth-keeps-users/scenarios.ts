import {
  admin,
  awsAuth,
  cluster,
  k8s,
  mapRoles,
  nodeMapping,
  provider,
  role,
  roleArn,
  viewer,
} from "../../support/building-blocks";
import { liveIn } from "../../support/cluster/live";
import { onBothClis, type Scenario } from "../../support/scenario";
import { says } from "../../support/says";

const RULE = "aws-auth-keeps-users";
const mutable = (roleMappings, more = {}) =>
  cluster({ enableConfigMapMutable: true, instanceRoles: [], roleMappings, ...more });
const migrating = (roleMappings, accessEntries = {}) =>
  mutable(roleMappings, { authenticationMode: "API_AND_CONFIG_MAP", accessEntries });
const entry = (name, more = {}) => ({ [name]: { principalArn: roleArn(name), ...more } });

const MONITOR = { ...viewer("dev"), groups: ["system:monitoring"] };
const withNewRole = () => mutable([admin("ops"), { ...admin("ci"), roleArn: role("ci").arn }]);

export const scenarios: Record<string, Scenario> = {
  "the last admin is dropped": {
    before: () => mutable([admin("ops"), viewer("dev")]),
    after: () => mutable([viewer("dev")]),
    findings: {
      [RULE]: says("no-admin", "system:masters", "arn:aws:iam::111122223333:role/ops"),
    },
    fix: [
      () => mutable([admin("ops"), viewer("dev"), admin("sre")]),
      () => mutable([viewer("dev"), admin("sre")]),
    ],
    warns: { "admins-keep-access": says("last-admin") },
  },
  "someone else is dropped in CONFIG_MAP mode": {
    before: () => mutable([admin("ops"), viewer("dev")]),
    after: () => mutable([admin("ops")]),
  },
  "an entry that grants nothing overrides a mapping": {
    before: () => migrating([admin("ops"), viewer("dev")]),
    after: () => migrating([admin("ops"), viewer("dev")], entry("dev")),
    findings: { [RULE]: says("override", '"prod-dev"') },
    fix: () => migrating([admin("ops"), viewer("dev")], entry("dev", { kubernetesGroups: ["viewers"] })),
  },
  "the mappings go and the mode moves to API at once": {
    before: () => migrating([viewer("dev")]),
    after: () => mutable(undefined, { authenticationMode: "API" }),
    findings: { [RULE]: says("no-entry", "arn:aws:iam::111122223333:role/dev") },
    plan: "delete",
    fix: [
      () => migrating([viewer("dev")], entry("dev", { kubernetesGroups: ["viewers"] })),
      () =>
        mutable(undefined, {
          authenticationMode: "API",
          accessEntries: entry("dev", { kubernetesGroups: ["viewers"] }),
        }),
    ],
  },
  "a forced create meets a running cluster": {
    inProcess: false,
    before: provider,
    meanwhile: async (stack) => (await liveIn(stack)).create({ mapRoles: mapRoles(admin("sre")) }),
    after: () => awsAuth(),
    findings: { [RULE]: says("overwrite", "mapRoles") },
    fix: [
      () => k8s.core.v1.ConfigMap.get("live", "kube-system/aws-auth", { provider: provider() }),
      () => awsAuth({ data: { mapRoles: mapRoles(admin("sre"), admin("ops")) } }),
    ],
  },
  "a second resource declares aws-auth": {
    before: () => mutable([admin("ops")]),
    after: () =>
      awsAuth(
        { data: { mapRoles: mapRoles(admin("ops"), admin("ci")) } },
        { provider: mutable([admin("ops")]).provider },
      ),
    findings: {
      [RULE]: says("two-owners", '"auth"', "roleMappings", "eks.Cluster", '"prod"'),
    },
    fix: () => mutable([admin("ops"), admin("ci")]),
  },
  ...onBothClis({
    "an admin's twin with a path is added": {
      before: () => mutable([admin("ops")]),
      after: () => mutable([admin("ops"), { ...admin("team/ops"), groups: [] }]),
    },
    "a bare entry overrides an admin": {
      before: () => migrating([admin("ops")]),
      after: () => migrating([admin("ops")], entry("ops")),
      findings: { [RULE]: says("override", "AmazonEKSClusterAdminPolicy") },
      fix: (printed) => {
        const policy = { policyArn: /associate (\S+)/.exec(printed)[1], accessScope: { type: "cluster" } };
        return migrating([admin("ops")], entry("ops", { accessPolicies: { admin: policy } }));
      },
      warns: { "admins-keep-access": says("last-admin") },
    },
    "a bare entry overrides a node's mapping": {
      before: () => migrating([nodeMapping(roleArn("nodes"))]),
      after: () => migrating([nodeMapping(roleArn("nodes"))], entry("nodes")),
      findings: { [RULE]: says("override", "EC2_LINUX") },
      fix: (printed) =>
        migrating(
          [nodeMapping(roleArn("nodes"))],
          entry("nodes", { type: /type to (\w+)/.exec(printed)[1] }),
        ),
    },
    "a bare entry overrides a mapping to another system group": {
      before: () => migrating([MONITOR]),
      after: () => migrating([MONITOR], entry("dev")),
      findings: { [RULE]: says("override") },
      fix: () => migrating([MONITOR], entry("dev", { kubernetesGroups: ["monitoring"] })),
    },
    "a new role makes the mappings unknown": {
      before: () => mutable([admin("ops")]),
      after: withNewRole,
      findings: { [RULE]: says("hidden") },
      fix: [() => [role("ci"), mutable([admin("ops")])], withNewRole],
    },
  }),
};
