// The test API server has neither the Gateway API nor Argo's kinds.
import test from "ava";
import { declared, ingressClass, manifest } from "../../evaluation/fixtures";
import { k8sProvider, objectInWeb, testCases, warns } from "../../support/replay";
import { says } from "../../support/says";

const template = { metadata: { labels: { app: "blue" } } };
const SERVICE = [
  k8sProvider(),
  objectInWeb("core/v1:Service", "blue", { selector: { app: "blue" }, ports: [{ port: 80 }] }),
];
const pods = (replicas) => objectInWeb("apps/v1:Deployment", "blue", { replicas, template });
const rollout = (spec) => objectInWeb("argoproj.io/v1alpha1:Rollout", "blue", spec);
const route = (weight) =>
  objectInWeb("gateway.networking.k8s.io/v1:HTTPRoute", "edge", {
    rules: [{ backendRefs: [{ name: "blue", port: 80, weight }] }],
  });
const ingress = (port) =>
  objectInWeb("networking.k8s.io/v1:Ingress", "edge", {
    defaultBackend: { service: { name: "blue", port } },
  });
const CLASS = declared(ingressClass("public", "k8s.io/ingress-nginx"));
const OF_CLASS = objectInWeb("networking.k8s.io/v1:Ingress", "edge", { ingressClassName: "public" });
const GATEWAYS = "gateway.networking.k8s.io/v1";
const gateway = (name) => objectInWeb(`${GATEWAYS}:Gateway`, "edge", { listeners: [{ name }] });
const attached = (sectionName) =>
  objectInWeb(`${GATEWAYS}:HTTPRoute`, "shop", { parentRefs: [{ name: "edge", sectionName }] });
const ACROSS = declared(
  manifest(GATEWAYS, "HTTPRoute", "shop", {
    spec: { rules: [{ backendRefs: [{ namespace: "web", name: "blue" }] }] },
  }),
);
const grant = (namespace, name = "grant") =>
  objectInWeb(`${GATEWAYS}:ReferenceGrant`, name, {
    from: [{ kind: "HTTPRoute", namespace }],
    to: [{ kind: "Service" }],
  });
const BORROWED = { workloadRef: { kind: "Deployment", name: "blue" } };

testCases(
  test,
  "traffic-keeps-backends",
  [
    [
      "a backend of weight 0 is scaled to zero",
      [route(0), pods(2)],
      [route(0), pods(0)],
      warns(says("zero")),
    ],
    ["one that has a weight", [route(1), pods(2)], [route(1), pods(0)], says("zero", "0")],
    ["one with no pods gets a weight", [route(0), pods(0)], [route(1), pods(0)], says("zero", "0")],
    [
      "a port becomes use-annotation",
      [ingress({ number: 80 })],
      [ingress({ name: "use-annotation" })],
      false,
    ],
    ["or another name", [ingress({ number: 80 })], [ingress({ name: "http" })], says("port")],
    ["a Rollout takes a Deployment's place", [route(1), pods(2)], [route(1), rollout({ template })], false],
    ["a Rollout runs its pods", [route(1), pods(2)], [route(1), pods(0), rollout(BORROWED)], false],
    ["that Rollout goes", [route(1), pods(0), rollout(BORROWED)], [route(1), pods(0)], says("zero", "0")],
    ["an Ingress loses its class", [CLASS, OF_CLASS], [OF_CLASS], says("class", "IngressClass", '"edge"')],
    [
      "a route's listener is renamed",
      [gateway("https"), attached("https")],
      [gateway("tls"), attached("https")],
      says("listener"),
    ],
    [
      "and the route follows",
      [gateway("https"), attached("https")],
      [gateway("tls"), attached("tls")],
      false,
    ],
    ["a ReferenceGrant goes", [ACROSS, grant("shop")], [ACROSS], says("grant", '"grant"')],
    ["it names another namespace", [ACROSS, grant("shop")], [ACROSS, grant("other")], says("grant")],
    [
      "a second grant stays",
      [ACROSS, grant("shop"), grant("shop", "b")],
      [ACROSS, grant("shop", "b")],
      false,
    ],
    ["the Rollout that serves goes", [rollout({ template })], [], says("selector")],
  ].map(([title, deployed, program, expected]: any) => [
    title,
    [...SERVICE, ...deployed],
    [...SERVICE, ...program],
    expected,
  ]),
);

const unselecting = (spec = {}) => [k8sProvider(), pods(2), objectInWeb("core/v1:Service", "blue", spec)];
testCases(test, "traffic-keeps-backends", [
  ["a Service drops its selector", [...SERVICE, pods(2)], unselecting(), says("selector")],
  [
    "endpoints of its own may take over",
    [...SERVICE, pods(2)],
    [...unselecting(), objectInWeb("core/v1:Endpoints", "own", {})],
    warns(says("selector")),
  ],
  ["it becomes another name", [...SERVICE, pods(2)], unselecting({ type: "ExternalName" }), false],
]);

testCases(test, "stack-not-emptied", [
  [
    "the only Deployment becomes a Rollout",
    [...SERVICE, pods(2)],
    [...SERVICE, rollout({ template })],
    false,
  ],
]);
