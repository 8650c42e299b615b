import { CONFIG_MAP, endpoint, k8s, kubeconfig, provider, settings } from "../support/building-blocks";
import type { Scenario } from "../support/scenario";
import { urnOf } from "../support/stack";

const RULE = "k8s-object-not-lost";
const watch: Scenario["watch"] = ["default", "settings"];
const on = (opts = {}) => ({ provider: provider(), ...opts });
const tuned = (opts = {}) => ({
  provider: provider({ kubeconfig: kubeconfig({ "disable-compression": true }) }, {}, "tuned"),
  ...opts,
});
const autoNamed = (name) => new k8s.core.v1.ConfigMap(name, { data: { level: "info" } }, on());

function twoOwners(second) {
  const opts = on();
  settings({ ...opts, ...second, dependsOn: settings(opts) }, "again");
}

export const scenarios: Record<string, Scenario> = {
  "it is renamed without an alias": {
    before: () => settings(on()),
    after: () => settings(on(), "config"),
    findings: { [RULE]: /ends by deleting ConfigMap "config"[^]*add aliases/ },
    fix: () => settings(on({ aliases: [urnOf(CONFIG_MAP, "settings")] }), "config"),
    live: "gone",
    watch,
  },
  "it moves to another provider for the same server": {
    before: () => settings(on()),
    after: () => settings(tuned()),
    findings: { [RULE]: /moves from provider "k8s" to "tuned"/ },
    live: "gone",
    watch,
  },
  "it moves with retainOnDelete in state": {
    before: () => settings(on({ retainOnDelete: true })),
    after: () => settings(tuned()),
    live: "kept",
    watch,
  },
  "a second resource managed it": {
    before: () => twoOwners({}),
    after: () => settings(on()),
    findings: { [RULE]: /"again" manages the same object/ },
    live: "gone",
    watch,
  },
  "the second resource is retained first": {
    before: () => twoOwners({}),
    after: () => settings(on()),
    findings: { [RULE]: /first deploy retainOnDelete: true on "again"/ },
    fix: [() => twoOwners({ retainOnDelete: true }), () => settings(on())],
  },
  "an auto-named object is renamed": { before: () => autoNamed("a"), after: () => autoNamed("b") },
  "its new name is on another cluster": {
    before: () => settings(on()),
    after: () =>
      settings(
        { provider: provider({ kubeconfig: kubeconfig({ server: endpoint("-b") }) }, {}, "other") },
        "config",
      ),
  },
};
