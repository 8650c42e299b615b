import {
  cluster,
  configFile,
  crashingK8s,
  file,
  k8s,
  kubeconfig,
  later,
  provider,
  settings,
  settingsManifest,
} from "../support/building-blocks";
import type { Scenario } from "../support/scenario";

const RULE = "manifests-need-known-kubeconfig";
const unknown = (name?) => provider({ kubeconfig: later(kubeconfig()) }, {}, name);
const onOldSdk = (text) => configFile(new crashingK8s.Provider("k8s", { kubeconfig: text }), crashingK8s);

export const scenarios: Record<string, Scenario> = {
  "a ConfigFile is on a new cluster": {
    after: () => configFile(cluster().provider),
    findings: { [RULE]: /cluster "prod" does not exist yet[^]*deploy the cluster first/ },
    fix: [() => cluster(), () => configFile(cluster().provider)],
  },
  "its deployed children show as deletes": {
    before: () => configFile(provider()),
    after: () => configFile(unknown()),
    findings: { [RULE]: /needs kubeconfig of provider "k8s"[^]*shows 1 deployed resource of it as deleted/ },
    fix: [() => [later(""), configFile(provider())], () => configFile(unknown())],
  },
  "SDK 3.21.1 crashes, and the finding comes first": {
    after: () => onOldSdk(later(kubeconfig())),
    findings: {
      [RULE]: /about to crash the preview, as it does on Kubernetes SDK 3.21.1[^]*any unknown one counts/,
    },
    prints: /TypeError: Cannot read properties of undefined \(reading 'map'\)/,
    crashes: true,
  },
  "SDK 3.21.1 has a known kubeconfig": { after: () => onOldSdk(kubeconfig()) },
  "a group is reported once": {
    after: () =>
      new k8s.yaml.ConfigGroup(
        "apps",
        { files: [settingsManifest(), file("more.yaml", "kind: Namespace")] },
        { provider: unknown() },
      ),
    findings: { [RULE]: /^(?![^]*Manifest[^]*Manifest)[^]*Manifest "apps"/ },
  },
  "a provider-side ConfigFile is on an unknown provider": {
    only: "cluster",
    after: () => new k8s.yaml.v2.ConfigFile("app", { file: settingsManifest() }, { provider: unknown() }),
    findings: { [RULE]: /Manifest "app"/ },
    fix: () => new k8s.yaml.v2.ConfigFile("app", { file: settingsManifest() }, { provider: provider() }),
  },
  "it has children while another provider is unknown": {
    after: () => [configFile(provider()), unknown("other")],
  },
  "plain resources and a Helm release are on an unknown provider": {
    after() {
      const opts = { provider: unknown() };
      return [settings(opts), new k8s.helm.v3.Release("app", { chart: "./chart" }, opts)];
    },
  },
  "it is empty, and every provider is known": {
    after: () => new k8s.yaml.ConfigGroup("nothing", { objs: [] }, { provider: provider() }),
  },
};
