import type * as securityGroup from "aws-7/ec2/securityGroup";
import type * as groupRule from "aws-7/ec2/securityGroupRule";
import type * as exclusive from "aws-7/ec2/vpcSecurityGroupRulesExclusive";
import type * as ingressRule from "aws-7/vpc/securityGroupIngressRule";
import { block, count, flag, free, leftSealed, list, text, texts } from "../../model/field";
import type { Resource } from "../../model/resource";
import type { Instance } from "../../model/resource-type";
import { isList, SEALED, textOf, UNKNOWN, type Value, valueAt, valuesAlong } from "../../model/value";
import { awsType } from "./aws-type";
import { portsOf } from "./firewall-rule";
import { GROUP, PEER, TAG } from "./object-kinds";
import { changed, changedFrom, changedIfSet } from "./replaces";

function standsFor(rule: Resource): Value[] {
  const { direction, protocol, from, to, addresses } = portsOf(rule);
  const [group] = valuesAlong(rule.inputs, "securityGroupId");
  const [peer] = ["sourceSecurityGroupId", "referencedSecurityGroupId"].flatMap((input) =>
    valuesAlong(rule.inputs, input),
  );
  const other: Value = valueAt(rule.inputs, ["self"]) === true ? group : peer;
  // With no peer and no range that is kept, nothing can be said to be its twin.
  return [
    group,
    direction,
    protocol,
    from,
    to,
    other,
    other === undefined && addresses.length === 0 ? SEALED : addresses,
  ];
}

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
  links: { is: GROUP, refers: { tags: TAG }, sticky: ["ingress", "egress"] },
  inputs: {
    name: text(changedIfSet),
    namePrefix: text(changedIfSet),
    description: text(changed),
    vpcId: text(changedIfSet),
    ingress: INLINE_RULES,
    egress: INLINE_RULES,
    tags: leftSealed(free()),
  },
});
export type SecurityGroup = Instance<typeof SecurityGroup>;

export const GroupRule = awsType<groupRule.SecurityGroupRuleArgs, groupRule.SecurityGroupRule>()({
  noun: "security group rule",
  tokens: { "aws:ec2/securityGroupRule:SecurityGroupRule": {} },
  deletesFirst: true,
  links: { refers: { securityGroupId: GROUP, sourceSecurityGroupId: PEER }, partOf: GROUP, standsFor },
  outputs: { securityGroupRuleId: text() },
  inputs: {
    securityGroupId: text(changed),
    type: text(changed),
    protocol: text(changed),
    fromPort: count(changed),
    toPort: count(changed),
    sourceSecurityGroupId: text(changedIfSet),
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
  links: { refers: { securityGroupId: GROUP, referencedSecurityGroupId: PEER }, partOf: GROUP, standsFor },
  outputs: { securityGroupRuleId: text() },
  inputs: {
    securityGroupId: text(changed),
    ipProtocol: text(),
    fromPort: count(),
    toPort: count(),
    referencedSecurityGroupId: text(),
    cidrIpv4: text(),
  },
});

export const RuleList = awsType<
  exclusive.VpcSecurityGroupRulesExclusiveArgs,
  exclusive.VpcSecurityGroupRulesExclusive
>()({
  noun: "exclusive list of rules",
  tokens: { "aws:ec2/vpcSecurityGroupRulesExclusive:VpcSecurityGroupRulesExclusive": {} },
  onlyEchoes: true,
  links: {
    refers: { securityGroupId: GROUP },
    partOf: GROUP,
    exclusive: {
      inputs: ["ingressRuleIds", "egressRuleIds"],
      leavesOut({ inputs }, rule): boolean {
        const listed = valueAt(inputs, [`${textOf(portsOf(rule).direction) ?? ""}RuleIds`]);
        const id = textOf(valueAt(rule.outputs, ["securityGroupRuleId"]));
        return isList(listed) && !listed.includes(id || UNKNOWN);
      },
    },
  },
  inputs: { securityGroupId: text(changed), ingressRuleIds: texts(), egressRuleIds: texts() },
});
