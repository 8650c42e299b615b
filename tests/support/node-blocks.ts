// The pieces of test programs that have nodes and access entries.
import { aws, network, roleArn } from "./building-blocks";

export const managedNodes = (eksCluster, nodeRoleArn = roleArn("managed"), args = {}, opts = {}) =>
  new aws.eks.NodeGroup(
    "workers",
    {
      clusterName: eksCluster.name,
      nodeRoleArn,
      subnetIds: network.subnetIds,
      scalingConfig: { desiredSize: 2, minSize: 2, maxSize: 2 },
      ...args,
    },
    opts,
  );

export function selfManagedNodes(role = "nodes") {
  const profile = new aws.iam.InstanceProfile("nodes", { role });
  return new aws.ec2.LaunchTemplate("nodes", { iamInstanceProfile: { arn: profile.arn } });
}

export const accessEntry = (eksCluster, name, args = {}) =>
  new aws.eks.AccessEntry(name, { clusterName: eksCluster.name, principalArn: roleArn(name), ...args });

/** With the flag that a cluster has when it is made with no such block. */
export const inMode = (authenticationMode) => ({
  accessConfig: { authenticationMode, bootstrapClusterCreatorAdminPermissions: true },
});
