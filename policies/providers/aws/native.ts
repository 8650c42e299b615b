// What replaces a resource of aws-native 1.79. Its SDK gives these to the engine as `replaceOnChanges`, so they are
// compared as written: stating a default is a change, and so is another order.
const REPLACED_BY: Readonly<Record<string, string>> = {
  "eks:Cluster": `accessConfig.bootstrapClusterCreatorAdminPermissions bootstrapSelfManagedAddons
    encryptionConfig kubernetesNetworkConfig.ipFamily
    kubernetesNetworkConfig.serviceIpv4Cidr name outpostConfig roleArn`,
  "eks:Nodegroup": `amiType capacityType clusterName diskSize instanceTypes nodeRole nodegroupName
    remoteAccess subnets`,
  "eks:FargateProfile": "clusterName fargateProfileName podExecutionRoleArn selectors subnets",
  "eks:Addon": "addonName clusterName namespaceConfig",
  "eks:AccessEntry": "clusterName principalArn type",
  "eks:PodIdentityAssociation": "clusterName namespace serviceAccount",
  "iam:Role": "path roleName",
  "iam:RolePolicy": "policyName roleName",
  "iam:InstanceProfile": "instanceProfileName path",
  "iam:OidcProvider": "url",
  "kms:Key": "",
  "ec2:LaunchTemplate": "launchTemplateName",
  "ec2:Instance": `availabilityZone cpuOptions elasticGpuSpecifications
    elasticInferenceAccelerators enclaveOptions hibernationOptions
    hostResourceGroupArn imageId ipv6AddressCount ipv6Addresses keyName
    launchTemplate licenseSpecifications networkInterfaces placementGroupName
    privateIpAddress securityGroups subnetId`,
  "ec2:Subnet": `availabilityZone availabilityZoneId cidrBlock ipv4IpamPoolId ipv4NetmaskLength
    ipv6IpamPoolId ipv6Native ipv6NetmaskLength outpostArn vpcId`,
  "ec2:RouteTable": "vpcId",
  "ec2:Route": "destinationCidrBlock destinationIpv6CidrBlock destinationPrefixListId routeTableId",
  "ec2:SubnetRouteTableAssociation": "routeTableId subnetId",
  "ec2:InternetGateway": "",
  "ec2:NatGateway": "allocationId availabilityMode connectivityType privateIpAddress subnetId vpcId",
  "ec2:SecurityGroupIngress": `cidrIp cidrIpv6 fromPort groupId groupName ipProtocol sourcePrefixListId
    sourceSecurityGroupId sourceSecurityGroupName sourceSecurityGroupOwnerId toPort`,
  "ec2:SecurityGroupEgress": `cidrIp cidrIpv6 destinationPrefixListId destinationSecurityGroupId fromPort
    groupId ipProtocol toPort`,
  "autoscaling:LaunchConfiguration": `associatePublicIpAddress blockDeviceMappings classicLinkVpcId
    classicLinkVpcSecurityGroups ebsOptimized iamInstanceProfile imageId instanceId
    instanceMonitoring instanceType kernelId keyName launchConfigurationName
    metadataOptions placementTenancy ramDiskId securityGroups spotPrice userData`,
  "autoscaling:AutoScalingGroup": "autoScalingGroupName instanceId",
};

const BY_TOKEN = new Map(
  Object.entries(REPLACED_BY).map(([type, paths]) => [`aws-native:${type}`, paths.match(/\S+/g) ?? []]),
);

export const nativeReplacingInputs = (token: string): readonly string[] => BY_TOKEN.get(token) ?? [];
