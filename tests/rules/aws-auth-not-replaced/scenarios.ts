import { rootCertificates } from "node:tls";
import { dump } from "js-yaml";
import {
  admin,
  awsAuth,
  awsAuthMetadata,
  awsAuthPatch,
  ca,
  cluster,
  CONFIG_MAP,
  endpoint,
  exec,
  file,
  k8s,
  kubeconfig,
  kubeconfigFor,
  kubeconfigObject,
  kubeconfigOf,
  later,
  mapRoles,
  nodeMapping,
  optionsOn,
  plainCluster,
  printedUpsert,
  provider,
  pulumi,
  role,
  roleArn,
  settings,
} from "../../support/building-blocks";
import { liveIn } from "../../support/cluster/live";
import { CREATED_FIRST, UPSERTS } from "../../support/kubernetes-release";
import { onBothClis, type Scenario } from "../../support/scenario";
import { urnOf } from "../../support/stack";
import { says } from "../../support/says";

const RULE = "aws-auth-not-replaced";
const twoAdmins = { roleMappings: [admin("ops"), admin("ci")] };
const newData = { data: { mapRoles: mapRoles(admin("ops"), admin("ci")) } };
const labelled = (value = "platform") => ({ metadata: { ...awsAuthMetadata, labels: { team: value } } });
const on = (args, opts?, name?) => ({ provider: provider(args, opts, name) });
const inNoNamespace = { metadata: { ...awsAuthMetadata, namespace: undefined } };
const MUTABLE = { enableConfigMapMutable: true };
const PINNED = { clusterIdentifier: "prod" };
const AUTH = urnOf(CONFIG_MAP, "auth");
const GONE_FOR_GOOD = UPSERTS ? says("created-first") : says("created-first", "AlreadyExists");
/** From 4.29 a create has no dry run to show it by. */
const shownByDryRun = (...patterns) =>
  UPSERTS
    ? { findings: { [RULE]: patterns } }
    : {
        warns: { [RULE]: says("created-first", "ConfigMap", '"auth"') },
        plan: "replace" as const,
      };

const eksEdits = async (stack) => (await liveIn(stack)).addRoleAsEks(roleArn("managed"));
const eksEditsThenRefresh = async (stack) => {
  await eksEdits(stack);
  await stack.must("refresh", "--yes", "--skip-preview");
};
const deletedFromOutside = async (stack) => (await liveIn(stack)).delete();
const inManifest = (text, args = {}) => {
  const manifest = file(
    "auth.yaml",
    dump({ apiVersion: "v1", kind: "ConfigMap", metadata: awsAuthMetadata, data: { mapRoles: text } }),
  );
  return new k8s.yaml.ConfigFile("access", { file: manifest }, on(args));
};
const caFile = () => file("ca.pem", Buffer.from(ca(), "base64"));

const WIPES_MANAGED = { "aws-auth-keeps-nodes": /drops arn:aws:iam::111122223333:role\/managed/ };
const allowing = (finding) => ({ [RULE]: { allow: [{ urn: AUTH, finding, reason: "one mapping" }] } });
const asCustomResource = (inputs, args = {}) =>
  new k8s.apiextensions.CustomResource(
    "auth",
    { apiVersion: "v1", kind: "ConfigMap", metadata: awsAuthMetadata, ...inputs },
    on(args),
  );

export const retained = () => awsAuth({}, { retainOnDelete: true });
const rotated = () => ({
  kubeconfig: kubeconfig({ "certificate-authority-data": btoa(`${atob(ca())}\n${rootCertificates[1]}`) }),
});
const WAIVED_ONCE = Object.fromEntries(
  [RULE, "k8s-provider-not-replaced"].map((policy) => [
    policy,
    { allow: [{ urn: urnOf("pulumi:pulumi:Stack", "infra-dev"), reason: "once" }] },
  ]),
);

export const scenarios: Record<string, Scenario> = {
  "a first deployment passes": { after: () => cluster() },
  "no change passes": { before: cluster, after: () => cluster(), live: "kept" },
  "a role mapping is added": {
    before: cluster,
    after: () => cluster(twoAdmins),
    findings: {
      [RULE]: [
        says("data", "kube-system/aws-auth", '"prod"'),
        says("data", "data.mapRoles", "arn:aws:iam::111122223333:role/ci", '"prod-eks-k8s"', "ConfigMaps"),
        says("data", "enableConfigMapMutable", "eks.Cluster", '"prod"'),
      ],
    },
    fix: () => cluster({ ...twoAdmins, ...MUTABLE }),
    live: "recreated",
  },
  "a mapping for a role that does not exist yet": {
    before: cluster,
    after: () => cluster({ roleMappings: [admin("ops"), { ...admin("ci"), roleArn: role("ci").arn }] }),
    findings: {
      [RULE]: says("data", "data.mapRoles"),
      "aws-auth-keeps-users": says("hidden"),
    },
    live: "recreated",
    sameFixAs: "a role mapping is added",
  },
  "the provider turns mutable in the same update": {
    before: cluster,
    after: () => cluster({ ...twoAdmins, ...MUTABLE }),
    plan: "update",
    live: "kept",
  },
  "the provider turns mutable through the environment": {
    before: awsAuth,
    after: () => awsAuth(newData),
    options: { env: { PULUMI_K8S_ENABLE_CONFIGMAP_MUTABLE: "true" } },
    live: "kept",
  },
  "the default provider turns mutable through stack config": {
    inProcess: false,
    async meanwhile(stack) {
      await stack.must("config", "set", "--plaintext", "kubernetes:kubeconfig", kubeconfigFor(stack));
      await stack.deploy({ file: __filename, path: ["onDefaultProvider"] });
    },
    after: () => awsAuth(newData, { provider: undefined }),
    findings: { [RULE]: /pulumi config set kubernetes:enableConfigMapMutable true/ },
    fix: () => awsAuth(newData, { provider: undefined }),
    fixOptions: { flags: ["--config", "kubernetes:enableConfigMapMutable=true"] },
  },
  "cluster tags and version change": {
    before: cluster,
    after: () => cluster({ tags: { team: "a" }, version: "1.33" }),
  },
  "the data only becomes secret": {
    before: awsAuth,
    after: () => awsAuth({ data: { mapRoles: pulumi.secret(mapRoles(admin("ops"))) } }),
    live: "kept",
  },
  "a label changes": {
    before: awsAuth,
    after: () => awsAuth(labelled()),
    plan: "update",
    live: "kept",
  },
  "the data is ignored": {
    before: awsAuth,
    after: () => awsAuth(newData, { ignoreChanges: ["data"] }),
  },
  "another ConfigMap is replaced": {
    before: () => settings(on({})),
    after: () => settings(on({}), "settings", { level: "debug" }),
  },
  "only the formatting changes": {
    before: awsAuth,
    after: () => awsAuth({ data: { mapRoles: `# admins\n${mapRoles(admin("ops"))}` } }),
    findings: { [RULE]: [says("data"), says("data", "enableConfigMapMutable", '"k8s"')] },
    fix: () => awsAuth({ data: { mapRoles: `# admins\n${mapRoles(admin("ops"))}` } }, on(MUTABLE)),
  },
  "text that does not parse is still compared": {
    before: () => awsAuth({ data: { mapRoles: "- [broken" } }),
    after: () => awsAuth(),
    findings: { [RULE]: says("data", "data.mapRoles") },
    fix: () => awsAuth({}, on(MUTABLE)),
  },
  "binaryData changes": {
    before: awsAuth,
    after: () => awsAuth({ binaryData: { note: "aGk=" } }),
    findings: { [RULE]: says("data", "binaryData.note") },
    fix: () => awsAuth({ binaryData: { note: "aGk=" } }, on(MUTABLE)),
  },
  "it turns immutable on a mutable provider": {
    before: () => awsAuth({}, on(MUTABLE)),
    after: () => awsAuth({ ...newData, immutable: true }, on(MUTABLE)),
    findings: { [RULE]: says("data", "ConfigMap") },
    fix: () => awsAuth(newData, on(MUTABLE)),
  },
  "it is the child of a manifest": {
    before: () => inManifest(mapRoles(admin("ops"))),
    after: () => inManifest(newData.data.mapRoles),
    findings: { [RULE]: says("data", "arn:aws:iam::111122223333:role/ci") },
    fix: () => inManifest(newData.data.mapRoles, MUTABLE),
  },
  "its name changes": {
    before: awsAuth,
    after: () => awsAuth({ metadata: { ...awsAuthMetadata, name: "aws-auth-v2" } }),
    findings: { [RULE]: says("moved", "metadata.name") },
    live: "gone",
    fix: "undo",
  },
  "it is renamed with an alias": {
    before: awsAuth,
    after: () => awsAuth({}, { aliases: [{ name: "auth" }] }, "access"),
    live: "kept",
  },
  "its provider is renamed, for the same cluster": {
    before: awsAuth,
    after: () => awsAuth({}, on({}, {}, "main")),
    live: "kept",
  },
  "the kubeconfig's user and formatting change": {
    before: awsAuth,
    after: () =>
      awsAuth(
        {},
        on({ kubeconfig: dump(kubeconfigObject({}, exec("v1beta1", { args: ["eks", "get-token"] }))) }),
      ),
    live: "kept",
  },
  "the cluster is renamed, so the kubeconfig is unknown": {
    before: cluster,
    after: () => cluster({ name: "prod-2" }),
    findings: {
      [RULE]: says("with-cluster", '"prod"'),
      "cluster-not-replaced": says("replaced"),
      "k8s-provider-not-replaced": says("with-cluster"),
    },
    fix: () => cluster(),
  },
  "the kubeconfig is unknown, and resolves to the same value": {
    before: awsAuth,
    after: () => awsAuth({}, on({ kubeconfig: later(kubeconfig()) })),
    findings: {
      [RULE]: [says("unknown"), says("unknown")],
    },
    live: "kept",
    sameFixAs: "the upstream resource is created first, and used next",
  },
  "the upstream resource is created first, and used next": {
    before: awsAuth,
    after: () => awsAuth({}, on({ kubeconfig: later(kubeconfig()) })),
    findings: { [RULE]: says("unknown", '"k8s"') },
    fix: [() => [later(""), awsAuth()], () => awsAuth({}, on({ kubeconfig: later(kubeconfig()) }))],
  },
  "the active cluster entry is edited": {
    before: awsAuth,
    after: () => awsAuth({}, on({ kubeconfig: kubeconfig({ "disable-compression": true }) })),
    findings: {
      [RULE]: [GONE_FOR_GOOD, says("created-first")],
      "k8s-provider-not-replaced": says("replaced", "1"),
      "k8s-object-not-lost": new RegExp(CREATED_FIRST.says),
    },
    fix: () => awsAuth(),
    live: CREATED_FIRST.live,
  },
  "the edit of the cluster entry is needed, so retainOnDelete and a waiver carry it": {
    before: () => awsAuth({}, { retainOnDelete: true }),
    after: () =>
      awsAuth(
        {},
        on({ kubeconfig: kubeconfig({ "disable-compression": true }), upsertExistingObjects: true }),
      ),
    options: { config: WAIVED_ONCE },
    plan: "replace",
    live: "kept",
  },
  "EKS adds a CA, and the guide's steps keep aws-auth": {
    before: awsAuth,
    after: () => awsAuth({}, on(rotated())),
    findings: {
      [RULE]: says("created-first", "retainOnDelete", "guides/ca-rotation.md"),
      "k8s-provider-not-replaced": says("replaced"),
      "k8s-object-not-lost": says("moved"),
    },
    fix: [
      retained,
      (printed) => awsAuth({}, { retainOnDelete: true, ...on({ ...rotated(), ...printedUpsert(printed) }) }),
    ],
    fixOptions: { config: WAIVED_ONCE },
    fixLeaves: "kept",
  },
  "it moves to a provider for the same server, from a CA file to CA data": {
    before: () =>
      awsAuth(
        {},
        on({
          kubeconfig: kubeconfig({
            "certificate-authority-data": undefined,
            "certificate-authority": caFile(),
          }),
        }),
      ),
    after: () => awsAuth({}, on({}, {}, "inline")),
    findings: {
      [RULE]: [GONE_FOR_GOOD, says("created-first", '"k8s"', '"inline"')],
      "k8s-object-not-lost": new RegExp(CREATED_FIRST.says),
    },
    live: CREATED_FIRST.live,
    fix: "undo",
  },
  "it moves to a provider for another cluster": {
    before: awsAuth,
    after: () => awsAuth({}, on({ kubeconfig: kubeconfig({ server: endpoint("-b") }) }, {}, "other")),
    findings: { [RULE]: says("moved", "ConfigMap") },
    live: "gone",
    fix: "undo",
  },
  "clusterIdentifier changes": {
    before: () => awsAuth({}, on(PINNED)),
    after: () => awsAuth({}, on({ clusterIdentifier: "production" })),
    findings: {
      [RULE]: says("created-first", "clusterIdentifier"),
      "k8s-provider-not-replaced": says("replaced", "clusterIdentifier"),
      "k8s-object-not-lost": says("moved", "clusterIdentifier"),
    },
    live: CREATED_FIRST.live,
    fix: "undo",
  },
  "clusterIdentifier is pinned, the kubeconfig is unknown and the data is not changed": {
    before: () => awsAuth({}, on(PINNED)),
    after: () => awsAuth({}, on({ ...PINNED, kubeconfig: later(kubeconfig()) })),
    live: "kept",
  },
  "clusterIdentifier is pinned, the kubeconfig is unknown and the data changes": {
    before: () => awsAuth({}, on(PINNED)),
    after: () => awsAuth(newData, on({ ...PINNED, kubeconfig: later(kubeconfig()) })),
    findings: { [RULE]: says("data", "data.mapRoles") },
    plan: "update",
    live: "recreated",
    fix: () => awsAuth(newData, on({ ...PINNED, ...MUTABLE, kubeconfig: later(kubeconfig()) })),
  },
  "its data is an empty map while a label is unknown": {
    inProcess: false,
    before: () => awsAuth({ data: {} }),
    after: () => awsAuth({ data: {}, ...labelled(later("platform")) }),
    findings: { [RULE]: /data is an empty map/ },
    fix: () => awsAuth({ data: undefined, ...labelled(later("platform")) }),
  },
  "its data changes behind a constant clusterIdentifier for another server, and the preview refreshes": {
    before: () => awsAuth({}, on(PINNED)),
    after: () => awsAuth(newData, on({ ...PINNED, kubeconfig: kubeconfig({ server: endpoint("-b") }) })),
    options: { flags: ["--refresh"] },
    findings: { [RULE]: says("data", "data.mapRoles"), "k8s-provider-not-replaced": says("other-server") },
    fix: () => awsAuth(newData, on({ ...PINNED, ...MUTABLE })),
  },
  "its namespace comes from a provider input that is unknown": {
    before: () => awsAuth(inNoNamespace, on({ namespace: "kube-system" })),
    after: () => awsAuth(inNoNamespace, on({ namespace: later("default") })),
    findings: { [RULE]: says("unknown", "metadata.namespace") },
    plan: "update",
    live: "gone",
    fix: () => awsAuth({}, on({ namespace: later("default") })),
  },
  "clusterIdentifier is added along with an unknown kubeconfig": {
    before: awsAuth,
    after: () => awsAuth({}, on({ ...PINNED, kubeconfig: later(kubeconfig()) })),
    findings: { [RULE]: says("unknown", '"k8s"') },
    sameFixAs: "the upstream resource is created first, and used next",
  },
  "protect is added along with the change": {
    before: awsAuth,
    after: () => awsAuth(newData, { protect: true }),
    findings: { [RULE]: says("data") },
    fix: () => awsAuth(newData, { protect: true, ...on(MUTABLE) }),
  },
  "a transform returns opts, and a mapping is added": {
    before: cluster,
    after: () => cluster(twoAdmins, { transforms: [({ props, opts }) => ({ props, opts })] }),
    findings: { [RULE]: [GONE_FOR_GOOD, says("created-first", "deleteBeforeReplace")] },
    fix: () => cluster({ ...twoAdmins, ...MUTABLE }, optionsOn(CONFIG_MAP, {})),
    live: CREATED_FIRST.live,
  },
  "the cluster is replaced behind a constant clusterIdentifier": {
    before: () => awsAuth({}, on({ ...PINNED, kubeconfig: kubeconfigOf(plainCluster()) })),
    after: () => awsAuth({}, on({ ...PINNED, kubeconfig: kubeconfigOf(plainCluster({ name: "prod-2" })) })),
    findings: {
      "cluster-not-replaced": says("replaced"),
      "k8s-provider-not-replaced": says("with-cluster", "1"),
    },
    live: "gone",
    fix: "undo",
  },
  "--target leaves it out": {
    inProcess: false,
    before: () => [awsAuth(), role("ci")],
    after: () => [awsAuth(newData), role("ci", { description: "new" })],
    options: { flags: ["--target", urnOf("aws:iam/role:Role", "ci")] },
    live: "kept",
  },
  "--replace names it": {
    before: awsAuth,
    after: () => awsAuth(),
    options: { flags: ["--replace", AUTH] },
    findings: { [RULE]: [GONE_FOR_GOOD, says("created-first", "--replace")] },
    live: CREATED_FIRST.live,
    fix: "again",
    fixOptions: {},
  },
  "its provider only renders YAML": {
    before: () => awsAuth({}, on({ kubeconfig: undefined, renderYamlToDirectory: "rendered" })),
    after: () => awsAuth(newData, on({ kubeconfig: undefined, renderYamlToDirectory: "rendered" })),
    plan: "replace",
  },
  "a failed replacement is repaired": {
    inProcess: false,
    before: awsAuth,
    async meanwhile(stack) {
      await deletedFromOutside(stack);
      await stack.editState(
        (resources) => (resources.find(({ urn }) => urn === AUTH).pendingReplacement = true),
      );
    },
    after: () => awsAuth(newData),
    plan: "replace",
    live: "recreated",
  },
  "a deletion from outside is repaired with --refresh": {
    inProcess: false,
    before: cluster,
    meanwhile: deletedFromOutside,
    after: () => cluster(),
    options: { flags: ["--refresh"] },
    live: "recreated",
  },
  "a deletion from outside is repaired with --refresh and new data": {
    inProcess: false,
    before: awsAuth,
    meanwhile: deletedFromOutside,
    after: () => awsAuth(newData),
    options: { flags: ["--refresh"] },
    live: "recreated",
  },
  "EKS edits it and a refresh brings that into state": {
    inProcess: false,
    before: cluster,
    meanwhile: eksEditsThenRefresh,
    after: () => cluster(),
    findings: { [RULE]: /has drifted .* \(removes arn:aws:iam::111122223333:role\/managed\)/ },
    warns: WIPES_MANAGED,
    fix: () => cluster({ ...MUTABLE, roleMappings: [admin("ops"), nodeMapping(roleArn("managed"))] }),
    live: "recreated",
  },
  "EKS edits it, and a mutable provider wipes the edit": {
    inProcess: false,
    before: () => cluster(MUTABLE),
    meanwhile: eksEditsThenRefresh,
    after: () => cluster(MUTABLE),
    plan: "update",
    live: "kept",
    liveData: ({ mapRoles }) => !mapRoles.includes("managed"),
    warns: WIPES_MANAGED,
    sameFixAs: "a mapping for nodes is dropped, and they are not in the stack",
  },
  "EKS edits it, and the preview refreshes": {
    inProcess: false,
    before: cluster,
    meanwhile: eksEdits,
    after: () => cluster(),
    options: { flags: ["--refresh"] },
    findings: { [RULE]: says("drift") },
    fix: () => cluster(MUTABLE),
  },
  "the program takes over EKS's edit, and the preview refreshes": {
    inProcess: false,
    before: awsAuth,
    meanwhile: eksEdits,
    after: () =>
      awsAuth({
        data: {
          mapRoles: `${mapRoles(admin("ops"))}- rolearn: ${roleArn("managed")}\n  username: system:node:{{EC2PrivateDNSName}}\n  groups: [system:bootstrappers, system:nodes]\n`,
        },
      }),
    options: { flags: ["--refresh"] },
    live: "kept",
  },
  "a new replaceOnChanges shows only in the dry run": {
    inProcess: false,
    before: awsAuth,
    after: () => awsAuth(labelled(), { replaceOnChanges: ["*"] }),
    ...shownByDryRun(GONE_FOR_GOOD, /dry run recreates it/),
    fix: () => awsAuth(labelled()),
    live: CREATED_FIRST.live,
  },
  "a new replaceOnChanges shows in the dry run while the data is ignored": {
    inProcess: false,
    before: awsAuth,
    after: () => awsAuth(labelled(), { replaceOnChanges: ["*"], ignoreChanges: ["data.mapRoles"] }),
    ...shownByDryRun(/dry run recreates it/),
    sameFixAs: "a new replaceOnChanges shows only in the dry run",
  },
  "a patch's field manager is not taken for a replacement": {
    before: () => {
      const opts = on({});
      awsAuthPatch(mapRoles(admin("ops")), { ...opts, dependsOn: awsAuth({}, opts) });
    },
    after: () => {
      const opts = on({});
      awsAuthPatch(mapRoles(admin("ops")), { ...opts, dependsOn: awsAuth(labelled(), opts) });
    },
    plan: "update",
  },
  "limit: an import that the engine then replaces is only warned of": {
    inProcess: false,
    before: () => settings(on({})),
    async meanwhile(stack) {
      await stack.deploy({ file: __filename, path: ["retained"] });
      await stack.must("state", "delete", "--yes", AUTH);
    },
    after: () => awsAuth({}, { import: "kube-system/aws-auth" }),
    findings: { "aws-auth-keeps-users": says("overwrite", "mapRoles") },
    plan: "replace",
    sameFixAs: "a forced create meets a running cluster",
    mispredicts: ["auth: MISSED"],
  },
  ...onBothClis({
    "PULUMI_OPTION_REPLACE names it": {
      onOldCli: false,
      before: awsAuth,
      after: () => awsAuth(),
      skipsPreview: true,
      options: { env: { PULUMI_OPTION_REPLACE: AUTH } },
      findings: { [RULE]: says("created-first", "--replace") },
      fix: "again",
      fixOptions: {},
    },
    "a waiver for a change of mappings meets --replace": {
      before: awsAuth,
      after: () => awsAuth(newData),
      options: { flags: ["--replace", AUTH], config: allowing("data") },
      findings: { [RULE]: GONE_FOR_GOOD },
      fix: "again",
      fixOptions: { config: allowing("data") },
    },
    "an update was killed while it deleted aws-auth": {
      inProcess: false,
      before: awsAuth,
      async meanwhile(stack) {
        await deletedFromOutside(stack);
        stack.interrupt("deleting", (resources) => resources.at(-1));
      },
      after: () => awsAuth(newData),
      findings: { [RULE]: /Fix: run `pulumi refresh`: an update was killed/ },
      fixFirst: (stack) => stack.must("refresh", "--yes", "--skip-preview"),
      fix: "again",
      fixLeaves: "recreated",
    },
    "mapRoles becomes the text [secret]": {
      before: awsAuth,
      after: () => awsAuth({ data: { mapRoles: "[secret]" } }),
      findings: {
        [RULE]: says("data", "data.mapRoles"),
        "aws-auth-valid": says("invalid", "--show-secrets"),
        "aws-auth-keeps-users": says("no-admin"),
      },
      fix: () => awsAuth({}, on(MUTABLE)),
    },
    "it is a CustomResource, and its data changes": {
      standInsOnly: true,
      before: () => asCustomResource({ data: { mapRoles: "[]" } }),
      after: () => asCustomResource(newData),
      findings: { [RULE]: says("data", "data.mapRoles") },
      fix: () => asCustomResource(newData, MUTABLE),
    },
    "it is tainted": {
      inProcess: false,
      onOldCli: false,
      before: awsAuth,
      meanwhile: (stack) => stack.must("state", "taint", "--yes", AUTH),
      after: () => awsAuth(),
      findings: { [RULE]: says("created-first", "`pulumi state untaint`") },
      fixFirst: (stack) => stack.must("state", "untaint", "--yes", AUTH),
      fix: "again",
    },
    "replaceOnChanges is in state, and there is no preview": {
      onOldCli: false,
      before: () => awsAuth({}, { replaceOnChanges: ["*"] }),
      after: () => awsAuth(labelled(), { replaceOnChanges: ["*"] }),
      skipsPreview: true,
      findings: { [RULE]: says("created-first", "replaceOnChanges") },
      fix: [() => awsAuth(), () => awsAuth(labelled())],
    },
    "it is already immutable": {
      onOldCli: false,
      before: () => [awsAuth({ immutable: true }, on(MUTABLE))],
      after: () => awsAuth({ ...newData, immutable: true }, on(MUTABLE)),
      findings: { [RULE]: says("data") },
      fix: "undo",
    },
    "its provider is too old to be mutable": {
      onOldCli: false,
      standInsOnly: true,
      before: () => awsAuth({}, on({}, { version: "3.16.0" })),
      after: () => awsAuth(newData, on({}, { version: "3.16.0" })),
      findings: {
        [RULE]: says("data", "3.17.0", "enableConfigMapMutable"),
      },
      fix: () => awsAuth(newData, on(MUTABLE, { version: "3.17.0" })),
    },
    "it is on the provider that eks.Cluster exports": {
      onOldCli: false,
      standInsOnly: true,
      before: () => awsAuth({}, { provider: cluster().provider }),
      after: () => awsAuth(newData, { provider: cluster().provider }),
      findings: {
        [RULE]: says("data", "PULUMI_K8S_ENABLE_CONFIGMAP_MUTABLE=true"),
        "aws-auth-keeps-users": says("two-owners"),
      },
      fix: "again",
      fixOptions: {
        config: { "aws-auth-keeps-users": "disabled" },
        env: { PULUMI_K8S_ENABLE_CONFIGMAP_MUTABLE: "true" },
      },
    },
  }),
};

export const onDefaultProvider = () => awsAuth({}, { provider: undefined });
