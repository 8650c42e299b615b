import test from "ava";
import { eksCluster, k8sProvider, on, resource, testCases, warns } from "../../support/replay";
import { says } from "../../support/says";

const native = (more = {}) => [
  eksCluster(),
  resource("aws-native:eks:Addon", "dns", { clusterName: "prod", addonName: "coredns", ...more }),
];

const ON = [eksCluster(), k8sProvider()];
const object = (type, name, inputs = {}) =>
  resource(`kubernetes:${type}`, name, { metadata: { name }, ...inputs }, on(k8sProvider()));
const release = (chart) => object("helm.sh/v3:Release", chart, { name: chart, chart });
const POOL = object("karpenter.sh/v1:NodePool", "pool");
const ALB = object("networking.k8s.io/v1:Ingress", "shop", { spec: { ingressClassName: "alb" } });
const patched = (addonVersion, resolveConflictsOnUpdate = "OVERWRITE") => [
  ...ON,
  resource("aws:eks/addon:Addon", "cni", {
    clusterName: "prod",
    addonName: "vpc-cni",
    addonVersion,
    resolveConflictsOnUpdate,
  }),
  object("apps/v1:DaemonSetPatch", "aws-node"),
];

testCases(test, "core-addon-not-removed", [
  [
    "aws-native: it gains namespaceConfig",
    native(),
    native({ namespaceConfig: { namespace: "dns" } }),
    says("removed", "namespaceConfig"),
  ],
  ["aws-native: it gets a new version", native(), native({ addonVersion: "v1.12.0-eksbuild.1" }), false],
  ["the release that is the only CNI goes", [...ON, release("cilium")], ON, says("removed", '"cilium"')],
  ["it gives way to another", [...ON, release("cilium")], [...ON, release("tigera-operator")], false],
  [
    "Karpenter goes while its pools stay",
    [...ON, POOL, release("karpenter")],
    [...ON, POOL],
    says("removed", "NodePool"),
  ],
  ["Karpenter goes with them", [...ON, POOL, release("karpenter")], ON, warns(says("removed"))],
  [
    "the only controller of an Ingress goes",
    [...ON, ALB, release("aws-load-balancer-controller")],
    [...ON, ALB],
    says("removed"),
  ],
  [
    "the only gateway goes, and its users may be elsewhere",
    [...ON, release("gateway-helm")],
    ON,
    warns(says("removed")),
  ],
  ["OVERWRITE meets a patch", patched("v1"), patched("v2"), warns(says("overwrite", '"aws-node"'))],
  ["PRESERVE does not", patched("v1", "PRESERVE"), patched("v2", "PRESERVE"), false],
]);
