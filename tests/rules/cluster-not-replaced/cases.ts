import test from "ava";
import { eksCluster, on, resource, testCases, UNKNOWN } from "../../support/replay";
import { says } from "../../support/says";

const onAws =
  (version) =>
  (inputs, more = {}) => {
    const provider = resource("pulumi:providers:aws", "default", { version });
    return [provider, eksCluster(inputs, { ...on(provider), ...more })];
  };
const [aws4, aws6, aws7] = ["4.38.1", "6.9.0", "7.48.0"].map(onAws);
const native = (inputs) => [eksCluster(inputs, {}, "aws-native:eks:Cluster")];
const subnets = (...subnetIds) => ({ vpcConfig: { subnetIds } });
const cidr = (serviceIpv4Cidr) => ({ kubernetesNetworkConfig: { serviceIpv4Cidr } });
const egress = (controlPlaneEgressMode) => ({ vpcConfig: { controlPlaneEgressMode } });
const creator = (flag) => ({
  accessConfig: { authenticationMode: "CONFIG_MAP", bootstrapClusterCreatorAdminPermissions: flag },
});
const IGNORES_FLAG = { opts: { ignoreChanges: ["accessConfig.bootstrapClusterCreatorAdminPermissions"] } };
const REMOTE = { remoteNetworkConfig: { remoteNodeNetworks: { cidrs: ["10.9.0.0/16"] } } };
const AUTO = { computeConfig: { enabled: true, nodeRoleArn: "a" } };
const UNKNOWN_NETWORK = { kubernetesNetworkConfig: UNKNOWN };
const ENCRYPTED = { encryptionConfig: { resources: ["secrets"] } };

function inRegion(version, region, own?) {
  const provider = resource("pulumi:providers:aws", "aws", { region, version });
  return [provider, eksCluster({ region: own }, on(provider))];
}

testCases(test, "cluster-not-replaced", [
  ["subnets on aws 4", aws4(subnets("a")), aws4(subnets("b")), says("replaced", "vpcConfig.subnetIds")],
  ["subnets in another order on aws 4", aws4(subnets("a", "b")), aws4(subnets("b", "a")), false],
  ["subnets from aws 6.9", aws6(subnets("a")), aws6(subnets("b")), false],
  [
    "the service range changes",
    aws6(cidr("10.100.0.0/16")),
    aws6(cidr("10.200.0.0/16")),
    says("replaced", "serviceIpv4Cidr"),
  ],
  ["the service range is left out", aws6(cidr("10.100.0.0/16")), aws6({}), false],
  [
    "the range that AWS chose is written down",
    aws6({}, { outputs: cidr("10.100.0.0/16") }),
    aws6(cidr("10.100.0.0/16")),
    false,
  ],
  [
    "another range than AWS chose is given",
    aws6({}, { outputs: cidr("10.100.0.0/16") }),
    aws6(cidr("10.0.0.0/16")),
    says("replaced", "serviceIpv4Cidr"),
  ],
  ["encryption is added", aws6({}), aws6(ENCRYPTED), false],
  ["encryption is removed", aws6(ENCRYPTED), aws6({}), says("replaced", "encryptionConfig")],
  [
    "a bootstrap flag changes",
    aws6({ bootstrapSelfManagedAddons: true }),
    aws6({ bootstrapSelfManagedAddons: false }),
    says("replaced", "bootstrapSelfManagedAddons"),
  ],
  ["Auto Mode gets its first node role", aws7({}), aws7({ computeConfig: { nodeRoleArn: "a" } }), false],
  [
    "Auto Mode's node role changes",
    aws7({ computeConfig: { nodeRoleArn: "a" } }),
    aws7({ computeConfig: { nodeRoleArn: "b" } }),
    says("replaced", "nodeRoleArn"),
  ],
  [
    "the region changes on aws 7",
    aws7({ region: "us-west-2" }),
    aws7({ region: "us-east-1" }),
    says("replaced"),
  ],
  [
    "egress goes back to AWS",
    aws7(egress("CUSTOMER_ROUTED")),
    aws7(egress("AWS_MANAGED")),
    says("replaced", "controlPlaneEgressMode"),
  ],
  ["egress goes to the customer", aws7(egress("AWS_MANAGED")), aws7(egress("CUSTOMER_ROUTED")), false],
  [
    "only the outputs show it",
    aws7({}),
    aws7({}, { outputs: { arn: UNKNOWN, endpoint: UNKNOWN } }),
    says("replaced", "ARN"),
  ],
  [
    "--replace names it",
    aws7({}),
    aws7({}),
    says("replaced", "--replace"),
    { args: ["preview", "--replace=**::prod"] },
  ],
  [
    "aws-native adds encryption",
    native({}),
    native({ encryptionConfig: [{ resources: ["secrets"] }] }),
    says("replaced", "encryptionConfig"),
  ],
  [
    "aws-native states a default",
    native({}),
    native({ bootstrapSelfManagedAddons: true }),
    says("replaced", "bootstrapSelfManagedAddons"),
  ],
  ["aws states that default", aws6({}), aws6({ bootstrapSelfManagedAddons: true }), false],
  [
    "aws goes back to that default",
    aws6({ bootstrapSelfManagedAddons: false }),
    aws6({}),
    says("replaced", "bootstrapSelfManagedAddons"),
  ],
  [
    "accessConfig is added with the flag off",
    aws7({}),
    aws7(creator(false)),
    says("replaced", "CreatorAdminPermissions"),
  ],
  ["accessConfig is added with the flag on", aws7({}), aws7(creator(true)), false],
  ["accessConfig is added, and the flag ignored", aws7({}), aws7(creator(undefined), IGNORES_FLAG), false],
  [
    "the creator's flag was on, and is left out",
    aws7(creator(true)),
    aws7(creator(undefined)),
    says("replaced"),
  ],
  ["the creator's flag was off, and is left out", aws7(creator(false)), aws7(creator(undefined)), false],
  [
    "the creator's flag was left out, and is on",
    aws7(creator(undefined)),
    aws7(creator(true)),
    says("replaced"),
  ],
  ["accessConfig is removed", aws7(creator(true)), aws7({}), false],
  ["a remote network is added on aws 6", aws6({}), aws6(REMOTE), says("replaced", "remoteNetworkConfig")],
  ["a remote network is added on aws 7", aws7({}), aws7(REMOTE), false],
  [
    "Auto Mode is turned off on aws 6",
    aws6(AUTO),
    aws6({ computeConfig: { enabled: false } }),
    says("replaced", "nodeRoleArn"),
  ],
  ["Auto Mode is turned off on aws 7", aws7(AUTO), aws7({ computeConfig: { enabled: false } }), false],
  [
    "the network block is unknown, and the preview keeps the cluster",
    aws7(cidr("10.100.0.0/16")),
    aws7(UNKNOWN_NETWORK),
    false,
  ],
  [
    "the network block is unknown, and the preview replaces it",
    aws7(cidr("10.100.0.0/16")),
    aws7(UNKNOWN_NETWORK, { outputs: { arn: UNKNOWN, endpoint: UNKNOWN } }),
    says("replaced", "ARN"),
  ],
  ["aws-native changes its version", native({ version: "1.32" }), native({ version: "1.33" }), false],
  [
    "aws 7: the provider's region changes, and the cluster pins its own",
    inRegion("7.25.0", "us-west-2", "us-west-2"),
    inRegion("7.25.0", "eu-west-1", "us-west-2"),
    false,
  ],
  [
    "aws 7: it follows the provider's region",
    inRegion("7.25.0", "us-west-2", "us-west-2"),
    inRegion("7.25.0", "eu-west-1", "eu-west-1"),
    says("replaced"),
  ],
  [
    "aws 6: the provider's region changes",
    inRegion("6.83.4", "us-west-2"),
    inRegion("6.83.4", "eu-west-1"),
    says("replaced"),
  ],
]);
