import test from "ava";
import { eksCluster, k8sProvider, on, resource, testCases, warns } from "../../support/replay";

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
    /DNS fails for every pod[^]*namespaceConfig changes/,
  ],
  ["aws-native: it gets a new version", native(), native({ addonVersion: "v1.12.0-eksbuild.1" }), false],
  [
    "the release that is the only CNI goes",
    [...ON, release("cilium")],
    ON,
    /uninstalls Release "cilium".*new pods get no address/,
  ],
  ["it gives way to another", [...ON, release("cilium")], [...ON, release("tigera-operator")], false],
  [
    "Karpenter goes while its pools stay",
    [...ON, POOL, release("karpenter")],
    [...ON, POOL],
    /That affects NodePool/,
  ],
  [
    "Karpenter goes with them",
    [...ON, POOL, release("karpenter")],
    ON,
    warns(/Argo CD.*kubectl get nodepools/),
  ],
  [
    "the only controller of an Ingress goes",
    [...ON, ALB, release("aws-load-balancer-controller")],
    [...ON, ALB],
    /That affects Ingress/,
  ],
  [
    "the only gateway goes, and its users may be elsewhere",
    [...ON, release("gateway-helm")],
    ON,
    warns(/No user of it was found/),
  ],
  ["OVERWRITE meets a patch", patched("v1"), patched("v2"), warns(/may undo what object "aws-node" has set/)],
  ["PRESERVE does not", patched("v1", "PRESERVE"), patched("v2", "PRESERVE"), false],
]);
