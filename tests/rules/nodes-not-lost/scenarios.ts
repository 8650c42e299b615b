import { k8s, kubeconfig, later, plainCluster, provider } from "../../support/building-blocks";
import { managedNodes } from "../../support/node-blocks";
import type { Scenario } from "../../support/scenario";
import { says } from "../../support/says";

const RULE = "nodes-not-lost";
const options = { config: { [RULE]: "mandatory" } };

const pool = (name, text) =>
  new k8s.apiextensions.CustomResource(
    "pool",
    { apiVersion: "karpenter.sh/v1", kind: "NodePool", metadata: { name } },
    { provider: provider({ kubeconfig: text }) },
  );
const named = (args, opts?) =>
  managedNodes(plainCluster(), undefined, { nodeGroupName: "workers", ...args }, opts);
const failToCreate = (stack) =>
  stack.editState((resources) => {
    resources.find(({ type }) => type.endsWith(":NodeGroup")).outputs.status = "CREATE_FAILED";
  });

export const scenarios: Record<string, Scenario> = {
  "the only NodePool gets another name while its provider's kubeconfig is unknown": {
    standInsOnly: true,
    before: () => pool("blue", kubeconfig()),
    after: () => pool("green", later(kubeconfig())),
    options,
    findings: { [RULE]: says("last-pool", "metadata.name") },
    fix: () => pool("blue", later(kubeconfig())),
  },
  "a group that failed to come up gets another instance type": {
    standInsOnly: true,
    before: () => named({ instanceTypes: ["p9.huge"] }),
    meanwhile: failToCreate,
    after: () => named({ instanceTypes: ["m5.large"] }),
    options,
  },
  "a group that failed to come up is removed": {
    standInsOnly: true,
    before: () => named({}),
    meanwhile: failToCreate,
    after: () => plainCluster(),
    options,
  },
  "under --refresh, the only group is recreated for no cause that a policy sees": {
    standInsOnly: true,
    before: () => named({}),
    after: () =>
      named({ labels: { team: "a" } }, { replaceOnChanges: ["labels"], deleteBeforeReplace: true }),
    options: { ...options, flags: ["--refresh"] },
    warns: {
      [RULE]: says("deleted-first", "NodeGroup", '"workers"', "`pulumi refresh`"),
    },
    fix: "undo",
  },
};
