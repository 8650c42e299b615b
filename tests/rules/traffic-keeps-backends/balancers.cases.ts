import test from "ava";
import { declared, manifest, nodeGroup, onBase } from "../../evaluation/fixtures";
import { ec2, testCases, warns } from "../../support/replay";
import { says } from "../../support/says";

const alb = (name, settings) =>
  manifest("networking.k8s.io/v1", "Ingress", name, {
    metadata: {
      annotations: Object.fromEntries(
        Object.entries(settings).map(([key, value]) => [`alb.ingress.kubernetes.io/${key}`, value]),
      ),
    },
    spec: { ingressClassName: "alb" },
  });
const inGroup = (name, scheme, group = "shared") =>
  declared(alb(name, { "group.name": group, ...(scheme && { scheme }) }));
const PUBLIC = inGroup("shop", "internet-facing");

const TAGS = { "kubernetes.io/cluster/prod": "owned" };
const GROUPS = [
  ec2("SecurityGroup", "sg-1", { tags: TAGS }),
  ec2("SecurityGroup", "sg-2", { tags: TAGS }),
  ec2("SecurityGroup", "sg-plain"),
  nodeGroup("workers", { launchTemplate: { id: "lt-1" } }),
];
const launching = (...vpcSecurityGroupIds) => [ec2("LaunchTemplate", "lt-1", { vpcSecurityGroupIds })];

const ELB = "kubernetes.io/role/elb";
const subnet = (name, tags = {}) => ec2("Subnet", name, { vpcId: "vpc-1", tags });
const TAGGED = subnet("subnet-1", { [ELB]: "1" });
const BY_TAG = ec2("Tag", "elb", { resourceId: "subnet-1", key: ELB, value: "1" });

testCases(
  test,
  "traffic-keeps-backends",
  onBase([
    [
      "an Ingress joins a group of another scheme",
      [PUBLIC],
      [],
      [inGroup("admin", "internal")],
      says("scheme", '"admin"', '"shop"'),
    ],
    [
      "it moves there",
      [PUBLIC],
      [inGroup("admin", "internal", "own")],
      [inGroup("admin", "internal")],
      says("scheme"),
    ],
    [
      "that group is someone else's",
      [],
      [],
      [inGroup("admin", "internal")],
      says("scheme"),
      { cluster: { objects: [PUBLIC.inputs] } },
    ],
    ["it names no scheme", [PUBLIC], [], [inGroup("admin", undefined)], false],
    ["it has a group of its own", [PUBLIC], [], [inGroup("admin", "internal", "own")], false],

    [
      "nodes get a second group with the cluster's tag",
      [...GROUPS, PUBLIC],
      launching("sg-1"),
      launching("sg-1", "sg-2"),
      says("tagged-groups", '"shop"'),
    ],
    [
      "the second has no such tag",
      [...GROUPS, PUBLIC],
      launching("sg-1"),
      launching("sg-1", "sg-plain"),
      false,
    ],
    [
      "no load balancer is seen",
      GROUPS,
      launching("sg-1"),
      launching("sg-1", "sg-2"),
      warns(says("tagged-groups")),
    ],
    ["the cluster has none", GROUPS, launching("sg-1"), launching("sg-1", "sg-2"), false, { cluster: {} }],

    [
      "the last public subnet loses its tag",
      [PUBLIC],
      [TAGGED],
      [subnet("subnet-1")],
      says("subnet-tag", '"shop"'),
    ],
    ["the tag is a resource of its own", [PUBLIC], [BY_TAG], [], says("subnet-tag", '"elb"')],
    ["the tag moves to such a resource", [PUBLIC], [TAGGED], [subnet("subnet-1"), BY_TAG], false],
    [
      "another subnet keeps it",
      [PUBLIC, subnet("subnet-2", { [ELB]: "1" })],
      [TAGGED],
      [subnet("subnet-1")],
      false,
    ],
    [
      "the Ingress names its subnets",
      [declared(alb("shop", { scheme: "internet-facing", subnets: "subnet-1" }))],
      [TAGGED],
      [subnet("subnet-1")],
      false,
      { cluster: {} },
    ],
    ["no user of the tag is seen", [], [TAGGED], [subnet("subnet-1")], warns(says("subnet-tag"))],
  ]),
);
