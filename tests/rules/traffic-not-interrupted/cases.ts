import test from "ava";
import { declared, deployment, SERVICE } from "../../evaluation/fixtures";
import { k8sProvider, testCases } from "../../support/replay";
import { says } from "../../support/says";

function database(serviceName) {
  const { spec, ...rest } = deployment("db");
  const statefulSet = { ...rest, kind: "StatefulSet", spec: { ...spec, replicas: 3, serviceName } };
  return [k8sProvider(), declared(SERVICE), declared(statefulSet)];
}

testCases(test, "traffic-not-interrupted", [
  [
    "a fixed field of a StatefulSet changes",
    database("a"),
    database("b"),
    says("replaced", "deletionPropagationPolicy=orphan"),
  ],
]);
