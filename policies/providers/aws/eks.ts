// What belongs to an EKS cluster, and names it in `clusterName`.
import type * as accessEntry from "aws-7/eks/accessEntry";
import type * as accessPolicy from "aws-7/eks/accessPolicyAssociation";
import type * as addon from "aws-7/eks/addon";
import type * as fargate from "aws-7/eks/fargateProfile";
import type * as nodeGroup from "aws-7/eks/nodeGroup";
import type * as podIdentity from "aws-7/eks/podIdentityAssociation";
import { block, count, flag, free, leftSealed, list, text, texts } from "../../model/field";
import { offersNothing, valuesOf } from "../../model/links";
import type { Instance } from "../../model/resource-type";
import { textsOf, UNKNOWN, type Value, valueAt } from "../../model/value";
import { LABEL, NODES, SERVICE_ACCOUNT } from "../kubernetes/object-kinds";
import { awsType } from "./aws-type";
import { ENTRY, ROLE, SUBNET, TEMPLATE } from "./object-kinds";
import { becomesUnknown, changed, changedFrom, changedIfSet } from "./replaces";

/** It tells two clusters of one name apart. */
const ARN = { arn: leftSealed(text()) };

const MOST_NODES = 5000;

/** One for each node that a group may have, so that a smaller limit takes some away and a larger one none. */
const placesIn = (maxSize: Value): string[] =>
  Array.from(
    { length: Math.min(typeof maxSize === "number" ? maxSize : MOST_NODES, MOST_NODES) },
    (_, place) => `node ${place}`,
  );

export const NodeGroup = awsType<nodeGroup.NodeGroupArgs, nodeGroup.NodeGroup>()({
  noun: "node group",
  tokens: {
    "aws:eks/nodeGroup:NodeGroup": {},
    "aws-native:eks:Nodegroup": {
      nodeRoleArn: "nodeRole",
      nodeGroupName: "nodegroupName",
      subnetIds: "subnets",
      forceUpdateVersion: "forceUpdateEnabled",
    },
  },
  autoNamed: "nodeGroupName",
  links: {
    refers: { nodeRoleArn: ROLE, subnetIds: SUBNET, "launchTemplate.id": TEMPLATE },
    serves: NODES,
    offers: ({ inputs }) => [
      ...textsOf(LABEL.namesIn?.(valueAt(inputs, ["labels"]))),
      JSON.stringify(
        ["taints", "amiType", "instanceTypes", "capacityType"].map((each) => valueAt(inputs, [each])),
      ),
      ...placesIn(valueAt(inputs, ["scalingConfig", "maxSize"])),
      ...(valueAt(inputs, ["scalingConfig", "desiredSize"]) === 0 ? [] : ["nodes"]),
    ],
    standsFor: (group) => valuesOf("clusterName", "nodeGroupName")(group).map((value) => value ?? UNKNOWN),
  },
  isQuoted: true,
  inputs: {
    clusterName: text(changed),
    nodeGroupName: text(changedIfSet),
    nodeGroupNamePrefix: text(changedIfSet),
    nodeRoleArn: text(changed),
    subnetIds: texts(changed),
    amiType: text(changedIfSet),
    capacityType: text(changedIfSet),
    diskSize: count(changedIfSet),
    instanceTypes: texts(changedIfSet),
    remoteAccess: free(changed),
    launchTemplate: block({ id: text(changedIfSet), name: text(changedIfSet), version: text() }),
    scalingConfig: block({ desiredSize: count(), maxSize: count() }),
    labels: free(),
    taints: list(block({ key: text(), value: text(), effect: text() })),
    version: text(),
    releaseVersion: text(),
    forceUpdateVersion: flag(),
  },
  outputs: { status: text(), ...ARN },
});
export type NodeGroup = Instance<typeof NodeGroup>;

export const FargateProfile = awsType<fargate.FargateProfileArgs, fargate.FargateProfile>()({
  noun: "Fargate profile",
  tokens: {
    "aws:eks/fargateProfile:FargateProfile": {},
    "aws-native:eks:FargateProfile": { subnetIds: "subnets" },
  },
  autoNamed: "fargateProfileName",
  links: { refers: { podExecutionRoleArn: ROLE, subnetIds: SUBNET }, serves: NODES },
  inputs: {
    clusterName: text(changed),
    fargateProfileName: text(changed),
    podExecutionRoleArn: text(changed),
    subnetIds: texts(changed),
    selectors: free(changed),
  },
  outputs: { status: text(), ...ARN },
});
export type FargateProfile = Instance<typeof FargateProfile>;

export const Addon = awsType<addon.AddonArgs, addon.Addon>()({
  noun: "add-on",
  tokens: {
    "aws:eks/addon:Addon": {},
    "aws-native:eks:Addon": { preserve: "preserveOnDelete", resolveConflictsOnUpdate: "resolveConflicts" },
  },
  links: {
    refers: { serviceAccountRoleArn: ROLE, "podIdentityAssociations.roleArn": ROLE },
    offers: offersNothing,
    standsFor: valuesOf("clusterName", "addonName"),
    outlives: ({ inputs }) => valueAt(inputs, ["preserve"]) === true,
  },
  inputs: {
    clusterName: text(changed),
    addonName: text(changed),
    preserve: flag(),
    addonVersion: leftSealed(text()),
    configurationValues: text(),
    resolveConflictsOnUpdate: leftSealed(text()),
    serviceAccountRoleArn: text(),
    podIdentityAssociations: list(block({ roleArn: text() })),
  },
  outputs: ARN,
});
export type Addon = Instance<typeof Addon>;

/** aws-native has an entry's policies inside it. */
type EntryArgs = accessEntry.AccessEntryArgs & { accessPolicies: accessPolicy.AccessPolicyAssociationArgs[] };

export const AccessEntry = awsType<EntryArgs, accessEntry.AccessEntry>()({
  noun: "access entry",
  tokens: { "aws:eks/accessEntry:AccessEntry": {}, "aws-native:eks:AccessEntry": { userName: "username" } },
  // An entry does not carry over to a new role of the same name.
  links: {
    is: ENTRY,
    namedBy: "principalArn",
    refers: { principalArn: ROLE },
    partOf: ROLE,
    takesOver: () => true,
    standsFor: valuesOf("clusterName", "principalArn"),
  },
  onlyEchoes: true,
  isQuoted: true,
  inputs: {
    clusterName: text(changed),
    principalArn: text(changed),
    type: text(changedFrom("STANDARD")),
    kubernetesGroups: texts(),
    userName: text(),
    accessPolicies: list(block({ policyArn: text(), accessScope: block({ type: text() }) })),
  },
});
export type AccessEntry = Instance<typeof AccessEntry>;

export const AccessPolicy = awsType<
  accessPolicy.AccessPolicyAssociationArgs,
  accessPolicy.AccessPolicyAssociation
>()({
  noun: "access policy association",
  tokens: { "aws:eks/accessPolicyAssociation:AccessPolicyAssociation": {} },
  links: {
    refers: { principalArn: ENTRY },
    partOf: ENTRY,
    standsFor: valuesOf("clusterName", "principalArn", "policyArn"),
  },
  onlyEchoes: true,
  inputs: {
    clusterName: text(changed),
    principalArn: text(changed),
    policyArn: text(changed),
    accessScope: block({ type: text(changed), namespaces: texts(changed) }, becomesUnknown),
  },
});
export type AccessPolicy = Instance<typeof AccessPolicy>;

export const PodIdentity = awsType<
  podIdentity.PodIdentityAssociationArgs,
  podIdentity.PodIdentityAssociation
>()({
  noun: "Pod Identity association",
  tokens: {
    "aws:eks/podIdentityAssociation:PodIdentityAssociation": {},
    "aws-native:eks:PodIdentityAssociation": {},
  },
  links: {
    refers: { roleArn: ROLE, serviceAccount: SERVICE_ACCOUNT },
    takesOver: () => true,
    standsFor: valuesOf("clusterName", "namespace", "serviceAccount"),
  },
  inputs: {
    clusterName: text(changed),
    namespace: text(changed),
    serviceAccount: text(changed),
    roleArn: text(),
    targetRoleArn: leftSealed(text()),
  },
});
export type PodIdentity = Instance<typeof PodIdentity>;
