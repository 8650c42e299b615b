import test from "ava";
import { eksCluster, k8sProvider, on, resource, testCases, warns } from "../../support/replay";
import { says } from "../../support/says";

const native = (more = {}) => [
  eksCluster(),
  resource("aws-native:eks:Nodegroup", "workers", {
    clusterName: "prod",
    nodegroupName: "workers",
    subnets: ["a", "b"],
    scalingConfig: { desiredSize: 2 },
    ...more,
  }),
];

const NETWORK = resource(
  "pulumi:pulumi:StackReference",
  "network",
  {},
  { id: "acme/network/prod", external: true },
);
const inSubnets = (...subnetIds) => [
  eksCluster(),
  resource(
    "aws:eks/nodeGroup:NodeGroup",
    "workers",
    { clusterName: "prod", nodeGroupName: "workers", subnetIds },
    {
      dependencies: [NETWORK.urn],
      propertyDependencies: { subnetIds: [NETWORK.urn] },
    },
  ),
];

const TEMPLATE = resource("aws:ec2/launchTemplate:LaunchTemplate", "lt-1");
const LAUNCHED = resource("aws:eks/nodeGroup:NodeGroup", "workers", {
  clusterName: "prod",
  launchTemplate: { id: "lt-1" },
});

const DISCOVERY = "karpenter.sh/discovery";
function karpenter({ tags = { [DISCOVERY]: "prod" } as object, wanted = "prod" } = {}) {
  const object = (type, name, spec) =>
    resource(`kubernetes:${type}`, name, { metadata: { name }, spec }, on(k8sProvider()));
  return [
    ...[eksCluster(), k8sProvider(), resource("aws:ec2/subnet:Subnet", "subnet-1", { tags })],
    object("karpenter.sh/v1:NodePool", "pool", { template: { spec: { nodeClassRef: { name: "class" } } } }),
    object("karpenter.k8s.aws/v1:EC2NodeClass", "class", {
      subnetSelectorTerms: [{ tags: { [DISCOVERY]: wanted } }],
    }),
  ];
}

const inRegions = (...regions) =>
  regions.flatMap((region) => [
    resource("aws:eks/cluster:Cluster", region, { name: "prod", region }),
    resource("aws:eks/nodeGroup:NodeGroup", region, { clusterName: "prod", region }),
  ]);

testCases(test, "nodes-not-lost", [
  [
    "its subnets come from another stack, and change there",
    [NETWORK, ...inSubnets("a")],
    inSubnets("b"),
    says("deleted-first", "acme/network/prod"),
  ],
  [
    "aws-native: the subnets change their order",
    native(),
    native({ subnets: ["b", "a"] }),
    says("deleted-first"),
  ],
  [
    "aws-native: a launch template is named by its id",
    native({ launchTemplate: { name: "nodes" } }),
    native({ launchTemplate: { id: "lt-1" } }),
    false,
  ],
  [
    "a subnet loses the tag that a node class selects",
    karpenter(),
    karpenter({ tags: { team: "a" } }),
    says("selector"),
  ],
  [
    "the selector takes any value",
    karpenter(),
    karpenter({ wanted: "*", tags: { [DISCOVERY]: "next" } }),
    false,
  ],
  ["a group's launch template goes", [TEMPLATE, LAUNCHED], [LAUNCHED], says("template", '"lt-1"')],
  ["a pool's class goes", karpenter(), karpenter().slice(0, -1), says("class", "NodePool", '"pool"')],
  [
    "two clusters have one name, in two regions of one provider",
    inRegions("us-west-2", "eu-west-1"),
    inRegions("us-west-2", "eu-west-1").slice(0, -1),
    says("last", '"eu-west-1"'),
  ],
  [
    "an audit lists a group with a fixed name that is the only one",
    [],
    inSubnets("a"),
    says("only-group"),
    { mode: "audit" },
  ],
]);

const onCluster = (type, name, spec) =>
  resource(`kubernetes:${type}`, name, { metadata: { name }, spec }, on(k8sProvider()));
const OF_KARPENTER = onCluster("karpenter.k8s.aws/v1:EC2NodeClass", "default", {});
const OF_AUTO_MODE = onCluster("eks.amazonaws.com/v1:NodeClass", "default", {});
const poolOf = (kind) => [
  k8sProvider(),
  onCluster("karpenter.sh/v1:NodePool", "pool", {
    template: { spec: { nodeClassRef: { kind, name: "default" } } },
  }),
];
const selecting = (term) => [
  k8sProvider(),
  resource("aws:ec2/securityGroup:SecurityGroup", "sg-1", { name: "nodes", tags: { [DISCOVERY]: "prod" } }),
  onCluster("karpenter.k8s.aws/v1:EC2NodeClass", "class", { securityGroupSelectorTerms: [term] }),
];
const BY_TAG = selecting({ tags: { [DISCOVERY]: "prod" } });
const hybrid = eksCluster({ remoteNetworkConfig: { remoteNodeNetworks: { cidrs: ["10.1.0.0/16"] } } });

testCases(test, "nodes-not-lost", [
  [
    "Karpenter's class goes, and the pool names Auto Mode's",
    [...poolOf("NodeClass"), OF_KARPENTER],
    poolOf("NodeClass"),
    false,
  ],
  [
    "and the pool names Karpenter's, beside Auto Mode's",
    [...poolOf("EC2NodeClass"), OF_KARPENTER, OF_AUTO_MODE],
    [...poolOf("EC2NodeClass"), OF_AUTO_MODE],
    says("class", "NodePool", '"pool"'),
  ],
  ["a selector moves to a wildcard", BY_TAG, selecting({ tags: { [DISCOVERY]: "pr*" } }), false],
  ["to a name", BY_TAG, selecting({ name: "nodes" }), false],
  [
    "to a name that the stack lacks",
    BY_TAG,
    selecting({ name: "eks-cluster-sg-*" }),
    warns(says("selector")),
  ],
  [
    "to EKS's own tag",
    BY_TAG,
    selecting({ tags: { "aws:eks:cluster-name": "prod" } }),
    warns(says("selector")),
  ],
  ["to a misspelt tag", BY_TAG, selecting({ tags: { [DISCOVERY]: "prd" } }), says("selector")],
  [
    "a subnet loses the tag that a wildcard selects",
    karpenter({ wanted: "pr*" }),
    karpenter({ wanted: "pr*", tags: { [DISCOVERY]: "next" } }),
    says("selector"),
  ],
  ["a hybrid cluster loses its cloud group", [hybrid, LAUNCHED], [hybrid], warns(says("last"))],
]);
