import test from "ava";
import { BASE, declared, deployment, manifest, nodeGroup } from "../../evaluation/fixtures";
import { resource, testCases, UNKNOWN, warns } from "../../support/replay";
import { says } from "../../support/says";

const STUCK = says("unschedulable", '"web"');
const GENERAL = nodeGroup("general");
const GPU = nodeGroup("gpu", { labels: { pool: "gpu" } });
const pods = (spec) => declared(deployment("web", spec));
const ON_GPU = pods({ nodeSelector: { pool: "gpu" } });
const requiring = (key, operator, ...values) => ({
  nodeSelectorTerms: [{ matchExpressions: [{ key, operator, values }] }],
});
const needs = (...expression: [string, string, ...string[]]) =>
  pods({
    affinity: { nodeAffinity: { requiredDuringSchedulingIgnoredDuringExecution: requiring(...expression) } },
  });
const tainted = (effect = "NO_SCHEDULE") =>
  nodeGroup("gpu", { labels: { pool: "gpu" }, taints: [{ key: "gpu", value: "yes", effect }] });
const tolerating = (toleration) => pods({ nodeSelector: { pool: "gpu" }, tolerations: [toleration] });
const pool = (template = {}) => manifest("karpenter.sh/v1", "NodePool", "pool", { spec: { template } });
const GPU_POOL = pool({ metadata: { labels: { pool: "gpu" } } });
const ARM = nodeGroup("arm", { amiType: "AL2023_ARM_64_STANDARD" });
const ON_X86 = pods({ nodeSelector: { "kubernetes.io/arch": "amd64" } });
const OFF_KARPENTER = needs("karpenter.sh/nodepool", "DoesNotExist");
const TEMPLATED = nodeGroup("general", { launchTemplate: { id: "lt-1" } });
const node = (labels) => manifest("v1", "Node", "node", { metadata: { labels } });
const inGeneral = (labels) => ({
  cluster: { objects: [node({ "eks.amazonaws.com/nodegroup": "general", ...labels })] },
});
const fargate = (namespace) =>
  resource("aws:eks/fargateProfile:FargateProfile", "pods", {
    clusterName: "prod",
    selectors: [{ namespace }],
  });

const ZONES = ["a", "b"].map((zone) =>
  resource("aws:ec2/subnet:Subnet", zone, { availabilityZone: `us-west-2${zone}` }),
);
const inZone = (zone, name = zone) => nodeGroup(name, { subnetIds: [zone] });
const DISK = declared(
  manifest("v1", "PersistentVolume", "disk", {
    spec: {
      claimRef: { namespace: "shop", name: "data" },
      nodeAffinity: { required: requiring("topology.kubernetes.io/zone", "In", "us-west-2a") },
    },
  }),
);

/** `[title, what stays, what is deployed, what takes its place, what the rule says, other settings]` */
const CASES: any[] = [
  ["a workload's group goes", [GENERAL, ON_GPU], [GPU], [], says("unschedulable", '"gpu"', '"web"')],
  ["the workload goes too", [GENERAL], [GPU, ON_GPU], [], false],
  [
    "another group has its label",
    [GENERAL, ON_GPU],
    [GPU],
    [nodeGroup("new", { labels: { pool: "gpu" } })],
    false,
  ],
  ["a NodePool has its label", [GENERAL, ON_GPU], [GPU], [declared(GPU_POOL)], false],
  [
    "a NodePool may choose its label",
    [GENERAL, ON_GPU],
    [GPU],
    [declared(pool({ spec: { requirements: [{ key: "pool", operator: "Exists" }] } }))],
    false,
  ],
  ["a NodePool lacks its label", [GENERAL, ON_GPU], [GPU], [declared(pool())], STUCK],
  [
    "the cluster has a NodePool with its label",
    [GENERAL, ON_GPU],
    [GPU],
    [],
    false,
    { cluster: { objects: [GPU_POOL] } },
  ],
  [
    "the cluster has another node with its label",
    [GENERAL, ON_GPU],
    [GPU],
    [],
    false,
    { cluster: { objects: [node({ pool: "gpu" })] } },
  ],
  [
    "that node is of the group that goes",
    [GENERAL, ON_GPU],
    [GPU],
    [],
    STUCK,
    { cluster: { objects: [node({ pool: "gpu", "eks.amazonaws.com/nodegroup": "gpu" })] } },
  ],
  ["a launch template may add the label", [TEMPLATED, ON_GPU], [GPU], [], warns(STUCK)],
  ["its nodes show that it does", [TEMPLATED, ON_GPU], [GPU], [], false, inGeneral({ pool: "gpu" })],
  ["its nodes show that it does not", [TEMPLATED, ON_GPU], [GPU], [], STUCK, inGeneral({})],
  ["its group gets a taint", [GENERAL, ON_GPU], [GPU], [tainted()], STUCK],
  ["the taint is only a preference", [GENERAL, ON_GPU], [GPU], [tainted("PREFER_NO_SCHEDULE")], false],
  [
    "the pods tolerate that taint",
    [GENERAL, tolerating({ key: "gpu", value: "yes", effect: "NoSchedule" })],
    [GPU],
    [tainted()],
    false,
  ],
  ["the pods tolerate any taint", [GENERAL, tolerating({ operator: "Exists" })], [GPU], [tainted()], false],
  [
    "the pods tolerate another value",
    [GENERAL, tolerating({ key: "gpu", value: "no" })],
    [GPU],
    [tainted()],
    STUCK,
  ],
  ["only ARM nodes stay", [ARM, ON_X86], [GENERAL], [], STUCK],
  [
    "Karpenter's controller is left with Karpenter's nodes",
    [declared(pool()), OFF_KARPENTER],
    [GENERAL],
    [],
    STUCK,
  ],
  ["only another namespace's Fargate profile stays", [fargate("web"), pods({})], [GENERAL], [], STUCK],
  ["its own namespace's profile stays", [fargate("sh*"), pods({})], [GENERAL], [], false],
  [
    "a DaemonSet's group goes",
    [GENERAL, declared({ ...ON_GPU.inputs, kind: "DaemonSet" })],
    [GPU],
    [],
    false,
  ],
  ["its nodes were never seen", [GENERAL, ON_GPU], [nodeGroup("other")], [], false],
  [
    "a selector is misspelt",
    [GENERAL, GPU],
    [ON_GPU],
    [pods({ nodeSelector: { pool: "gpus" } })],
    warns(STUCK),
  ],
  [
    "and the cluster has no such node",
    [GENERAL, GPU],
    [ON_GPU],
    [pods({ nodeSelector: { pool: "gpus" } })],
    STUCK,
    { cluster: {} },
  ],
  [
    "a selector is not known yet",
    [GENERAL, GPU],
    [ON_GPU],
    [pods({ nodeSelector: { pool: UNKNOWN } })],
    false,
  ],
  [
    "the last group in a volume's zone goes",
    [...ZONES, DISK, inZone("b")],
    [inZone("a")],
    [],
    says("zone", '"disk"'),
  ],
  ["another stays in that zone", [...ZONES, DISK, inZone("a", "second")], [inZone("a")], [], false],
];

testCases(
  test,
  "nodes-not-lost",
  CASES.map(([title, stays, deployed, program, ...rest]) => [
    title,
    [...BASE, ...stays, ...deployed],
    [...BASE, ...stays, ...program],
    ...rest,
  ]),
);
