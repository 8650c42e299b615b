import test from "ava";
import { k8sProvider, on, resource, testCases, UNKNOWN, warns } from "../../support/replay";
import { says } from "../../support/says";

const unknown = (version = "4.25.0", name = "k8s") => k8sProvider({ kubeconfig: UNKNOWN, version }, name);
const FILE = resource("kubernetes:yaml:ConfigFile", "app");
const CHILD = resource("kubernetes:core/v1:Service", "web", {}, { parent: FILE.urn, ...on(k8sProvider()) });
const TYPES = [
  "yaml:ConfigGroup",
  "helm.sh/v3:Chart",
  "kustomize:Directory",
  "yaml/v2:ConfigGroup",
  "helm.sh/v4:Chart",
  "kustomize/v2:Directory",
];

testCases(test, "manifests-need-known-kubeconfig", [
  ...TYPES.map((type) => [type, [], [unknown(), resource(`kubernetes:${type}`, "app")], says("unknown")]),
  ["another input is unknown", [], [k8sProvider({ namespace: UNKNOWN }), FILE], says("unknown", '"k8s"')],
  ["Node stopped crashing in 3.21.2", [], [unknown("3.21.2"), FILE], says("unknown")],
  ["Python crashes until 4.5.5", [], [unknown("4.5.4"), FILE], says("unknown"), { runtime: "python" }],
  ["Go never crashes", [], [unknown("3.21.1"), FILE], says("unknown"), { runtime: "go" }],
  [
    "it was emptied, and its own provider is known",
    [k8sProvider(), FILE, CHILD],
    [k8sProvider(), unknown("4.25.0", "other"), FILE],
    warns(says("emptied")),
  ],
  ["it has always been empty", [FILE], [unknown(), FILE], false],
]);
