import { dump } from "js-yaml";
import {
  admin,
  awsAuth,
  awsAuthMetadata,
  awsAuthPatch,
  chart,
  cluster,
  CONFIG_MAP,
  file,
  k8s,
  kubeconfig,
  later,
  mapRoles,
  optionsOn,
  printedUpsert,
  provider,
  pulumi,
  role,
} from "../../support/building-blocks";
import { liveIn } from "../../support/cluster/live";
import { CREATED_FIRST, UPSERTS } from "../../support/kubernetes-release";
import { onBothClis, type Scenario } from "../../support/scenario";
import { urnOf } from "../../support/stack";
import { says } from "../../support/says";

const RULE = "aws-auth-not-deleted";
const AUTH = urnOf(CONFIG_MAP, "auth");
const PROD = urnOf("eks:index:Cluster", "prod");
const RETAINED = { retainOnDelete: true };
const LOST = { "k8s-object-not-lost": new RegExp(CREATED_FIRST.says) };

const under = (name, opts = {}) =>
  awsAuth({}, { parent: new pulumi.ComponentResource("acme:index:Access", name, {}, opts) });
const migrating = (authenticationMode) =>
  cluster({ authenticationMode, roleMappings: undefined, instanceRoles: [] });
function inManifest(args) {
  const manifest = file(
    "auth.yaml",
    dump({ apiVersion: "v1", kind: "ConfigMap", metadata: awsAuthMetadata, data: { mapRoles: "[]" } }),
  );
  return new k8s.yaml.ConfigFile("access", { file: manifest }, { provider: provider(args) });
}
function patched(patch?) {
  const opts = { provider: provider() };
  const map = awsAuth({}, { ...opts, ignoreChanges: ["data"] });
  if (patch) awsAuthPatch(mapRoles(admin("ops"), admin("ci")), { ...opts, ...patch, dependsOn: map });
}

const asCustomResource = (opts = {}) =>
  new k8s.apiextensions.CustomResource(
    "auth",
    {
      apiVersion: "v1",
      kind: "ConfigMap",
      metadata: awsAuthMetadata,
      data: { mapRoles: mapRoles(admin("ops")) },
    },
    { provider: provider(), ...opts },
  );
function inRelease(opts = {}) {
  const manifest = {
    apiVersion: "v1",
    kind: "ConfigMap",
    metadata: { name: "aws-auth", namespace: "kube-system" },
  };
  const args = { chart: chart("access", dump(manifest)), name: "access", skipAwait: true };
  return new k8s.helm.v3.Release("access", args, { provider: provider(), ...opts });
}
function inChart(level) {
  const template = dump({ apiVersion: "v1", kind: "ConfigMap", metadata: awsAuthMetadata });
  return new k8s.helm.v4.Chart(
    "access",
    { chart: chart("access", template), values: { level } },
    { provider: provider() },
  );
}
const removedWith = (flags, expected = true): Scenario => ({
  before: () => [awsAuth(), role("ci")],
  after: () => provider(),
  options: { flags },
  ...(expected && { findings: { [RULE]: says("removed") }, fix: "undo" }),
});

export const scenarios: Record<string, Scenario> = {
  "it is removed from the program": {
    before: awsAuth,
    after: () => provider(),
    findings: { [RULE]: says("removed", "retainOnDelete") },
    live: "gone",
    fix: "undo",
  },
  "retainOnDelete is deployed first, and it leaves next": {
    before: awsAuth,
    after: () => provider(),
    findings: { [RULE]: says("removed", "retainOnDelete") },
    fix: [() => awsAuth({}, RETAINED), () => provider()],
  },
  "it is renamed without an alias": {
    before: awsAuth,
    after: () => awsAuth({}, {}, "access"),
    findings: {
      [RULE]: says("renamed", '"access"'),
      ...LOST,
    },
    fix: () => awsAuth({}, { aliases: [AUTH] }, "access"),
    live: CREATED_FIRST.live,
  },
  "it is renamed without an alias, with retainOnDelete in state": {
    before: () => awsAuth({}, RETAINED),
    after: () => awsAuth({}, {}, "access"),
    plan: "delete",
    ...(UPSERTS
      ? { live: "kept" }
      : {
          findings: { "k8s-object-not-lost": /AlreadyExists[^]*"auth" had the same object/ },
          fix: (printed) => awsAuth({}, { provider: provider(printedUpsert(printed)) }, "access"),
          fixLeaves: "kept",
        }),
  },
  "its component is renamed without an alias": {
    before: () => under("access", {}),
    after: () => awsAuth({}, { parent: new pulumi.ComponentResource("acme:index:Auth", "access") }),
    findings: {
      [RULE]: says("renamed", '"access"'),
      ...LOST,
    },
    fix: () =>
      awsAuth(
        {},
        {
          parent: new pulumi.ComponentResource(
            "acme:index:Auth",
            "access",
            {},
            { aliases: [urnOf("acme:index:Access", "access")] },
          ),
        },
      ),
    live: CREATED_FIRST.live,
  },
  "eks.Cluster is renamed without an alias": {
    before: cluster,
    after: () => cluster({}, {}, "main"),
    findings: {
      [RULE]: says("with-cluster", '"prod"', '"main"', "eks:index:Cluster::prod"),
      "cluster-not-deleted": says("deleted", '"prod"', '"main"'),
    },
    fix: () => cluster({}, { aliases: [PROD] }, "main"),
  },
  "the component leaves, with retainOnDelete on its EKS cluster alone": {
    before: () => cluster({}, optionsOn("aws:eks/cluster:Cluster", RETAINED)),
    after: () => undefined,
    findings: {
      "roles-keep-policies": says("role", '"prod"'),
      [RULE]: says("removed", "kube-system/aws-auth", '"prod-nodeAccess"', '"prod"'),
    },
    live: "gone",
    fix: "undo",
  },
  "the cluster moves to API mode": {
    before: () => migrating("API_AND_CONFIG_MAP"),
    after: () => migrating("API"),
    plan: "delete",
    live: "gone",
  },
  "a patch that owns the mappings is removed": {
    before: () => patched({}),
    after: () => patched(),
    findings: { [RULE]: says("patch", "mapRoles", "kube-system/aws-auth", "ConfigMapPatch", '"patch"') },
    live: "kept",
    liveData: (data) => data.mapRoles === undefined,
    fix: "undo",
  },
  "a retained patch is removed": {
    before: () => patched(RETAINED),
    after: () => patched(),
    plan: "delete",
    live: "kept",
    liveData: ({ mapRoles }) => mapRoles.includes("role/ci"),
  },
  "it was only read with .get()": {
    before: [
      () => awsAuth({}, RETAINED),
      () => k8s.core.v1.ConfigMap.get("seen", "kube-system/aws-auth", { provider: provider() }),
    ],
    after: () => provider(),
    live: "kept",
  },
  "its manifest cannot be rendered": {
    before: () => inManifest({ clusterIdentifier: "prod" }),
    after: () => inManifest({ clusterIdentifier: "prod", kubeconfig: later(kubeconfig()) }),
    findings: {
      [RULE]: says("unrendered", '"access"'),
      "manifests-need-known-kubeconfig": says("unknown", "1"),
    },
    live: "kept",
    fix: [
      () => [later(""), inManifest({ clusterIdentifier: "prod" })],
      () => inManifest({ clusterIdentifier: "prod", kubeconfig: later(kubeconfig()) }),
    ],
  },
  "it is removed from the program, and the preview refreshes": {
    before: () => [awsAuth(), role("ci")],
    after: () => provider(),
    options: { flags: ["--refresh"] },
    findings: { [RULE]: says("removed") },
    live: "gone",
    fix: "undo",
  },
  "it is removed from the program, and the refresh finds it gone already": {
    inProcess: false,
    before: () => [awsAuth(), role("ci")],
    meanwhile: async (stack) => (await liveIn(stack)).delete(),
    after: () => provider(),
    options: { flags: ["--refresh"] },
  },
  "--target spares it": {
    before: () => [awsAuth(), role("ci")],
    after: () => [provider(), role("ci", { description: "new" })],
    options: { flags: ["--target", urnOf("aws:iam/role:Role", "ci")] },
    live: "kept",
  },
  "a failed update left an old copy of it in state": {
    before: awsAuth,
    meanwhile: (stack) =>
      stack.editState((resources) =>
        resources.push({ ...resources.find(({ urn }) => urn === AUTH), delete: true }),
      ),
    after: () => awsAuth(),
    findings: { [RULE]: says("old-copy") },
    live: "gone",
    sameFixAs: "the old copy is removed from state",
  },
  "a failed update left a pending operation and an old copy of the cluster": {
    inProcess: false,
    before: cluster,
    async meanwhile(stack) {
      await stack.editState((resources) => {
        const current = resources.find(({ type }) => type === "aws:eks/cluster:Cluster");
        resources.push({ ...current, id: "old", inputs: { ...current.inputs, name: "old" }, delete: true });
      });
      const type = "aws:iam/role:Role";
      stack.interrupt("creating", () => ({ urn: urnOf(type, "ci"), type, custom: true }));
    },
    after: () => cluster(),
  },
  "its chart gets an unknown value": {
    inProcess: false,
    before: () => inChart("info"),
    after: () => inChart(later("debug")),
    findings: { [RULE]: /because manifest "access" shows none of its resources/ },
    warns: { "manifests-need-known-kubeconfig": says("emptied") },
    fix: [() => [later(""), inChart("info")], () => inChart(later("debug"))],
  },
  ...onBothClis({
    "-t=<its URN> names it": removedWith([`-t=${AUTH}`]),
    "-r=true is no target": removedWith(["-r=true"]),
    "a message that looks like a target is none": removedWith(["-m", "-tmp stacks"]),
    "-x names it": { ...removedWith(["-x", AUTH], false), onOldCli: false },
    "a target in a variable names it": {
      ...removedWith([]),
      options: { env: { PULUMI_OPTION_TARGET: AUTH } },
    },
    "it is a CustomResource, and leaves": {
      // Provider 4.25 refuses this token, so there such a map cannot be deployed.
      standInsOnly: true,
      before: () => asCustomResource(),
      after: () => provider(),
      findings: { [RULE]: says("removed") },
      fix: "undo",
    },
    "it is in a Helm release that leaves": {
      before: () => inRelease(),
      after: () => provider(),
      findings: { [RULE]: says("release", '"access"') },
      plan: "none",
      fix: [() => inRelease(RETAINED), () => provider()],
      fixLeaves: "kept",
    },
    "--exclude names something that depends on its eks.Cluster": {
      onOldCli: false,
      before: () => [cluster(), role("ci")],
      // A component that runs in a plugin, as eks 3 and 4 do, is recorded by its own URN.
      meanwhile: (stack) =>
        stack.editState((resources) => {
          const [dependant] = resources.splice(
            resources.findIndex(({ urn }) => urn.endsWith("Role::ci")),
            1,
          );
          resources.push({ ...dependant, dependencies: [PROD] });
        }),
      after: () => undefined,
      options: { flags: ["--exclude", urnOf("aws:iam/role:Role", "ci")] },
    },
    "the old copy is removed from state": {
      before: awsAuth,
      meanwhile: (stack) =>
        stack.editState((resources) => resources.push({ ...resources.at(-1), delete: true })),
      after: () => awsAuth(),
      findings: { [RULE]: says("old-copy", '"delete"') },
      fixFirst: (stack) => stack.editState((resources) => resources.pop()),
      fix: "again",
      fixLeaves: "kept",
    },
    "a patch is retained first, and removed next": {
      onOldCli: false,
      before: () => patched({}),
      after: () => patched(),
      findings: { [RULE]: says("patch", "retainOnDelete") },
      fix: [() => patched(RETAINED), () => patched()],
    },
  }),
};
