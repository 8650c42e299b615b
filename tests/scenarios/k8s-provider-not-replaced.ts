import { endpoint, exec, kubeconfig, later, provider, settings } from "../support/building-blocks";
import type { Scenario } from "../support/scenario";

const RULE = "k8s-provider-not-replaced";
const on = (args = {}) => settings({ provider: provider(args) });
const elsewhere = () => kubeconfig({ server: endpoint("-b") });
const watch: Scenario["watch"] = ["default", "settings"];

export const scenarios: Record<string, Scenario> = {
  "it points at another cluster": {
    before: () => on(),
    after: () => on({ kubeconfig: elsewhere() }),
    findings: { [RULE]: /and its 1 resource \("settings"\) with it[^]*differs in server/ },
    fix: () => on(),
    live: "gone",
    watch,
  },
  "it points at another cluster behind a constant clusterIdentifier": {
    before: () => on({ clusterIdentifier: "prod" }),
    after: () => on({ clusterIdentifier: "prod", kubeconfig: elsewhere() }),
    findings: { [RULE]: /a constant clusterIdentifier hides that/ },
    live: "kept",
    watch,
  },
  "only the user changes": {
    before: () => on(),
    after: () => on({ kubeconfig: kubeconfig({}, exec("v1beta1")) }),
    live: "kept",
    watch,
  },
  "the kubeconfig is unknown": {
    before: () => on(),
    after: () => on({ kubeconfig: later(kubeconfig()) }),
    live: "kept",
    watch,
  },
  "it has no resources": { before: () => provider(), after: () => provider({ kubeconfig: elsewhere() }) },
};
