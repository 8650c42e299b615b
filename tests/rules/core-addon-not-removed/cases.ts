import test from "ava";
import { eksCluster, resource, testCases } from "../../support/replay";

const native = (more = {}) => [
  eksCluster(),
  resource("aws-native:eks:Addon", "dns", { clusterName: "prod", addonName: "coredns", ...more }),
];

testCases(test, "core-addon-not-removed", [
  [
    "aws-native: it gains namespaceConfig",
    native(),
    native({ namespaceConfig: { namespace: "dns" } }),
    /DNS fails for every pod[^]*namespaceConfig changes/,
  ],
  ["aws-native: it gets a new version", native(), native({ addonVersion: "v1.12.0-eksbuild.1" }), false],
]);
