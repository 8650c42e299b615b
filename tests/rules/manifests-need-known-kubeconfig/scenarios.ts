import {
  chart,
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
} from "../../support/building-blocks";
import { onBothClis, type Scenario } from "../../support/scenario";
import { says } from "../../support/says";

const RULE = "manifests-need-known-kubeconfig";
const unknown = (name?) => provider({ kubeconfig: later(kubeconfig()) }, {}, name);
const onOldSdk = (text) => configFile(new crashingK8s.Provider("k8s", { kubeconfig: text }), crashingK8s);

const onOwnProvider = () => configFile(provider({ kubeconfig: cluster().kubeconfigJson }, {}, "own"));
const LENIENT = { config: { [RULE]: { warnOnFirstDeployment: true } } };
const chartWith = (level) =>
  new k8s.helm.v4.Chart(
    "app",
    {
      chart: chart("app", "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings\n"),
      values: { level },
    },
    { provider: provider() },
  );

export const scenarios: Record<string, Scenario> = {
  "a ConfigFile is on a new cluster": {
    after: () => configFile(cluster().provider),
    findings: { [RULE]: says("unknown", '"prod"') },
    fix: [() => cluster(), () => configFile(cluster().provider)],
  },
  "its deployed children show as deletes": {
    before: () => configFile(provider()),
    after: () => configFile(unknown()),
    findings: { [RULE]: says("unknown", '"k8s"', "1") },
    fix: [() => [later(""), configFile(provider())], () => configFile(unknown())],
  },
  "SDK 3.21.1 crashes, and the finding comes first": {
    inProcess: false,
    after: () => onOldSdk(later(kubeconfig())),
    findings: {
      [RULE]: /about to crash the preview, as it does on Kubernetes SDK 3.21.1[^]*any unknown one counts/,
    },
    prints: /TypeError: Cannot read properties of undefined \(reading 'map'\)/,
    crashes: true,
    fix: [() => later(""), () => onOldSdk(later(kubeconfig()))],
  },
  "SDK 3.21.1 has a known kubeconfig": { after: () => onOldSdk(kubeconfig()) },
  "a group is reported once": {
    after: () =>
      new k8s.yaml.ConfigGroup(
        "apps",
        { files: [settingsManifest(), file("more.yaml", "kind: Namespace")] },
        { provider: unknown() },
      ),
    findings: { [RULE]: says("unknown", '"apps"') },
    fix: "waiver",
  },
  "a provider-side ConfigFile is on an unknown provider": {
    inProcess: false,
    after: () => new k8s.yaml.v2.ConfigFile("app", { file: settingsManifest() }, { provider: unknown() }),
    findings: { [RULE]: says("unknown", '"app"') },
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
  ...onBothClis({
    "a first deployment has it on the user's own provider": {
      after: onOwnProvider,
      findings: { [RULE]: says("unknown", '"own"', "warnOnFirstDeployment") },
      fix: [() => cluster(), onOwnProvider],
    },
    "the option makes that a warning": {
      after: onOwnProvider,
      options: LENIENT,
      warns: { [RULE]: says("unknown") },
      sameFixAs: "a first deployment has it on the user's own provider",
    },
    "the option leaves a deployed manifest blocked": {
      before: () => configFile(provider()),
      after: () => configFile(unknown()),
      options: LENIENT,
      findings: { [RULE]: says("unknown") },
      sameFixAs: "its deployed children show as deletes",
    },
    "a deployed chart gets an unknown value": {
      inProcess: false,
      before: () => chartWith("info"),
      after: () => chartWith(later("debug")),
      warns: { [RULE]: says("emptied") },
      fix: [() => [later(""), chartWith("info")], () => chartWith(later("debug"))],
    },
  }),
};
