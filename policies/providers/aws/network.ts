import type * as internetGateway from "aws-7/ec2/internetGateway";
import type * as natGateway from "aws-7/ec2/natGateway";
import type * as route from "aws-7/ec2/route";
import type * as routeTable from "aws-7/ec2/routeTable";
import type * as association from "aws-7/ec2/routeTableAssociation";
import type * as securityGroup from "aws-7/ec2/securityGroup";
import type * as groupRule from "aws-7/ec2/securityGroupRule";
import type * as subnet from "aws-7/ec2/subnet";
import type * as ingressRule from "aws-7/vpc/securityGroupIngressRule";
import { block, count, flag, free, leftSealed, list, text, texts } from "../../model/field";
import type { Instance } from "../../model/resource-type";
import { awsType } from "./aws-type";
import { changed, changedFrom, givenAnew } from "./replaces";

export const Subnet = awsType<subnet.SubnetArgs, subnet.Subnet>()({
  noun: "subnet",
  tokens: { "aws:ec2/subnet:Subnet": {}, "aws-native:ec2:Subnet": {} },
  inputs: {
    vpcId: text(changed),
    cidrBlock: text(givenAnew),
    availabilityZone: text(givenAnew),
    availabilityZoneId: text(givenAnew),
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
  inputs: { vpcId: text(changed), routes: list(block({ cidrBlock: text(), ...GATEWAYS })) },
});

export const Route = awsType<route.RouteArgs, route.Route>()({
  noun: "route",
  tokens: { "aws:ec2/route:Route": {}, "aws-native:ec2:Route": {} },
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
  inputs: { subnetId: text(changed), gatewayId: text(changed), routeTableId: text() },
});

export const InternetGateway = awsType<
  internetGateway.InternetGatewayArgs,
  internetGateway.InternetGateway
>()({
  noun: "internet gateway",
  tokens: { "aws:ec2/internetGateway:InternetGateway": {}, "aws-native:ec2:InternetGateway": {} },
  inputs: {},
});

export const NatGateway = awsType<natGateway.NatGatewayArgs, natGateway.NatGateway>()({
  noun: "NAT gateway",
  tokens: { "aws:ec2/natGateway:NatGateway": {}, "aws-native:ec2:NatGateway": {} },
  isPartial: true,
  inputs: {
    subnetId: text(changed),
    allocationId: text(changed),
    connectivityType: text(changedFrom("public")),
  },
});

const INLINE_RULES = list(
  block({
    protocol: text(),
    fromPort: count(),
    toPort: count(),
    securityGroups: texts(),
    cidrBlocks: texts(),
    self: flag(),
  }),
);

export const SecurityGroup = awsType<securityGroup.SecurityGroupArgs, securityGroup.SecurityGroup>()({
  noun: "security group",
  tokens: { "aws:ec2/securityGroup:SecurityGroup": {} },
  autoNamed: "name",
  inputs: {
    name: text(givenAnew),
    namePrefix: text(givenAnew),
    description: text(changed),
    vpcId: text(givenAnew),
    ingress: INLINE_RULES,
    egress: INLINE_RULES,
  },
});
export type SecurityGroup = Instance<typeof SecurityGroup>;

export const GroupRule = awsType<groupRule.SecurityGroupRuleArgs, groupRule.SecurityGroupRule>()({
  noun: "security group rule",
  tokens: { "aws:ec2/securityGroupRule:SecurityGroupRule": {} },
  deletesFirst: true,
  inputs: {
    securityGroupId: text(changed),
    type: text(changed),
    protocol: text(changed),
    fromPort: count(changed),
    toPort: count(changed),
    sourceSecurityGroupId: text(givenAnew),
    cidrBlocks: texts(changed),
    ipv6CidrBlocks: texts(changed),
    prefixListIds: texts(changed),
    self: flag(changedFrom(false)),
  },
});

/** The newer kind of rule, with one peer. Its token gives its direction. */
export const VpcRule = awsType<
  ingressRule.SecurityGroupIngressRuleArgs,
  ingressRule.SecurityGroupIngressRule
>()({
  noun: "security group rule",
  tokens: {
    "aws:vpc/securityGroupIngressRule:SecurityGroupIngressRule": {},
    "aws:vpc/securityGroupEgressRule:SecurityGroupEgressRule": {},
    "aws-native:ec2:SecurityGroupIngress": {
      securityGroupId: "groupId",
      referencedSecurityGroupId: "sourceSecurityGroupId",
      cidrIpv4: "cidrIp",
    },
    "aws-native:ec2:SecurityGroupEgress": {
      securityGroupId: "groupId",
      referencedSecurityGroupId: "destinationSecurityGroupId",
      cidrIpv4: "cidrIp",
    },
  },
  isPartial: true,
  inputs: {
    securityGroupId: text(changed),
    ipProtocol: text(),
    fromPort: count(),
    toPort: count(),
    referencedSecurityGroupId: text(),
    cidrIpv4: text(),
  },
});
