import test from "ava";
import { k8sProvider, on, resource, testCases } from "../../support/replay";
import { says } from "../../support/says";

const object = (type, name, namespace?, version?) => [
  k8sProvider(version && { version }),
  resource(
    `kubernetes:${type}`,
    name,
    { metadata: { name: "web", namespace } },
    { id: namespace ? `${namespace}/web` : "web", ...on(k8sProvider()) },
  ),
];

const named = (type, name, inputs = {}, more = {}) =>
  resource(`kubernetes:${type}`, name, { metadata: { name }, ...inputs }, { ...on(k8sProvider()), ...more });
const CRD = named("apiextensions.k8s.io/v1:CustomResourceDefinition", "pools.acme.io", {
  spec: { group: "acme.io", names: { kind: "Pool" } },
});
const POOL = named("acme.io/v1:Pool", "blue");
const SERVICE = object("core/v1:Service", "a", "apps");
const namespace = (name, more = {}) => named("core/v1:Namespace", "apps", { metadata: { name } }, more);

testCases(test, "k8s-object-not-lost", [
  [
    "a CRD leaves, and an object of it stays",
    [k8sProvider(), CRD, POOL],
    [k8sProvider(), POOL],
    says("container", '"blue"'),
  ],
  ["a CRD leaves with its objects", [k8sProvider(), CRD, POOL], [k8sProvider()], false],
  [
    "a Namespace gets another name",
    [...SERVICE, namespace("apps")],
    [...SERVICE, namespace("web")],
    says("container"),
  ],
  ["another Namespace leaves", [...SERVICE, named("core/v1:Namespace", "tools")], SERVICE, false],
  [
    "a Namespace is tainted",
    [k8sProvider(), namespace("apps", { taint: true })],
    [k8sProvider(), namespace("apps")],
    says("requested"),
  ],
  [
    "a cluster-wide object",
    object("core/v1:Namespace", "a"),
    object("core/v1:Namespace", "b"),
    says("two-owners", '"b"'),
  ],
  [
    "another API version of one object",
    object("batch/v1beta1:CronJob", "a", "apps"),
    object("batch/v1:CronJob", "b", "apps"),
    says("two-owners"),
  ],
  [
    "another namespace",
    object("core/v1:Service", "a", "apps"),
    object("core/v1:Service", "b", "tools"),
    false,
  ],
  ["another kind", object("core/v1:Service", "a", "apps"), object("core/v1:Secret", "b", "apps"), false],
  [
    "a patch",
    object("core/v1:ServicePatch", "a", "apps"),
    object("core/v1:ServicePatch", "b", "apps"),
    false,
  ],
  [
    "from provider 4.29, a retained object is in the way of its replacement",
    [k8sProvider(), namespace("apps", { taint: true, retainOnDelete: true })],
    [k8sProvider({ version: "4.32.0" }), namespace("apps")],
    says("exists", "AlreadyExists", "upsertExistingObjects", '"k8s"'),
  ],
  [
    "unless the provider upserts",
    [k8sProvider(), namespace("apps", { taint: true, retainOnDelete: true })],
    [k8sProvider({ version: "4.32.0", upsertExistingObjects: "true" }), namespace("apps")],
    false,
  ],
  [
    "client-side apply fails instead",
    object("core/v1:Namespace", "a"),
    object("core/v1:Namespace", "b", undefined, "3.30.2"),
    says("two-owners", "AlreadyExists"),
  ],
]);

const release = (name, more = {}) => [
  k8sProvider(),
  named("helm.sh/v3:Release", "db", { name, namespace: "web" }, { id: `web/${name}`, ...more }),
];

testCases(test, "k8s-object-not-lost", [
  ["a release with a fixed name is tainted", release("db", { taint: true }), release("db"), says("exists")],
  ["one whose name is made up", release("db-0a1b2c3d", { taint: true }), release("db-0a1b2c3d"), false],
  [
    "one that is deleted first",
    release("db", { taint: true }),
    release("db", { opts: { deleteBeforeReplace: true } }),
    false,
  ],
]);
