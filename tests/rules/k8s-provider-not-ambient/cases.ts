import test from "ava";
import { eksCluster, k8sProvider, on, replay, resource, testCases } from "../../support/replay";
import { says } from "../../support/says";

const running = (create, environment?) => [
  resource("command:local:Command", "apply", { create, environment }),
];
const APPLY = "sleep 5 && kubectl apply -f app.yaml";

testCases(test, "k8s-provider-not-ambient", [
  ["a new command runs kubectl", [], running(APPLY), says("command", '"apply"')],
  ["or installs a chart", [], running("helm upgrade --install web ./chart"), says("command")],
  ["it is deployed already", running(APPLY), running(APPLY), false],
  ["it has KUBECONFIG", [], running(APPLY, { KUBECONFIG: "prod.yaml" }), false],
  ["it names a context", [], running("kubectl --context prod get pods"), false],
  ["it reaches no cluster", [], running("helm template ./chart"), false],
]);

const AMBIENT = k8sProvider({ kubeconfig: undefined }, "default_4_25_0");
const app = (name) => resource("kubernetes:core/v1:ConfigMap", name, { metadata: { name } }, on(AMBIENT));
const ALWAYS = [eksCluster(), AMBIENT, app("old")];

testCases(test, "k8s-provider-not-ambient", [
  ["a new app in a stack that has always been ambient", ALWAYS, [...ALWAYS, app("new")], false],
  ["its first app", [eksCluster()], ALWAYS, says("resource", '"old"')],
]);

test.serial("k8s-provider-not-ambient: an audit says so once", async (t) => {
  const { outcomes } = await replay({
    program: [...ALWAYS, app("new")],
    mode: "audit",
    only: "k8s-provider-not-ambient",
  });
  t.like(outcomes, [{ id: "provider", status: "warned" }, undefined]);
});
