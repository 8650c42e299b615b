import { aws, cluster, configFile, plainCluster, role, roleArn } from "../../support/building-blocks";
import { inMode } from "../../support/node-blocks";
import { onBothClis, type Scenario } from "../../support/scenario";
import { says } from "../../support/says";

const RULE = "cluster-not-replaced";
const NEW_ROLE = { roleArn: roleArn("eks-2") };
const NEW_SUBNETS = { vpcConfig: { subnetIds: ["subnet-1", "subnet-3"] } };
const ONE_STORY = says("replaced", 'cluster "prod"', "restore name");

export const scenarios: Record<string, Scenario> = {
  "its role changes": {
    before: plainCluster,
    after: () => plainCluster(NEW_ROLE),
    findings: { [RULE]: says("replaced", "roleArn") },
    fix: () => plainCluster(),
  },
  "its role is renamed, and so unknown": {
    before: () => plainCluster({ roleArn: role("eks").arn }),
    after: () => plainCluster({ roleArn: role("control-plane").arn }),
    findings: { [RULE]: says("replaced", "roleArn") },
    fix: () =>
      plainCluster({ roleArn: role("control-plane", { name: "eks" }, { aliases: [{ name: "eks" }] }).arn }),
  },
  "the change is ignored": {
    before: plainCluster,
    after: () => plainCluster(NEW_ROLE, { ignoreChanges: ["roleArn"] }),
  },
  "subnets change on a provider that updates them": {
    before: plainCluster,
    after: () => plainCluster(NEW_SUBNETS),
  },
  "subnets change on aws 5": {
    before: () => plainCluster({}, { version: "5.42.0" }),
    after: () => plainCluster(NEW_SUBNETS, { version: "5.42.0" }),
    findings: { [RULE]: says("replaced", "vpcConfig.subnetIds") },
    fix: "undo",
  },
  "every rule that it trips tells one story": {
    before: [() => cluster(), () => configFile(cluster().provider)],
    after: () => configFile(cluster({ name: "prod-2" }).provider),
    findings: {
      [RULE]: ONE_STORY,
      "aws-auth-not-replaced": { ...ONE_STORY, id: "with-cluster" },
      "k8s-provider-not-replaced": { ...ONE_STORY, id: "with-cluster" },
      "manifests-need-known-kubeconfig": { ...ONE_STORY, id: "unknown" },
    },
    fix: () => configFile(cluster().provider),
  },
  "it gains accessConfig with the mode alone, and there is no preview": {
    before: plainCluster,
    after: () => plainCluster({ accessConfig: { authenticationMode: "API_AND_CONFIG_MAP" } }),
    skipsPreview: true,
    findings: { [RULE]: says("replaced", "bootstrapClusterCreatorAdminPermissions", "accessConfig") },
    fix: () => plainCluster(inMode("API_AND_CONFIG_MAP")),
  },
  "replaceOnChanges is in its state, and there is no preview": {
    before: () => plainCluster({ tags: { team: "a" } }, { replaceOnChanges: ["tags"] }),
    after: () => plainCluster({ tags: { team: "b" } }, { replaceOnChanges: ["tags"] }),
    skipsPreview: true,
    findings: { [RULE]: says("replaced", "tags.team", "replaceOnChanges") },
    fix: [() => plainCluster({ tags: { team: "a" } }), () => plainCluster({ tags: { team: "b" } })],
  },
  "its provider's region changes, and there is no preview": {
    before: () => plainCluster({}, { provider: new aws.Provider("aws", { region: "us-west-2" }) }),
    after: () => plainCluster({}, { provider: new aws.Provider("aws", { region: "us-east-1" }) }),
    skipsPreview: true,
    findings: { [RULE]: says("replaced") },
    fix: "undo",
  },
  "only the preview's outputs show it": {
    before: plainCluster,
    after: () => plainCluster({ tags: { team: "a" } }, { replaceOnChanges: ["tags"] }),
    findings: { [RULE]: says("replaced", "ARN") },
    fix: "undo",
  },
  ...onBothClis({
    "its name becomes the text [secret]": {
      before: () => plainCluster({ name: "prod" }),
      after: () => plainCluster({ name: "[secret]" }),
      findings: { [RULE]: says("replaced") },
      fix: "undo",
    },
    "the old one is retained": {
      before: () => plainCluster({}, { retainOnDelete: true }),
      after: () => plainCluster(NEW_ROLE, { retainOnDelete: true }),
      findings: { [RULE]: says("replaced") },
      fix: "waiver",
    },
    "--replace names it": {
      before: plainCluster,
      after: () => plainCluster(),
      options: { flags: ["--replace", "**::prod"] },
      findings: { [RULE]: says("replaced", "--replace") },
      fix: "again",
      fixOptions: {},
    },
  }),
};
