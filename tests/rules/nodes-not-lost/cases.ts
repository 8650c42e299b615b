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

testCases(test, "nodes-not-lost", [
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
