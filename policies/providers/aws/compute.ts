// What self-managed nodes are made of.
import type * as group from "aws-7/autoscaling/group";
import type * as cloudFormation from "aws-7/cloudformation/stack";
import type * as configuration from "aws-7/ec2/launchConfiguration";
import type * as template from "aws-7/ec2/launchTemplate";
import { block, count, leftSealed, list, text, texts } from "../../model/field";
import { offersNothing } from "../../model/links";
import { NODES } from "../kubernetes/object-kinds";
import { awsType } from "./aws-type";
import { GROUP, PROFILE, SUBNET, TEMPLATE } from "./object-kinds";
import { changedIfSet } from "./replaces";

const NAMED = { name: text(changedIfSet), namePrefix: text(changedIfSet) };

export const LaunchTemplate = awsType<template.LaunchTemplateArgs, template.LaunchTemplate>()({
  noun: "launch template",
  tokens: {
    "aws:ec2/launchTemplate:LaunchTemplate": {},
    "aws-native:ec2:LaunchTemplate": { name: "launchTemplateName" },
  },
  autoNamed: "name",
  links: {
    is: TEMPLATE,
    offers: offersNothing,
    refers: {
      "iamInstanceProfile.arn": PROFILE,
      "iamInstanceProfile.name": PROFILE,
      vpcSecurityGroupIds: GROUP,
      "networkInterfaces.securityGroups": GROUP,
    },
  },
  inputs: {
    ...NAMED,
    metadataOptions: leftSealed(block({ httpEndpoint: text(), httpPutResponseHopLimit: count() })),
    iamInstanceProfile: block({ arn: text(), name: text() }),
    vpcSecurityGroupIds: texts(),
    networkInterfaces: list(block({ securityGroups: texts() })),
  },
});

/** A launch configuration, or a single instance. */
export const LaunchConfiguration = awsType<
  configuration.LaunchConfigurationArgs,
  configuration.LaunchConfiguration
>()({
  noun: "launch configuration",
  tokens: {
    "aws:ec2/launchConfiguration:LaunchConfiguration": {},
    "aws:ec2/instance:Instance": {},
    "aws-native:autoscaling:LaunchConfiguration": {},
    "aws-native:ec2:Instance": {},
  },
  isPartial: true,
  links: { refers: { iamInstanceProfile: PROFILE, securityGroups: GROUP } },
  inputs: { iamInstanceProfile: text(), securityGroups: texts() },
});

export const ScalingGroup = awsType<group.GroupArgs, group.Group>()({
  noun: "Auto Scaling group",
  tokens: {
    "aws:autoscaling/group:Group": {},
    "aws-native:autoscaling:AutoScalingGroup": {
      name: "autoScalingGroupName",
      vpcZoneIdentifiers: "vpcZoneIdentifier",
    },
  },
  autoNamed: "name",
  isPartial: true,
  links: {
    refers: { vpcZoneIdentifiers: SUBNET, "launchTemplate.id": TEMPLATE },
    serves: NODES,
    offers: offersNothing,
  },
  inputs: {
    ...NAMED,
    launchTemplate: leftSealed(block({ id: text() })),
    maxSize: count(),
    desiredCapacity: count(),
    vpcZoneIdentifiers: texts(),
    tags: list(block({ key: text() })),
  },
});

/** `eks.NodeGroup` makes its Auto Scaling group through one of these. */
export const CloudFormationStack = awsType<cloudFormation.StackArgs, cloudFormation.Stack>()({
  noun: "CloudFormation stack",
  tokens: { "aws:cloudformation/stack:Stack": {} },
  isPartial: true,
  inputs: { name: leftSealed(text(changedIfSet)) },
});
