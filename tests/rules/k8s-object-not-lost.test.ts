import test from "ava";
import { k8sProvider, on, resource, testCases } from "../support/replay";

const object = (type, name, namespace?, version?) => [
  k8sProvider(version && { version }),
  resource(
    `kubernetes:${type}`,
    name,
    { metadata: { name: "web", namespace } },
    { id: namespace ? `${namespace}/web` : "web", ...on(k8sProvider()) },
  ),
];

testCases(test, "k8s-object-not-lost", [
  [
    "a cluster-wide object",
    object("core/v1:Namespace", "a"),
    object("core/v1:Namespace", "b"),
    /deleting Namespace "b"/,
  ],
  [
    "another API version of one object",
    object("batch/v1beta1:CronJob", "a", "apps"),
    object("batch/v1:CronJob", "b", "apps"),
    /add aliases/,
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
    "client-side apply fails instead",
    object("core/v1:Namespace", "a"),
    object("core/v1:Namespace", "b", undefined, "3.30.2"),
    /AlreadyExists/,
  ],
]);
