import { aws, cluster, plainCluster, printedOptions, role, roleArn } from "../../support/building-blocks";
import { accessPolicyArn, managedPolicy } from "../../support/changes/world";
import { managedNodes } from "../../support/node-blocks";
import { oldCopyOf, type Scenario } from "../../support/scenario";
import { says } from "../../support/says";

const RULE = "aws-object-not-lost";
const options = { config: { [RULE]: "mandatory" } };
const OLD_COPY = { [RULE]: says("old-copy") };

function attached() {
  managedNodes(plainCluster(), roleArn("nodes"));
  const policyArn = managedPolicy("AmazonEKSWorkerNodePolicy");
  new aws.iam.RolePolicyAttachment("worker", { role: role("nodes").name, policyArn });
}

function withViewer({ key = "dev", namespaces = ["a"] } = {}, opts = {}) {
  const view = { policyArn: accessPolicyArn("View"), accessScope: { type: "namespace", namespaces } };
  const accessEntries = {
    [key]: { principalArn: roleArn("dev"), accessPolicies: namespaces.length ? { view } : {} },
  };
  return cluster({ authenticationMode: "API", roleMappings: undefined, accessEntries }, opts);
}

export const scenarios: Record<string, Scenario> = {
  "a failed update left an old copy of an attachment": {
    standInsOnly: true,
    before: attached,
    ...oldCopyOf("worker"),
    after: attached,
    options,
    findings: OLD_COPY,
  },
  "a failed update left an old copy of a node group": {
    standInsOnly: true,
    before: attached,
    ...oldCopyOf("workers"),
    after: attached,
    options,
    findings: OLD_COPY,
  },
  "an access entry of eks.Cluster gets another key": {
    standInsOnly: true,
    before: () => withViewer({ namespaces: [] }),
    after: () => withViewer({ key: "developers", namespaces: [] }),
    options,
    findings: { [RULE]: says("renamed", "`transforms", '"prod"') },
    fix: (printed) => withViewer({ key: "developers", namespaces: [] }, printedOptions(printed)),
  },
  "an access policy of eks.Cluster changes its scope": {
    standInsOnly: true,
    before: () => withViewer(),
    after: () => withViewer({ namespaces: ["a", "b"] }),
    options,
    warns: { [RULE]: says("over-itself", "`transforms", "deleteBeforeReplace", '"prod"') },
    fix: (printed) => withViewer({ namespaces: ["a", "b"] }, printedOptions(printed)),
  },
};
