import {
  chart,
  CONFIG_MAP,
  endpoint,
  k8s,
  kubeconfig,
  printedUpsert,
  provider,
  pulumi,
  role,
  settings,
  settingsManifest,
} from "../../support/building-blocks";
import { CREATED_FIRST, UPSERTS } from "../../support/kubernetes-release";
import { oldCopyOf, onBothClis, type Scenario } from "../../support/scenario";
import { urnOf } from "../../support/stack";
import { says } from "../../support/says";

const RULE = "k8s-object-not-lost";
const watch: Scenario["watch"] = ["default", "settings"];
const on = (opts: Record<string, any> = {}) => ({ provider: opts.provider ?? provider(), ...opts });
const tuned = (args = {}) => ({
  provider: provider({ kubeconfig: kubeconfig({ "disable-compression": true }), ...args }, {}, "tuned"),
});
const autoNamed = (name) => new k8s.core.v1.ConfigMap(name, { data: { level: "info" } }, on());

const upserting = () => ({ provider: provider({ upsertExistingObjects: true }) });
function twoOwners(second) {
  const opts = upserting();
  settings({ ...opts, ...second, dependsOn: settings(opts) }, "again");
}

const SETTINGS = "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: settings\n";
const chartV3 = () => new k8s.helm.v3.Chart("app", { path: chart("app", SETTINGS) }, on());
const chartV4 = (name, args = {}, opts = {}) =>
  new k8s.helm.v4.Chart(name, { chart: chart("app", SETTINGS), ...args }, on(opts));
const fileV2 = (name, args = {}, opts = {}) =>
  new k8s.yaml.v2.ConfigFile(name, { file: settingsManifest(), ...args }, on(opts));
const team = () => ({ parent: new pulumi.ComponentResource("acme:index:Team", "team") });

const printedPrefix = (printed) => ({
  resourcePrefix: JSON.parse(/set resourcePrefix: (".*?")/.exec(printed)[1]),
});
const printedTransforms = (printed) => ({
  transforms: new Function(`return ${/add transforms: (.*) to the options/.exec(printed)[1]}`)(),
});
/** Each has a chart or a manifest that runs in the provider. */
const loses = (before, after, advice, fix): Scenario => ({
  inProcess: false,
  before,
  after,
  findings: { [RULE]: advice },
  fix,
  fixLeaves: "kept",
  watch,
});

const labelled = (team, opts = { replaceOnChanges: ["*"] } as object) =>
  new k8s.core.v1.ConfigMap(
    "settings",
    { metadata: { name: "settings", labels: { [team]: "true" } } },
    on(opts),
  );
function inNamespace(opts?, name = "default") {
  const shared = on();
  if (opts) new k8s.core.v1.Namespace("apps", { metadata: { name } }, { ...shared, ...opts });
  settings(shared);
}
/** The engine cannot delete a follower until the program has declared its provider. */
function following(name) {
  const shared = on();
  const leader = role("ci", { name }, { deleteBeforeReplace: true, dependsOn: [shared.provider] });
  settings({ ...shared, replaceWith: [leader] });
}
const release = (opts = {}) =>
  new k8s.helm.v3.Release("app", { chart: chart("app", SETTINGS), name: "app", skipAwait: true }, on(opts));

export const scenarios: Record<string, Scenario> = {
  "it is renamed without an alias": {
    before: () => settings(on()),
    after: () => settings(on(), "config"),
    findings: { [RULE]: [new RegExp(CREATED_FIRST.says), says("two-owners", "ConfigMap", '"config"')] },
    fix: () => settings(on({ aliases: [urnOf(CONFIG_MAP, "settings")] }), "config"),
    live: CREATED_FIRST.live,
    watch,
  },
  "it moves to another provider for the same server": {
    before: () => settings(on()),
    after: () => settings(tuned()),
    findings: { [RULE]: says("moved", '"k8s"', '"tuned"') },
    live: CREATED_FIRST.live,
    watch,
    fix: "undo",
  },
  "it moves with retainOnDelete in state": {
    before: () => settings(on({ retainOnDelete: true })),
    after: () => settings(tuned()),
    ...(UPSERTS
      ? { live: "kept" }
      : {
          findings: { [RULE]: /AlreadyExists[^]*set upsertExistingObjects: true on provider "tuned"/ },
          fix: (printed) => settings(tuned(printedUpsert(printed))),
          fixLeaves: "kept",
        }),
    watch,
  },
  "a second resource managed it": {
    before: () => twoOwners({}),
    after: () => settings(on()),
    findings: { [RULE]: says("two-owners", '"again"') },
    live: "gone",
    watch,
    sameFixAs: "the second resource is retained first",
  },
  "the second resource is retained first": {
    before: () => twoOwners({}),
    after: () => settings(on()),
    findings: { [RULE]: says("two-owners", "retainOnDelete", '"again"') },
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
  "--replace names it": {
    before: () => settings(on()),
    after: () => settings(on()),
    options: { flags: ["--replace", urnOf(CONFIG_MAP, "settings")] },
    findings: { [RULE]: [new RegExp(CREATED_FIRST.says), says("requested", "--replace")] },
    fix: "again",
    fixOptions: {},
    live: CREATED_FIRST.live,
    watch,
  },
  "replaceOnChanges covers a label": {
    before: () => labelled("a"),
    after: () => labelled("b"),
    findings: { [RULE]: says("replaceOnChanges", "metadata.labels", "replaceOnChanges") },
    sameFixAs: "replaceOnChanges is in state, and there is no preview",
    live: CREATED_FIRST.live,
    watch,
  },
  "replaceOnChanges covers data, for which the provider deletes first": {
    before: () => settings(on({ replaceOnChanges: ["*"] })),
    after: () => settings(on({ replaceOnChanges: ["*"] }), "settings", { level: "debug" }),
    live: "recreated",
    watch,
  },
  "its Namespace leaves": {
    standInsOnly: true,
    before: () => inNamespace({}),
    after: () => inNamespace(),
    findings: {
      "k8s-data-not-lost": says("contents", "ConfigMap", '"settings"'),
      [RULE]: says("container", '"apps"'),
    },
    fix: [() => inNamespace({ retainOnDelete: true }), () => inNamespace()],
  },
  "a Helm release becomes a chart": {
    inProcess: false,
    before: () => release(),
    after: () => chartV4("app"),
    findings: { [RULE]: /Release "app" is removed from the program/ },
    sameFixAs: "the release is retained first",
    live: CREATED_FIRST.live,
    watch,
  },
  "the release is retained first": loses(
    () => release(),
    () => chartV4("app"),
    /first deploy retainOnDelete: true on "app"/,
    [
      () => release({ retainOnDelete: true }),
      (printed) => chartV4("app", {}, { provider: provider(printedUpsert(printed)) }),
    ],
  ),
  "its Namespace gets another name": {
    standInsOnly: true,
    before: () => inNamespace({}),
    after: () => inNamespace({}, "web"),
    findings: {
      "k8s-data-not-lost": says("contents", "ConfigMap", '"settings"'),
      [RULE]: says("container", '"apps"'),
    },
    fix: "undo",
  },
  "on an old CLI, it moves to a second provider with the same inputs": {
    onOldCli: "only",
    inProcess: { cliVersion: "3.125.0" },
    before: () => settings(on()),
    after: () => [provider(), settings({ provider: provider({}, {}, "twin") })],
    findings: { [RULE]: [new RegExp(CREATED_FIRST.says), says("moved", "3.151")] },
    live: CREATED_FIRST.live,
    watch,
    fix: "undo",
  },
  "on a current CLI, that move changes nothing": {
    before: () => settings(on()),
    after: () => [provider(), settings({ provider: provider({}, {}, "twin") })],
    live: "kept",
    watch,
  },
  "a failed update left an old copy of it in state": {
    before: () => settings(on()),
    ...oldCopyOf("settings"),
    after: () => settings(on()),
    findings: { [RULE]: says("old-copy") },
    fixLeaves: "kept",
    watch,
  },
  "a failed update left an old copy of its Namespace": {
    standInsOnly: true,
    before: () => inNamespace({}),
    ...oldCopyOf("apps"),
    after: () => inNamespace({}),
    findings: { [RULE]: says("old-copy", '"apps"') },
  },
  "it is renamed, and the deployed kubeconfig is a file that this machine lacks": {
    standInsOnly: true,
    before: () => settings({ provider: provider({ kubeconfig: "/home/dev/.kube/prod" }) }),
    after: () => settings({ provider: provider({ kubeconfig: "/home/dev/.kube/prod" }) }, "config"),
    findings: { [RULE]: says("two-owners", "ConfigMap", '"config"') },
    warns: { "kubeconfig-has-ca": says("unread") },
    sameFixAs: "it is renamed without an alias",
  },
  "it is renamed along with its provider, whose deployed kubeconfig this machine lacks": {
    standInsOnly: true,
    before: () => settings({ provider: provider({ kubeconfig: "/home/dev/.kube/prod" }, {}, "laptop") }),
    after: () => settings(on(), "config"),
    warns: { [RULE]: says("two-owners", '"settings"', '"config"') },
    sameFixAs: "it is renamed without an alias",
  },
  "its deployed replaceWith names a resource that is replaced": {
    before: () => settings(on({ replaceWith: [role("ci")] })),
    after: () =>
      settings(on({ replaceWith: [role("ci", { name: "build" }, { deleteBeforeReplace: false })] })),
    findings: { [RULE]: says("outputs", "replaceWith") },
    fix: [() => [role("ci"), settings(on())], () => [role("ci", { name: "build" }), settings(on())]],
  },
  "that resource is deleted first, and takes it along": {
    before: () => following("ci"),
    after: () => following("build"),
    live: "recreated",
    watch,
  },
  "its deployed deletedWith names a resource that is replaced": {
    before: () => settings(on({ deletedWith: role("ci") })),
    after: () => settings(on({ deletedWith: role("ci", { name: "build" }, { deleteBeforeReplace: true }) })),
  },
  ...onBothClis({
    "a helm.v4.Chart is renamed": loses(
      () => chartV4("app"),
      () => chartV4("web"),
      /set resourcePrefix: "app" on "web"/,
      (printed) => chartV4("web", printedPrefix(printed)),
    ),
    "a yaml.v2.ConfigFile is renamed": loses(
      () => fileV2("app"),
      () => fileV2("web"),
      /set resourcePrefix: "app" on "web"/,
      (printed) => fileV2("web", printedPrefix(printed)),
    ),
    "a yaml.v2.ConfigFile moves under a component": loses(
      () => fileV2("app"),
      () => fileV2("app", {}, team()),
      /add transforms/,
      (printed) => fileV2("app", {}, { ...team(), ...printedTransforms(printed) }),
    ),
    "a chart moves from v3 to v4": loses(
      chartV3,
      () => chartV4("app"),
      /add transforms/,
      (printed) => chartV4("app", {}, printedTransforms(printed)),
    ),
    "a second owner leaves with its deletedWith": {
      before: () => twoOwners({ deletedWith: role("ci") }),
      after: () => settings(on()),
      live: "kept",
      watch,
    },
  }),
};
