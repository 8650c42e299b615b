import type * as sdk from "aws-7/eks/cluster";
import {
  block,
  flag,
  free,
  leftSealed,
  list,
  type Plain,
  type Replaces,
  text,
  texts,
} from "../../model/field";
import type { ObjectKind } from "../../model/links";
import type { Instance } from "../../model/resource-type";
import { differs, UNKNOWN, valueAt } from "../../model/value";
import { awsType } from "./aws-type";
import { GROUP, ROLE, SUBNET } from "./object-kinds";
import { before, changed, changedFrom, changedOnceSet, changedIfSet, isSet } from "./replaces";

export const AUTO_NODE_ROLE: ObjectKind = { ...ROLE };

export const CREATOR_FLAG = "accessConfig.bootstrapClusterCreatorAdminPermissions";

/** A cluster that was made with no block has the flag on. Within a block, leaving it out means off. */
const creatorFlagChanges: Replaces = ({ declared, live, after, prior, desired }) =>
  valueAt(desired.inputs, ["accessConfig"]) !== undefined &&
  differs(live ?? declared ?? valueAt(prior.inputs, ["accessConfig"]) === undefined, after ?? false);

const removedFromBlock: Replaces = (change) =>
  valueAt(change.desired.inputs, ["computeConfig"]) !== undefined &&
  isSet(change.declared) &&
  changed(change);

/** An IPv6 cluster has no such range, and cannot be given one in place. */
const rangeChanges: Replaces = (change) =>
  valueAt(change.prior.inputs, ["kubernetesNetworkConfig", "ipFamily"]) === "ipv6"
    ? changedIfSet(change)
    : changedOnceSet(change);

const leavesCustomerRouting: Replaces = ({ declared, live, after }) =>
  (declared ?? live) === "CUSTOMER_ROUTED" && after === "AWS_MANAGED";

/** What only aws-native, or a later release of the SDK, has. */
type Args = Omit<sdk.ClusterArgs, "vpcConfig"> & {
  vpcConfig: Plain<sdk.ClusterArgs["vpcConfig"]> & { controlPlaneEgressMode: string };
};
type Class = sdk.Cluster & { certificateAuthorityData: string; openIdConnectIssuerUrl: string };

export const Cluster = awsType<Args, Class>()({
  noun: "cluster",
  tokens: { "aws:eks/cluster:Cluster": {}, "aws-native:eks:Cluster": { vpcConfig: "resourcesVpcConfig" } },
  autoNamed: "name",
  keepsAll: true,
  isQuoted: true,
  links: {
    refers: {
      roleArn: ROLE,
      "computeConfig.nodeRoleArn": AUTO_NODE_ROLE,
      "vpcConfig.subnetIds": SUBNET,
      "vpcConfig.securityGroupIds": GROUP,
      "outputs.vpcConfig.clusterSecurityGroupId": GROUP,
    },
    sticky: ["computeConfig"],
  },
  inputs: {
    name: text(changedOnceSet),
    roleArn: text(changedOnceSet),
    version: text(),
    kubernetesNetworkConfig: block({ ipFamily: text(changedOnceSet), serviceIpv4Cidr: text(rangeChanges) }),
    outpostConfig: block({
      controlPlaneInstanceType: text(changed),
      controlPlanePlacement: block({ groupName: text(changed) }),
    }),
    accessConfig: block({
      authenticationMode: text(),
      bootstrapClusterCreatorAdminPermissions: flag(creatorFlagChanges),
    }),
    bootstrapSelfManagedAddons: flag(changedFrom(true)),
    // A block in aws, and a list of one in aws-native. The provider takes an unknown block for none.
    encryptionConfig: free(({ declared, after }) => isSet(declared) && (!isSet(after) || after === UNKNOWN)),
    computeConfig: block({
      enabled: flag(),
      nodePools: texts(),
      nodeRoleArn: text((change) => changedOnceSet(change) || before("7.8.0", removedFromBlock)(change)),
    }),
    remoteNetworkConfig: free(before("7.7.0", changed)),
    vpcConfig: block({
      subnetIds: texts(before("6.9.0", changed)),
      securityGroupIds: texts(before("6.9.0", changed)),
      clusterSecurityGroupId: text(),
      endpointPrivateAccess: flag(),
      endpointPublicAccess: flag(),
      publicAccessCidrs: texts(),
      controlPlaneEgressMode: text(leavesCustomerRouting),
    }),
    deletionProtection: leftSealed(flag()),
  },
  outputs: {
    arn: text(),
    endpoint: text(),
    certificateAuthority: block({ data: text() }),
    certificateAuthorityData: text(),
    identities: list(block({ oidcs: list(block({ issuer: text() })) })),
    openIdConnectIssuerUrl: text(),
  },
});
export type Cluster = Instance<typeof Cluster>;
