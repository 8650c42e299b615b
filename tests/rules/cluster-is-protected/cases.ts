import test from "ava";
import { eksCluster, testCases } from "../../support/replay";

testCases(test, "cluster-is-protected", [
  ["deletionProtection is on", [], [eksCluster({ deletionProtection: true })], false],
  ["deletionProtection is off", [], [eksCluster({ deletionProtection: false })], /neither/],
]);
