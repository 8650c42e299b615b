import test from "ava";
import { declared, deployment, manifest, nodeGroup, onBase } from "../../evaluation/fixtures";
import { ec2, eksCluster, k8sProvider, resource, testCases, warns } from "../../support/replay";
import { says } from "../../support/says";

const IN_SUBNET = [
  ec2("Subnet", "subnet-1", { vpcId: "vpc-1" }),
  nodeGroup("workers", { subnetIds: ["subnet-1"] }),
];
const entry = (ruleNo, action, cidrBlock = "0.0.0.0/0") => ({ ruleNo, action, cidrBlock, protocol: "-1" });
const OPEN = [entry(100, "allow")];
const acl = (ingress, subnetIds = ["subnet-1"]) =>
  ec2("NetworkAcl", "acl-1", { subnetIds, ingress, egress: OPEN });
const aclRule = (ruleNumber, ruleAction) =>
  ec2("NetworkAclRule", `rule-${ruleNumber}`, {
    networkAclId: "acl-1",
    ruleNumber,
    ruleAction,
    protocol: "-1",
    cidrBlock: "0.0.0.0/0",
  });
const vpc = (inputs = {}) => ec2("Vpc", "vpc-1", { enableDnsHostnames: true, ...inputs });

const WEB = declared(deployment("web"));
const policy = (name, spec) =>
  declared(manifest("networking.k8s.io/v1", "NetworkPolicy", name, { spec: { podSelector: {}, ...spec } }));
const DENY = policy("deny", { policyTypes: ["Egress"] });
const inNamespace = (name) => ({
  namespaceSelector: { matchLabels: { "kubernetes.io/metadata.name": name } },
});
const dns = (
  port: object = { protocol: "UDP", port: 53 },
  to: object = inNamespace("kube-system"),
  more = {},
) => policy("dns", { egress: [{ ports: [port], to: [to] }], ...more });
const NO_DNS = warns(says("network-policy", '"web"'));

testCases(
  test,
  "cluster-stays-reachable",
  onBase([
    ["a new ACL allows nothing in", IN_SUBNET, [], [acl([])], says("acl", '"workers"')],
    ["a new ACL allows all", IN_SUBNET, [], [acl(OPEN)], false],
    ["that ACL is for another subnet", IN_SUBNET, [], [acl([], ["subnet-2"])], false],
    [
      "an association moves the subnet to it",
      [...IN_SUBNET, acl([], [])],
      [],
      [ec2("NetworkAclAssociation", "moved", { subnetId: "subnet-1", networkAclId: "acl-1" })],
      says("acl"),
    ],
    [
      "a rule denies all first",
      [...IN_SUBNET, acl(OPEN)],
      [],
      [aclRule(50, "deny")],
      says("acl", '"rule-50"'),
    ],
    ["it denies all last", [...IN_SUBNET, acl(OPEN)], [], [aclRule(200, "deny")], false],
    [
      "one range is denied",
      IN_SUBNET,
      [acl(OPEN)],
      [acl([entry(50, "deny", "203.0.113.0/24"), ...OPEN])],
      false,
    ],
    [
      "the only rule that allows goes",
      [...IN_SUBNET, acl(undefined)],
      [aclRule(100, "allow")],
      [],
      says("acl"),
    ],

    [
      "the VPC's resolver is turned off",
      IN_SUBNET,
      [vpc()],
      [vpc({ enableDnsSupport: false })],
      says("dns", '"workers"'),
    ],
    ["its host names are", IN_SUBNET, [vpc()], [vpc({ enableDnsHostnames: false })], says("dns")],
    ["no cluster is in that VPC", [IN_SUBNET[0]], [vpc()], [vpc({ enableDnsSupport: false })], false],

    ["a new NetworkPolicy denies all egress", [WEB], [], [DENY], NO_DNS],
    ["another allows DNS", [WEB], [], [DENY, dns()], false],
    ["that one goes", [WEB, DENY], [dns()], [], NO_DNS],
    ["it allows only TCP", [WEB], [], [dns({ port: 53 })], NO_DNS],
    ["it allows another namespace", [WEB], [], [dns(undefined, inNamespace("data"))], NO_DNS],
    [
      "it allows other pods",
      [WEB],
      [],
      [DENY, dns(undefined, undefined, { podSelector: { matchLabels: { app: "api" } } })],
      NO_DNS,
    ],
    [
      "it allows these pods",
      [WEB],
      [],
      [
        DENY,
        dns(undefined, undefined, {
          podSelector: { matchExpressions: [{ key: "app", operator: "Exists" }] },
        }),
      ],
      false,
    ],
    ["a policy limits only ingress", [WEB], [], [policy("in", { policyTypes: ["Ingress"] })], false],
    ["the pods are someone else's", [], [], [DENY], NO_DNS, { cluster: { objects: [deployment("web")] } }],
    ["someone else allows DNS", [WEB], [], [DENY], false, { cluster: { objects: [dns().inputs] } }],
    ["the namespace has no pods", [], [], [DENY], false, { cluster: {} }],
  ]),
);

const rule = (name, securityGroupId, inputs) =>
  ec2("SecurityGroupRule", name, {
    securityGroupId,
    type: "ingress",
    protocol: "tcp",
    fromPort: 443,
    toPort: 443,
    ...inputs,
  });
const amongNodes = (name, inputs = {}) => rule(name, "sg-nodes", { self: true, ...inputs });
const ports = (protocol, fromPort, toPort) =>
  amongNodes(`${protocol}-${fromPort}`, { protocol, fromPort, toPort });
const ALL = amongNodes("all", { protocol: "-1" });
const VPN = rule("vpn", "sg-plane", { cidrBlocks: ["10.9.0.0/16"] });
const cluster = (endpointPublicAccess, ...more) => [
  eksCluster({
    vpcConfig: { securityGroupIds: ["sg-plane"], endpointPrivateAccess: true, endpointPublicAccess },
  }),
  ec2("LaunchTemplate", "lt-1", { vpcSecurityGroupIds: ["sg-nodes"] }),
  resource("aws:eks/nodeGroup:NodeGroup", "workers", { clusterName: "prod", launchTemplate: { id: "lt-1" } }),
  rule("nodes", "sg-plane", { sourceSecurityGroupId: "sg-nodes" }),
  ...more,
];
const METRICS = [
  manifest("apiregistration.k8s.io/v1", "APIService", "metrics", {
    spec: { service: { namespace: "shop", name: "web" } },
  }),
  manifest("v1", "Service", "web", {
    spec: { selector: { app: "web" }, ports: [{ port: 443, targetPort: "https" }] },
  }),
  deployment("web", {}, { ports: [{ name: "https", containerPort: 4443 }] }),
].map(declared);
const FROM_PLANE = rule("metrics", "sg-nodes", {
  sourceSecurityGroupId: "sg-plane",
  fromPort: 4443,
  toPort: 4443,
});

testCases(test, "cluster-stays-reachable", [
  [
    "traffic among the nodes is narrowed",
    cluster(true, ALL),
    cluster(true, ports("udp", 53, 53), ports("tcp", 1025, 65535)),
    says("rule", '"all"'),
  ],
  [
    "its ports are spread over several rules",
    cluster(true, ALL),
    cluster(true, ports("udp", 0, 65535), ports("tcp", 0, 1024), ports("tcp", 1025, 65535)),
    false,
  ],
  [
    "the port of an APIService closes",
    cluster(true, k8sProvider(), ...METRICS, FROM_PLANE),
    cluster(true, k8sProvider(), ...METRICS),
    says("rule", "4443"),
  ],
  [
    "the last way to a private endpoint goes",
    cluster(false, VPN),
    cluster(false),
    warns(says("private-rule")),
  ],
  ["the endpoint is public too", cluster(true, VPN), cluster(true), false],
]);

const fromRanges = (name, ...cidrBlocks) => rule(name, "sg-plane", { cidrBlocks });
const OFFICES = cluster(true, fromRanges("offices", "10.1.0.0/16", "10.2.0.0/16"));

testCases(test, "aws-object-not-lost", [
  [
    "a rule is split by range",
    OFFICES,
    cluster(true, fromRanges("first", "10.1.0.0/16"), fromRanges("second", "10.2.0.0/16")),
    says("overlap", '"first"'),
  ],
  ["a wider rule takes over", OFFICES, cluster(true, fromRanges("wide", "10.0.0.0/8")), false],
]);
