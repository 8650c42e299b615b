import test from "ava";
import { eksCluster, resource, testCases } from "../../support/replay";

const native = (more = {}) => [
  eksCluster(),
  resource("aws-native:eks:Nodegroup", "workers", {
    ...{
      clusterName: "prod",
      nodegroupName: "workers",
      subnets: ["a", "b"],
      scalingConfig: { desiredSize: 2 },
    },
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

testCases(test, "nodes-not-lost", [
  [
    "its subnets come from another stack, and change there",
    [NETWORK, ...inSubnets("a")],
    inSubnets("b"),
    /stack acme\/network\/prod[^]*If it has changed for good/,
  ],
  [
    "aws-native: the subnets change their order",
    native(),
    native({ subnets: ["b", "a"] }),
    /before its replacement exists[^]*subnets changes/,
  ],
  [
    "aws-native: a launch template is named by its id",
    native({ launchTemplate: { name: "nodes" } }),
    native({ launchTemplate: { id: "lt-1" } }),
    false,
  ],
]);
