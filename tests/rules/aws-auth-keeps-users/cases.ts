import test from "ava";
import { awsAuthMap, eksCluster, k8sProvider, testCases } from "../../support/replay";
import { says } from "../../support/says";

const FORCED = awsAuthMap(
  "[]",
  {},
  {
    metadata: {
      name: "aws-auth",
      namespace: "kube-system",
      annotations: { "pulumi.com/patchForce": "true" },
    },
  },
);
const PROGRAM = [eksCluster(), k8sProvider(), FORCED];
const UPDATE = { mode: "update", args: ["up", "--skip-preview"] };

testCases(test, "aws-auth-keeps-users", [
  ["a forced create on a cluster that this update has just made", [], PROGRAM, false, UPDATE],
  ["a forced create on a deployed cluster", [eksCluster()], PROGRAM, says("overwrite", "mapRoles"), UPDATE],
  [
    "a create with no force fails safely",
    [eksCluster()],
    [eksCluster(), k8sProvider(), awsAuthMap("[]")],
    false,
  ],
]);
