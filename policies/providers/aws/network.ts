import type * as internetGateway from "aws-7/ec2/internetGateway";
import type * as natGateway from "aws-7/ec2/natGateway";
import type * as acl from "aws-7/ec2/networkAcl";
import type * as aclAssociation from "aws-7/ec2/networkAclAssociation";
import type * as aclRule from "aws-7/ec2/networkAclRule";
import type * as route from "aws-7/ec2/route";
import type * as routeTable from "aws-7/ec2/routeTable";
import type * as association from "aws-7/ec2/routeTableAssociation";
import type * as subnet from "aws-7/ec2/subnet";
import type * as tag from "aws-7/ec2/tag";
import type * as vpc from "aws-7/ec2/vpc";
import { block, count, flag, free, leftSealed, list, text, texts } from "../../model/field";
import { valuesOf } from "../../model/links";
import type { Instance } from "../../model/resource-type";
import { isList, UNKNOWN, valueAt } from "../../model/value";
import { awsType } from "./aws-type";
import { ACL, GATEWAY, SUBNET, TABLE, TAG, VPC } from "./object-kinds";
import { changed, changedFrom, changedIfSet } from "./replaces";

export const Subnet = awsType<subnet.SubnetArgs, subnet.Subnet>()({
  noun: "subnet",
  tokens: { "aws:ec2/subnet:Subnet": {}, "aws-native:ec2:Subnet": {} },
  links: {
    is: SUBNET,
    refers: { tags: TAG, vpcId: VPC },
    standsFor: (subnet) => valuesOf("vpcId", "cidrBlock")(subnet).map((value) => value ?? UNKNOWN),
  },
  inputs: {
    vpcId: text(changed),
    cidrBlock: text(changedIfSet),
    availabilityZone: text(changedIfSet),
    availabilityZoneId: text(changedIfSet),
    outpostArn: text(changed),
    ipv6Native: flag(changedFrom(false)),
    // A map in aws, and a list in aws-native.
    tags: leftSealed(free()),
  },
});

const GATEWAYS = { gatewayId: text(), natGatewayId: text(), transitGatewayId: text() };

export const RouteTable = awsType<routeTable.RouteTableArgs, routeTable.RouteTable>()({
  noun: "route table",
  tokens: { "aws:ec2/routeTable:RouteTable": {}, "aws-native:ec2:RouteTable": {} },
  links: {
    is: TABLE,
    refers: { "routes.gatewayId": GATEWAY, "routes.natGatewayId": GATEWAY },
    sticky: ["routes"],
    exclusive: {
      inputs: ["routes"],
      leavesOut: ({ inputs }, part): boolean =>
        isList(valueAt(inputs, ["routes"])) && part.kind.noun === "route",
    },
  },
  inputs: { vpcId: text(changed), routes: list(block({ cidrBlock: text(), ...GATEWAYS })) },
});

export const Route = awsType<route.RouteArgs, route.Route>()({
  noun: "route",
  tokens: { "aws:ec2/route:Route": {}, "aws-native:ec2:Route": {} },
  links: {
    refers: { routeTableId: TABLE, gatewayId: GATEWAY, natGatewayId: GATEWAY },
    partOf: TABLE,
    standsFor: valuesOf(
      "routeTableId",
      "destinationCidrBlock",
      "destinationIpv6CidrBlock",
      "destinationPrefixListId",
    ),
  },
  inputs: {
    routeTableId: text(changed),
    destinationCidrBlock: text(changed),
    destinationIpv6CidrBlock: text(changed),
    destinationPrefixListId: text(changed),
    ...GATEWAYS,
  },
});
export type Route = Instance<typeof Route>;

export const RouteAssociation = awsType<
  association.RouteTableAssociationArgs,
  association.RouteTableAssociation
>()({
  noun: "route table association",
  tokens: {
    "aws:ec2/routeTableAssociation:RouteTableAssociation": {},
    "aws-native:ec2:SubnetRouteTableAssociation": {},
  },
  links: { refers: { subnetId: SUBNET, routeTableId: TABLE }, standsFor: valuesOf("subnetId", "gatewayId") },
  inputs: { subnetId: text(changed), gatewayId: text(changed), routeTableId: text() },
});

export const InternetGateway = awsType<
  internetGateway.InternetGatewayArgs,
  internetGateway.InternetGateway
>()({
  noun: "internet gateway",
  tokens: { "aws:ec2/internetGateway:InternetGateway": {}, "aws-native:ec2:InternetGateway": {} },
  links: { is: GATEWAY },
  inputs: {},
});

export const NatGateway = awsType<natGateway.NatGatewayArgs, natGateway.NatGateway>()({
  noun: "NAT gateway",
  tokens: { "aws:ec2/natGateway:NatGateway": {}, "aws-native:ec2:NatGateway": {} },
  isPartial: true,
  links: { is: GATEWAY, refers: { subnetId: SUBNET } },
  inputs: {
    subnetId: text(changed),
    allocationId: text(changed),
    connectivityType: text(changedFrom("public")),
  },
});

export const Vpc = awsType<vpc.VpcArgs, vpc.Vpc>()({
  noun: "VPC",
  tokens: { "aws:ec2/vpc:Vpc": {} },
  isPartial: true,
  links: { is: VPC },
  inputs: { enableDnsSupport: leftSealed(flag()), enableDnsHostnames: leftSealed(flag()) },
});

export const Tag = awsType<tag.TagArgs, tag.Tag>()({
  noun: "tag",
  tokens: { "aws:ec2/tag:Tag": {} },
  isPartial: true,
  links: { refers: { resourceId: SUBNET } },
  inputs: { resourceId: leftSealed(text()), key: leftSealed(text()), value: leftSealed(text()) },
});

export const NetworkAcl = awsType<acl.NetworkAclArgs, acl.NetworkAcl>()({
  noun: "network ACL",
  tokens: { "aws:ec2/networkAcl:NetworkAcl": {} },
  isPartial: true,
  links: {
    is: ACL,
    refers: { subnetIds: SUBNET },
    sticky: ["ingress", "egress", "subnetIds"],
    takesOver: () => true,
  },
  inputs: { subnetIds: leftSealed(texts()), ingress: leftSealed(free()), egress: leftSealed(free()) },
});

export const AclRule = awsType<aclRule.NetworkAclRuleArgs, aclRule.NetworkAclRule>()({
  noun: "network ACL rule",
  tokens: { "aws:ec2/networkAclRule:NetworkAclRule": {} },
  isPartial: true,
  links: {
    refers: { networkAclId: ACL },
    partOf: ACL,
    takesOver: ({ inputs }) => valueAt(inputs, ["ruleAction"]) !== "allow",
  },
  inputs: {
    networkAclId: leftSealed(text()),
    egress: leftSealed(flag()),
    ruleNumber: leftSealed(count()),
    ruleAction: leftSealed(text()),
    protocol: leftSealed(text()),
    cidrBlock: leftSealed(text()),
  },
});

export const AclAssociation = awsType<
  aclAssociation.NetworkAclAssociationArgs,
  aclAssociation.NetworkAclAssociation
>()({
  noun: "network ACL association",
  tokens: { "aws:ec2/networkAclAssociation:NetworkAclAssociation": {} },
  isPartial: true,
  links: { refers: { subnetId: SUBNET, networkAclId: ACL }, takesOver: () => true },
  inputs: { subnetId: leftSealed(text()), networkAclId: leftSealed(text()) },
});
