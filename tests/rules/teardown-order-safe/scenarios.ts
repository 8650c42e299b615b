import { readFileSync } from "node:fs";
import { kubeconfig, kubeconfigOf, plainCluster, provider, settings } from "../../support/building-blocks";
import { onBothClis, type Scenario } from "../../support/scenario";
import { says } from "../../support/says";

const RULE = "teardown-order-safe";

async function pasteEndpoint(stack) {
  const cluster = (await stack.resources()).find(({ type }) => type === "aws:eks/cluster:Cluster");
  stack.write("endpoint.txt", cluster.outputs.endpoint);
}
const pasted = (opts = {}, own = {}) =>
  settings({
    ...own,
    provider: provider({ kubeconfig: kubeconfig({ server: readFileSync("endpoint.txt", "utf8") }) }, opts),
  });
const RETAINED = { retainOnDelete: true };
const fromOutputs = (own = {}) =>
  settings({ ...own, provider: provider({ kubeconfig: kubeconfigOf(plainCluster()) }) });

export const scenarios: Record<string, Scenario> = {
  "the endpoint is pasted into the kubeconfig": {
    before: plainCluster,
    meanwhile: pasteEndpoint,
    after: () => [plainCluster(), pasted()],
    findings: { [RULE]: says("unordered", '"prod"', "1") },
    fix: () => pasted({ dependsOn: plainCluster() }),
  },
  "the provider is a child of the cluster": {
    before: plainCluster,
    meanwhile: pasteEndpoint,
    after: () => pasted({ parent: plainCluster() }),
  },
  "the kubeconfig comes from the cluster's outputs": { before: fromOutputs, after: fromOutputs },
  "the cluster goes and its resources stay": {
    before: () => fromOutputs(),
    meanwhile: pasteEndpoint,
    after: () => pasted(),
    findings: {
      [RULE]: says("stranded", "1", '"k8s"', '"prod"'),
      "cluster-not-deleted": says("deleted"),
    },
    fix: "undo",
  },
  ...onBothClis({
    "the resources with a pasted endpoint are retained": {
      before: () => fromOutputs(RETAINED),
      meanwhile: pasteEndpoint,
      after: () => [plainCluster(), pasted({}, RETAINED)],
    },
    "the cluster goes, and its retained resources stay": {
      before: () => fromOutputs(RETAINED),
      meanwhile: pasteEndpoint,
      after: () => pasted({}, RETAINED),
      findings: {
        [RULE]: says("stranded"),
        "cluster-not-deleted": says("deleted"),
      },
      fix: "undo",
    },
  }),
};
