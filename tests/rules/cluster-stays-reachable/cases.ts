import test from "ava";
import { ec2, eksCluster, k8sProvider, on, resource, testCases, warns } from "../../support/replay";
import { says } from "../../support/says";

const group = (inputs) =>
  resource("aws:eks/nodeGroup:NodeGroup", "workers", { clusterName: "prod", ...inputs });

function rule(name, type, ports, peer) {
  const inputs = {
    securityGroupId: "sg-nodes",
    type,
    protocol: ports ? "tcp" : "-1",
    fromPort: ports?.[0],
    toPort: ports?.at(-1),
    ...peer,
  };
  return ec2("SecurityGroupRule", name, inputs, { outputs: { securityGroupRuleId: `sgr-${name}` } });
}
const fromPlane = (name, ...ports) => rule(name, "ingress", ports, { sourceSecurityGroupId: "sg-plane" });
const outTo = (name, range, ...ports) =>
  rule(name, "egress", ports.length > 0 ? ports : undefined, { cidrBlocks: [range] });
const object = (type, name, inputs) =>
  resource(
    `kubernetes:${type}`,
    name,
    { metadata: { name, namespace: "certs" }, ...inputs },
    { ...on(k8sProvider()), id: `certs/${name}` },
  );
const firewalled = (...rules) => [
  eksCluster({ vpcConfig: { securityGroupIds: ["sg-plane"] } }),
  k8sProvider(),
  ec2("LaunchTemplate", "lt-1", { vpcSecurityGroupIds: ["sg-nodes"] }),
  group({ launchTemplate: { id: "lt-1" } }),
  object("core/v1:Service", "hook", { spec: { ports: [{ port: 443, targetPort: 9443 }] } }),
  object("admissionregistration.k8s.io/v1:ValidatingWebhookConfiguration", "hooks", {
    webhooks: [{ clientConfig: { service: { namespace: "certs", name: "hook" } } }],
  }),
  ...rules,
];
const WIDE = firewalled(fromPlane("wide", 443, 65535), outTo("out", "0.0.0.0/0"));
const narrow = (...ports) =>
  firewalled(
    ...ports.map((port) => fromPlane(`port-${port}`, port)),
    outTo("vpc", "10.0.0.0/16"),
    outTo("tls", "0.0.0.0/0", 443),
  );
const listing = (...ingressRuleIds) =>
  ec2("VpcSecurityGroupRulesExclusive", "only", {
    securityGroupId: "sg-nodes",
    ingressRuleIds,
    egressRuleIds: ["sgr-out"],
  });

const behindNat = (target: object = { natGatewayId: "nat-1" }) => [
  eksCluster(),
  group({ subnetIds: ["private"] }),
  ...[ec2("InternetGateway", "igw-1"), ec2("NatGateway", "nat-1", { subnetId: "public" })],
  ...["private", "public"].flatMap((name) => [
    ec2("RouteTable", `rtb-${name}`),
    ec2("RouteTableAssociation", name, { subnetId: name, routeTableId: `rtb-${name}` }),
    ec2("Route", name, {
      routeTableId: `rtb-${name}`,
      destinationCidrBlock: "0.0.0.0/0",
      ...(name === "public" ? { gatewayId: "igw-1" } : target),
    }),
  ]),
];
const movedTo = (routeTableId) =>
  behindNat().with(5, ec2("RouteTableAssociation", "private", { subnetId: "private", routeTableId }));

testCases(test, "cluster-stays-reachable", [
  [
    "rules are narrowed to what the nodes and their webhook need",
    WIDE,
    narrow(443, 10250, 9443),
    warns(says("rule")),
  ],
  ["the same, without the webhook's port", WIDE, narrow(443, 10250), says("rule", "TCP", "9443")],
  [
    "an exclusive list of rules arrives",
    WIDE,
    [...WIDE, listing()],
    says("rule", "443", "ingressRuleIds", "egressRuleIds", '"only"'),
  ],
  ["it names them all", WIDE, [...WIDE, listing("sgr-wide")], false],
  [
    "the NAT gateway's own subnet loses its route",
    behindNat(),
    behindNat().slice(0, -1),
    says("route", '"public"'),
  ],
  [
    "a private subnet's route leads to the internet gateway",
    behindNat(),
    behindNat({ gatewayId: "igw-1" }),
    says("route"),
  ],
  [
    "a subnet moves to another stack's table",
    behindNat(),
    movedTo("rtb-other"),
    warns(says("route", '"workers"')),
  ],
  [
    "an audit lists a subnet with no outbound internet access",
    [],
    behindNat()
      .slice(0, -1)
      .map((each) => ({ ...each, outputs: { id: each.id } })),
    says("route"),
    { mode: "audit" },
  ],
]);

const renamed = (resources) =>
  resources.map((each) => (each.urn.endsWith("::workers") ? { ...each, urn: `${each.urn}-2` } : each));
const withoutRoutes = behindNat().filter(({ type }) => !type.endsWith(":Route"));

testCases(test, "cluster-stays-reachable", [
  [
    "nodes get another name as their route goes",
    behindNat(),
    renamed(withoutRoutes),
    says("route", '"workers-2"'),
  ],
  ["and as it stays", behindNat(), renamed(behindNat()), false],
]);
