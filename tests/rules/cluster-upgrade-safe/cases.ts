// The test API server no longer serves any API that has been removed.
import test from "ava";
import { eksCluster, k8sProvider, objectInWeb, on, resource, testCases } from "../../support/replay";
import { says } from "../../support/says";

const stack = (minor, ...objects) => [eksCluster({ version: `1.${minor}` }), k8sProvider(), ...objects];
const job = (version) => resource(`kubernetes:batch/${version}:CronJob`, "report", {}, on(k8sProvider()));
const release = (version) =>
  resource(
    "kubernetes:helm.sh/v3:Release",
    "web",
    {},
    {
      ...on(k8sProvider()),
      outputs: { resourceNames: { [`PodDisruptionBudget.policy/policy/${version}`]: ["web"] } },
    },
  );

const rolled = (releaseVersion, maxUnavailable) => [
  resource("aws:eks/nodeGroup:NodeGroup", "workers", { clusterName: "prod", releaseVersion }),
  resource(
    "kubernetes:policy/v1:PodDisruptionBudget",
    "budget",
    { spec: { maxUnavailable } },
    on(k8sProvider()),
  ),
];

testCases(test, "cluster-upgrade-safe", [
  [
    "the update learns that a budget allows no eviction",
    stack(31, ...rolled("1.31.0", 1)),
    stack(
      31,
      resource("aws:iam/role:Role", "upstream", {}, on(resource("pulumi:providers:aws", "aws"))),
      ...rolled("1.31.4", 0),
    ),
    says("budget", "PodEvictionFailure"),
    { mode: "update", atEnd: false },
  ],
  [
    "an object is on an API that goes",
    stack(24, job("v1beta1")),
    stack(25, job("v1beta1")),
    says("removed-api", "batch/v1beta1:CronJob", "1.25"),
  ],
  [
    "the same, with no preview",
    stack(24, job("v1beta1")),
    stack(25),
    says("removed-api", '"report"'),
    { mode: "update", args: ["up", "--skip-preview"], atEnd: false },
  ],
  ["it has moved first", stack(24, job("v1")), stack(25, job("v1")), false],
  ["the API outlasts this upgrade", stack(23, job("v1beta1")), stack(24, job("v1beta1")), false],
  [
    "a deployed release is on an API that goes",
    stack(24, release("v1beta1")),
    stack(25, release("v1")),
    says("removed-api", "policy/v1beta1:PodDisruptionBudget"),
  ],
  ["its chart was upgraded first", stack(24, release("v1")), stack(25, release("v1")), false],
]);

const scaled = (releaseVersion, minReplicas) =>
  stack(
    31,
    rolled(releaseVersion, 1)[0],
    objectInWeb("apps/v1:Deployment", "web", {
      replicas: 1,
      template: { metadata: { labels: { app: "web" } } },
    }),
    objectInWeb("autoscaling/v2:HorizontalPodAutoscaler", "web", {
      minReplicas,
      scaleTargetRef: { kind: "Deployment", name: "web" },
    }),
    objectInWeb("policy/v1:PodDisruptionBudget", "web", {
      minAvailable: 1,
      selector: { matchLabels: { app: "web" } },
    }),
  );

testCases(test, "cluster-upgrade-safe", [
  ["an autoscaler keeps more pods than the budget needs", scaled("1.31.0", 3), scaled("1.31.4", 3), false],
  ["and one that may not", scaled("1.31.0", 1), scaled("1.31.4", 1), says("budget", "PodEvictionFailure")],
]);
