import test from "ava";
import { declared, deployment, SERVICE } from "../../evaluation/fixtures";
import { k8sProvider, testCases, warns } from "../../support/replay";
import { says } from "../../support/says";

function database(serviceName, replicas = 3) {
  const { spec, ...rest } = deployment("db");
  const statefulSet = { ...rest, kind: "StatefulSet", spec: { ...spec, replicas, serviceName } };
  return [k8sProvider(), declared(SERVICE), declared(statefulSet)];
}

testCases(test, "traffic-not-interrupted", [
  [
    "a fixed field of a StatefulSet changes",
    database("a"),
    database("b"),
    says("replaced", "deletionPropagationPolicy=orphan"),
  ],
  [
    "a StatefulSet is left with one pod",
    database("a"),
    database("a", 1),
    warns(says("strategy", "one replica")),
  ],
  ["it keeps two", database("a"), database("a", 2), false],
]);
