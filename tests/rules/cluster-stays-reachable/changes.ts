import type { Change } from "../../support/changes/change";
import { says } from "../../support/says";

const ANYWHERE = "0.0.0.0/0";
const endpoints = (w, ...stages) => w.cluster({ vpcConfig: w.at(...stages) });

/** A cluster in a subnet, whose table leads to a gateway. */
function routed(w, { association = true, route = "default", inline = undefined } = {}) {
  const subnet = w.subnet("private");
  const table = { vpcId: w.vpcId };
  const gateways = ["a", "b"].map((name) => w.aws("ec2.InternetGateway", name, {}).id);
  const routes = inline?.map((cidrBlock) => ({ cidrBlock, gatewayId: gateways[0] }));
  const routeTableId = w.aws("ec2.RouteTable", "table", { ...table, routes }).id;
  if (association) w.aws("ec2.RouteTableAssociation", "association", { subnetId: subnet.id, routeTableId });
  if (route && !inline)
    w.aws("ec2.Route", "route", {
      routeTableId,
      destinationCidrBlock: ANYWHERE,
      gatewayId: gateways[route === "moved" ? 1 : 0],
    });
  w.cluster({ vpcConfig: { subnetIds: [subnet.id] } });
}

/** A control plane and managed nodes, each with a security group. */
function firewalled(w, inline?) {
  const plane = w.securityGroup("plane", inline);
  const nodes = w.securityGroup("nodes");
  w.cluster({ vpcConfig: { securityGroupIds: [plane.id] } });
  const template = w.aws("ec2.LaunchTemplate", "template", { vpcSecurityGroupIds: [nodes.id] });
  w.nodeGroup({ launchTemplate: { id: template.id, version: "1" } });
  return (name, fromPort = 443, toPort = fromPort, peer: object = { sourceSecurityGroupId: nodes.id }) =>
    w.aws("ec2.SecurityGroupRule", name, {
      type: "ingress",
      protocol: "tcp",
      fromPort,
      toPort,
      securityGroupId: plane.id,
      ...peer,
    });
}
const OFFICE = { cidrBlocks: ["192.0.2.0/24"] };

export const changes: Record<string, Change> = {
  "both endpoints are off": {
    program: (w) =>
      endpoints(
        w,
        {},
        { endpointPublicAccess: false },
        { endpointPublicAccess: false, endpointPrivateAccess: true },
      ),
    reports: says("no-endpoint"),
    stopsWithNoPreview: true,
    fix: "one step",
  },
  "the public list is narrowed with no private endpoint": {
    program: (w) =>
      endpoints(
        w,
        {},
        { publicAccessCidrs: ["192.0.2.0/24"] },
        { publicAccessCidrs: ["192.0.2.0/24"], endpointPrivateAccess: true },
      ),
    reports: says("narrowed"),
    stopsWithNoPreview: true,
    fix: "one step",
  },
  "the public list is widened": {
    program: (w) =>
      endpoints(
        w,
        { publicAccessCidrs: ["192.0.2.0/25"] },
        { publicAccessCidrs: ["192.0.2.0/24", "198.51.100.1/32"] },
      ),
  },
  "the private endpoint is turned off behind a list": {
    program: (w) =>
      w.cluster({
        vpcConfig: { publicAccessCidrs: ["192.0.2.0/24"], endpointPrivateAccess: w.at(true, false, true) },
      }),
    reports: says("narrowed", "endpointPrivateAccess"),
    fix: "one step",
  },
  "the public endpoint closes on this stack's provider": {
    program: (w) => [
      w.cluster({ vpcConfig: { endpointPrivateAccess: true, endpointPublicAccess: w.before } }),
      w.provider(),
    ],
    warns: says("private", "VPC"),
    fix: "undo",
  },
  "a subnet goes that the cluster still has": {
    program: (w) =>
      w.cluster(
        { vpcConfig: { subnetIds: [w.before ? w.subnet("private").id : "subnet-1"] } },
        { ignoreChanges: ["vpcConfig.subnetIds"] },
      ),
    reports: says("subnet"),
    fix: "undo",
  },
  "a subnet goes that the cluster leaves": {
    program: (w) =>
      w.cluster({
        vpcConfig: { subnetIds: w.at(["a", "b"], ["a"]).map((name, half) => w.subnet(name, half).id) },
      }),
  },
  "the subnet loses its route table": {
    program: (w) => routed(w, { association: w.before }),
    reports: says("route"),
    fix: "undo",
  },
  "the table loses its default route": {
    program: (w) => routed(w, { route: w.at("default", "") }),
    reports: says("route"),
    fix: "undo",
  },
  "the table loses its inline default route": {
    program: (w) => routed(w, { inline: w.at([ANYWHERE], ["192.0.2.0/24"]) }),
    reports: says("route", "0.0.0.0/0"),
    stopsWithNoPreview: true,
    fix: "undo",
  },
  "the route moves": { program: (w) => routed(w, { route: w.at("default", "moved") }) },
  "the route's gateway goes": {
    program(w) {
      const subnetId = w.subnet("private").id;
      const routeTableId = w.aws("ec2.RouteTable", "table", { vpcId: w.vpcId }).id;
      const gatewayId = w.before ? w.aws("ec2.InternetGateway", "gateway", {}).id : "igw-1";
      w.aws("ec2.RouteTableAssociation", "association", { subnetId, routeTableId });
      w.aws(
        "ec2.Route",
        "route",
        { routeTableId, destinationCidrBlock: ANYWHERE, gatewayId },
        { ignoreChanges: ["gatewayId"] },
      );
      w.nodeGroup({ subnetIds: [subnetId] });
    },
    reports: says("route"),
    fix: "undo",
  },
  "an inline list wipes the separate rules": {
    program(w) {
      const rule = firewalled(
        w,
        w.at({}, { ingress: [{ protocol: "tcp", fromPort: 22, toPort: 22, ...OFFICE }] }, {}),
      );
      rule("api");
      if (w.at(false, false, true)) rule("office", 22, 22, OFFICE);
    },
    reports: says("inline-ingress"),
    stopsWithNoPreview: true,
    fix: "one step",
  },
  "an inline list of outgoing rules wipes a separate one": {
    program(w) {
      const office = { protocol: "tcp", fromPort: 22, toPort: 22, ...OFFICE };
      const securityGroupId = w.securityGroup("plane", w.at({}, { egress: [office] }, {})).id;
      w.cluster({ vpcConfig: { securityGroupIds: [securityGroupId] } });
      const rule = { type: "egress", securityGroupId, protocol: "-1", fromPort: 0, toPort: 0 };
      w.aws("ec2.SecurityGroupRule", "out", { ...rule, cidrBlocks: [ANYWHERE] });
      if (w.at(false, false, true)) w.aws("ec2.SecurityGroupRule", "office", { ...rule, ...office });
    },
    reports: says("inline-egress"),
    fix: "one step",
  },
  "the rule from the nodes to the control plane goes": {
    program: (w) => [firewalled(w)].map((rule) => w.before && rule("api")),
    reports: says("rule", "TCP", "443"),
    fix: "undo",
  },
  "that rule gives way to a wider one": {
    program: (w) => firewalled(w)(...w.at(["api"], ["wide", 0, 65535])),
  },
  "an office's rule goes": {
    program: (w) => [firewalled(w)].map((rule) => w.before && rule("office", 443, 443, OFFICE)),
  },
  "a subnet moves to a table with no default route": {
    program(w) {
      const subnetId = w.subnet("private").id;
      const gatewayId = w.aws("ec2.InternetGateway", "gateway", {}).id;
      const tables = ["routed", "closed"].map((name) => w.aws("ec2.RouteTable", name, { vpcId: w.vpcId }).id);
      w.aws("ec2.Route", "route", { routeTableId: tables[0], destinationCidrBlock: ANYWHERE, gatewayId });
      w.aws("ec2.RouteTableAssociation", "association", { subnetId, routeTableId: w.at(...tables) });
      w.nodeGroup({ subnetIds: [subnetId] });
    },
    reports: says("route"),
    stopsWithNoPreview: true,
    fix: "undo",
  },
  "the rule's port changes": {
    program: (w) => firewalled(w)("api", w.at(443, 8443)),
    reports: says("rule", "TCP", "443", "fromPort"),
    fix: "undo",
  },
  "a rule gets narrower, and 443 stays open": {
    program: (w) => firewalled(w)(...w.at(["wide", 0, 65535], ["api"])),
    warns: says("rule"),
    fix: "undo",
  },
  "the group of running nodes is swapped and deleted at once": {
    program(w) {
      w.cluster();
      const vpcSecurityGroupIds = [
        w.securityGroup(w.at("old", "new"), { description: w.at("old", "new") }).id,
      ];
      w.nodeGroup({
        launchTemplate: {
          id: w.aws("ec2.LaunchTemplate", "template", { vpcSecurityGroupIds }).id,
          version: "1",
        },
      });
    },
    reports: says("group"),
    fix: "undo",
  },
};
