import test from "ava";
import { admin, mapRoles } from "../../support/building-blocks";
import {
  awsAuthMap,
  eksCluster,
  eksKubeconfig,
  k8sProvider,
  on,
  resource,
  testCases,
  UNKNOWN,
  warns,
} from "../../support/replay";
import { says } from "../../support/says";

const OLD = mapRoles(admin("ops"));
const NEW = mapRoles(admin("ops"), admin("ci"));
const stack = (text, provider = {}, more = {}, inputs = {}) => [
  k8sProvider(provider),
  awsAuthMap(text, more, inputs),
];
const MUTABLE = { enableConfigMapMutable: "true" };
const live = (metadata, text = OLD) => ({ outputs: { data: { mapRoles: text }, metadata } });
const STORED = live({ uid: "1", resourceVersion: "7" });
const MADE_ANEW = live({
  ...STORED.outputs.metadata,
  managedFields: [{ manager: "pulumi-kubernetes-0a", fieldsV1: { "f:data": { "f:mapRoles": {} } } }],
});
const DELETES_FIRST = { opts: { deleteBeforeReplace: true } };
const ENTRY = { kubeconfig: eksKubeconfig({ "proxy-url": "http://127.0.0.1:3128" }) };
const renamed = k8sProvider(ENTRY, "main", { opts: { aliases: [k8sProvider().urn] } });
const neighbour = (level, more) =>
  resource(
    "kubernetes:core/v1:ConfigMap",
    "settings",
    { metadata: { name: "settings", namespace: "kube-system" }, data: { level } },
    { id: "kube-system/settings", ...on(k8sProvider()), ...more },
  );
const UPDATE = { mode: "update", args: ["up", "--skip-preview"] };

testCases(test, "aws-auth-not-replaced", [
  [
    "before 3.17 the flag does nothing",
    stack(OLD),
    stack(NEW, { ...MUTABLE, version: "3.16.0" }),
    says("data", "3.17.0"),
  ],
  ["Go sends the flag as a boolean", stack(OLD), stack(NEW, { enableConfigMapMutable: true }), false],
  [
    "an unknown flag may turn out off",
    stack(OLD),
    stack(NEW, { enableConfigMapMutable: UNKNOWN }),
    says("data"),
  ],
  [
    "an input wins over the variable",
    stack(OLD),
    stack(NEW, { enableConfigMapMutable: "false" }),
    says("data"),
    { env: { PULUMI_K8S_ENABLE_CONFIGMAP_MUTABLE: "true" } },
  ],
  [
    "the provider takes only true",
    stack(OLD),
    stack(NEW),
    says("data"),
    { env: { PULUMI_K8S_ENABLE_CONFIGMAP_MUTABLE: "1" } },
  ],
  [
    "before 4.18 immutable does not count",
    stack(OLD),
    stack(NEW, { ...MUTABLE, version: "4.17.0" }, {}, { immutable: true }),
    false,
  ],
  [
    "version 3 compares with the inputs, not the live object",
    stack(OLD, {}, live({}, NEW)),
    stack(OLD, { version: "3.30.2" }),
    false,
  ],
  ["version 4 compares with the live object", stack(OLD, {}, live({}, NEW)), stack(OLD), says("data")],
  [
    "drift under ignoreChanges",
    stack(OLD, {}, live({}, NEW)),
    stack(OLD, {}, { opts: { ignoreChanges: ['data["mapRoles"]'] } }),
    false,
  ],
  [
    "a key that the program never set",
    stack(OLD, {}, { outputs: { data: { mapRoles: OLD, mapUsers: "[]" } } }),
    stack(OLD),
    false,
  ],
  [
    "from 4.29 the create fails instead",
    stack(OLD),
    stack(OLD, { ...ENTRY, version: "4.29.0" }),
    says("created-first", "AlreadyExists"),
  ],
  [
    "unless it upserts",
    stack(OLD),
    stack(OLD, { ...ENTRY, version: "4.29.0", upsertExistingObjects: "true" }),
    says("created-first"),
  ],
  [
    "from 4.29 a missing uid shows a replacement",
    stack(OLD, {}, STORED),
    stack(OLD, { version: "4.29.0" }),
    says("created-first"),
  ],
  [
    "when the inputs changed, that may as well be an identity that cannot write",
    stack(OLD, {}, STORED),
    stack(NEW, { ...MUTABLE, version: "4.29.0" }),
    warns(says("created-first", "ConfigMap", '"auth"')),
  ],
  [
    "unless another map in its namespace got a dry run",
    [...stack(OLD, {}, STORED), neighbour("info", STORED)],
    [
      ...stack(NEW, { ...MUTABLE, version: "4.29.0" }),
      neighbour("debug", live({ uid: "1", resourceVersion: "7" }, NEW)),
    ],
    says("created-first"),
  ],
  [
    "it is retained, and moves to another namespace",
    stack(OLD, {}, { retainOnDelete: true }),
    stack(OLD, {}, {}, { metadata: { name: "aws-auth", namespace: "default" } }),
    says("identity"),
  ],
  [
    "--replace names it, and it is deleted first",
    stack(OLD),
    stack(OLD, {}, DELETES_FIRST),
    says("requested"),
    { args: ["preview", "--replace", awsAuthMap(OLD).urn] },
  ],
  [
    "the deployed replaceOnChanges covers its data, and it is deleted first",
    stack(OLD, MUTABLE, { replaceOnChanges: ["data"] }),
    stack(NEW, MUTABLE, DELETES_FIRST),
    says("replaceOnChanges"),
  ],
  [
    "the dry run shows a new field manager, and it is deleted first",
    stack(OLD, {}, STORED),
    stack(OLD, {}, { ...MADE_ANEW, ...DELETES_FIRST }),
    says("outputs"),
  ],
  [
    "the same dry run, after a refresh",
    stack(OLD, {}, STORED),
    stack(OLD, {}, MADE_ANEW),
    says("drift"),
    { args: ["preview", "--refresh"] },
  ],
  [
    "before 4.8 leaving the ambient kubeconfig replaces",
    stack(OLD, { kubeconfig: undefined }),
    stack(OLD, { version: "4.7.1" }),
    says("created-first"),
  ],
  ["since 4.8 it does not", stack(OLD, { kubeconfig: undefined }), stack(OLD), false],
  [
    "before 4.16 clusterIdentifier pins nothing",
    stack(OLD, { clusterIdentifier: "a" }),
    stack(OLD, { clusterIdentifier: "a", kubeconfig: UNKNOWN, version: "4.15.0" }),
    says("unknown"),
  ],
  ["an aliased provider replaces nothing", stack(OLD), [renamed, awsAuthMap(OLD, on(renamed))], false],
  ["it is tainted", stack(OLD, {}, { taint: true }), stack(OLD), says("created-first")],
  [
    "the cluster no longer reads it",
    [eksCluster({ accessConfig: { authenticationMode: "API" } }), ...stack(OLD)],
    [eksCluster(), ...stack(NEW)],
    false,
  ],
  [
    "a later export shows it gone",
    stack(OLD),
    stack(NEW),
    false,
    { ...UPDATE, later: stack(OLD, {}, { pendingReplacement: true }) },
  ],
  [
    "a later export that fails lifts nothing",
    stack(OLD),
    stack(NEW),
    says("data", "`pulumi refresh`"),
    { ...UPDATE, later: null },
  ],
  ["a later export blocks nothing", stack(OLD), stack(OLD), false, { ...UPDATE, later: stack(NEW) }],
]);
