import test from "ava";
import { eksCluster, testCases } from "../../support/replay";
import { says } from "../../support/says";

testCases(test, "cluster-is-protected", [
  ["deletionProtection is on", [], [eksCluster({ deletionProtection: true })], false],
  ["deletionProtection is off", [], [eksCluster({ deletionProtection: false })], says("unprotected")],
]);
