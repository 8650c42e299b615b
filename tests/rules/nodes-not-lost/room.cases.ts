import test from "ava";
import { declared, deployment, manifest, nodeGroup, onBase } from "../../evaluation/fixtures";
import { ec2, testCases, warns } from "../../support/replay";
import { says } from "../../support/says";

const group = (name, maxSize) => nodeGroup(name, { scalingConfig: { desiredSize: 1, maxSize } });
const node = (name) =>
  manifest("v1", "Node", name, {
    metadata: { labels: { "eks.amazonaws.com/nodegroup": name } },
    status: { allocatable: { cpu: "1930m", memory: "7Gi" } },
  });
const web = deployment("web", {}, { resources: { requests: { cpu: "1" } } });
const live = (...more) => ({
  cluster: {
    objects: [node("first"), node("second"), { ...web, spec: { ...web.spec, replicas: 3 } }, ...more],
  },
});
const POOL = manifest("karpenter.sh/v1", "NodePool", "default", { spec: { template: {} } });

const DISCOVERY = { "karpenter.sh/discovery": "prod" };
const SELECTS = declared(
  manifest("karpenter.k8s.aws/v1", "EC2NodeClass", "default", {
    spec: { subnetSelectorTerms: [{ tags: DISCOVERY }] },
  }),
);
const BY_TAG = ec2("Tag", "found", { resourceId: "subnet-1", key: "karpenter.sh/discovery", value: "prod" });

testCases(
  test,
  "nodes-not-lost",
  onBase([
    [
      "the group that stays is too small",
      [group("first", 1)],
      [group("second", 1)],
      [],
      warns(says("room", "3.0", "1.9")),
      live(),
    ],
    ["it can grow", [group("first", 2)], [group("second", 1)], [], false, live()],
    ["Karpenter can add nodes", [group("first", 1)], [group("second", 1)], [], false, live(POOL)],
    ["a new group takes over", [group("first", 1)], [group("second", 1)], [group("third", 1)], false, live()],
    ["the Tag goes by which Karpenter finds a subnet", [SELECTS], [BY_TAG], [], says("selector", '"found"')],
    [
      "the tag moves from the subnet to a Tag",
      [SELECTS],
      [ec2("Subnet", "subnet-1", { tags: DISCOVERY })],
      [ec2("Subnet", "subnet-1"), BY_TAG],
      false,
    ],
  ]),
);
