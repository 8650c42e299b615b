import test from "ava";
import { resource, testCases } from "../../support/replay";

const running = (create, environment?) => [
  resource("command:local:Command", "apply", { create, environment }),
];
const APPLY = "sleep 5 && kubectl apply -f app.yaml";

testCases(test, "k8s-provider-not-ambient", [
  ["a new command runs kubectl", [], running(APPLY), /Command "apply" acts on whichever cluster/],
  [
    "or installs a chart",
    [],
    running("helm upgrade --install web ./chart"),
    /names no kubeconfig or context/,
  ],
  ["it is deployed already", running(APPLY), running(APPLY), false],
  ["it has KUBECONFIG", [], running(APPLY, { KUBECONFIG: "prod.yaml" }), false],
  ["it names a context", [], running("kubectl --context prod get pods"), false],
  ["it reaches no cluster", [], running("helm template ./chart"), false],
]);
