import test from "ava";
import { asText } from "../../cli/render/text";
import { exitCodeOf } from "../../cli/report";
import { healthOf, unhealthySince } from "../../cli/verify/health";
import { ClusterReader } from "../../policies/run/cluster-reader";
import { manifest } from "../evaluation/fixtures";
import { standInConnect } from "../support/stand-ins/cluster";

const healthWith = (objects) =>
  healthOf(
    new ClusterReader(
      standInConnect({ objects: [...objects, manifest("discovery.k8s.io/v1", "EndpointSlice", "none")] }),
    ),
  );
const worse = async (before, after) =>
  unhealthySince(await healthWith(before), await healthWith(after), () => false).map(
    (line) => line.split(":")[0],
  );
const withCondition = (apiVersion, kind, type) => (name, status) =>
  manifest(apiVersion, kind, name, { status: { conditions: [{ type, status }] } });
const node = withCondition("v1", "Node", "Ready");
const api = withCondition("apiregistration.k8s.io/v1", "APIService", "Available");
const set = (replicas, readyReplicas, updatedReplicas = replicas, updateStrategy = {}) =>
  manifest("apps/v1", "StatefulSet", "db", {
    spec: { replicas, updateStrategy },
    status: { replicas, readyReplicas, updatedReplicas },
  });

for (const [title, before, after, expected] of [
  ["nodes are replaced", [node("a", "True")], [node("b", "True")], []],
  ["a new node does not join", [node("a", "True")], [node("a", "True"), node("b", "False")], ['Node "b"']],
  ["the last node goes", [node("a", "True")], [], ["The cluster"]],
  [
    "an APIService stops answering",
    [api("v1.metrics", "True")],
    [api("v1.metrics", "False")],
    ['APIService "v1.metrics"'],
  ],
  ["a workload is scaled down", [set(3, 3)], [set(1, 1)], []],
  ["a workload that was short of a pod still is", [set(3, 2)], [set(3, 2)], []],
  ["it loses another", [set(3, 2)], [set(3, 1)], ['StatefulSet "shop/db"']],
  ["OnDelete keeps the old pods", [set(3, 3)], [set(3, 3, 0, { type: "OnDelete" })], []],
] as const)
  test(title, async (t) => t.deepEqual(await worse(before, after), [...expected]));

test("an update that is unhealthy, or could not be verified, is never headed Passed", (t) => {
  const stack = {
    name: "infra/dev",
    result: "passed",
    outcomes: [],
    skipped: [],
    unusedWaivers: [],
    notices: [],
  };
  const said = (verification) => {
    const report: any = {
      version: 1,
      command: "preview",
      result: "passed",
      update: "done",
      levels: {},
      stacks: [stack],
      verification,
    };
    return [exitCodeOf(report), asText(report)];
  };
  t.deepEqual(said({ result: "unhealthy", unhealthy: ['Node "a": it is not Ready'], gaps: [] }), [
    3,
    'Unhealthy after the update: infra/dev\nThe stack is updated.\n  unhealthy Node "a": it is not Ready',
  ]);
  t.deepEqual(said({ result: "could-not-check", unhealthy: [], gaps: [{ cause: "no.", fix: "yes." }] }), [
    2,
    "Updated, and not verified: infra/dev\nThe stack is updated.\n  not verified: no. Fix: yes.",
  ]);
});
