// A stand-in for the aws, aws-native and eks plugins. What it replaces is our own belief, and proves nothing of AWS.
import { randomBytes } from "node:crypto";
import { UNKNOWN } from "./provider-server";

export const ACCOUNT = "111122223333";

const isCluster = (type) => /^aws.*eks.*:Cluster$/.test(type);
const REPLACED_BY = [
  "name",
  "roleArn",
  "principalArn",
  "nodeRoleArn",
  "kubernetesNetworkConfig",
  "instanceTypes",
  "accessScope",
];

const INVOKES = {
  "aws:index/getPartition:getPartition": { partition: "aws", dnsSuffix: "amazonaws.com" },
  "aws:index/getRegion:getRegion": { name: "us-west-2" },
  "aws:ec2/getAmi:getAmi": { blockDeviceMappings: [{ deviceName: "/dev/xvda" }] },
};

const kindOf = (type) => type.split(":").pop().toLowerCase();
const NAMED_BY = { nodegroup: "nodeGroupName", fargateprofile: "fargateProfileName" };
const nameKey = (type) => NAMED_BY[kindOf(type)] ?? "name";

/** What AWS reports of a thing whose program leaves it out. */
const defaultsOf = (type, inputs) =>
  ({
    "aws:eks/cluster:Cluster": {
      identities: [{ oidcs: [{ issuer: `https://127.0.0.1/id/${inputs.name}` }] }],
    },
    "aws:eks/nodeGroup:NodeGroup": {
      amiType: "AL2023_x86_64_STANDARD",
      capacityType: "ON_DEMAND",
      instanceTypes: ["t3.medium"],
      version: "1.31",
      releaseVersion: "1.31.0-20241024",
      status: "ACTIVE",
    },
  })[type];

function arnOf(type, { name, path = "/", url }) {
  if (url) return `arn:aws:iam::${ACCOUNT}:oidc-provider/${url.replace("https://", "")}`;
  if (type.startsWith("aws:kms")) return `arn:aws:kms:us-west-2:${ACCOUNT}:key/${name}`;
  return `arn:aws:iam::${ACCOUNT}:${kindOf(type)}${path}${name}`;
}

/** `account` is shared by a test's providers: it has the endpoints and the CA, and may name a resource that fails. */
export function awsStandIn(account) {
  const computed = (type, inputs) => {
    const kind = kindOf(type);
    const arn = arnOf(type, inputs);
    if (kind === "stack") return { outputs: { NodeGroup: inputs.name } };
    if (/^securitygroup.*rule$/.test(kind)) return { securityGroupRuleId: `sgr-${inputs.name}` };
    if (!isCluster(type)) return { arn, ...(kind === "launchtemplate" && { latestVersion: 1 }) };
    const endpoint = account.onlyEndpoint ?? `${account.endpoint}-${randomBytes(3).toString("hex")}`;
    return { arn, endpoint, ...certificate(type) };
  };
  const certificate = (type) =>
    type.startsWith("aws-native")
      ? { certificateAuthorityData: account.ca }
      : { certificateAuthority: account.omitsCa ? {} : { data: account.ca } };
  return {
    diffConfig: (olds, news) => (olds.region === news.region ? [] : ["region"]),
    check({ type, name }, olds, news) {
      const key = nameKey(type);
      return {
        ...news,
        [key]: news[key] ?? olds[key] ?? `${name}-${randomBytes(4).toString("hex").slice(1)}`,
      };
    },
    diff: (_, changed) => ({ replaces: changed.filter((key) => REPLACED_BY.includes(key)) }),
    create({ type, name }, inputs, preview) {
      if (!preview && name === account.failsToCreate) throw new Error("the stand-in was told to fail");
      const outputs = Object.entries(computed(type, inputs)).map(([key, value]) => [
        key,
        preview ? UNKNOWN : value,
      ]);
      // A Node program cannot read an empty asset back, so a function's code is not echoed.
      const id = inputs.url ? arnOf(type, inputs) : inputs[nameKey(type)];
      return {
        id,
        outputs: {
          ...(!preview && defaultsOf(type, inputs)),
          ...inputs,
          id: preview ? UNKNOWN : id,
          code: undefined,
          ...Object.fromEntries(outputs),
        },
      };
    },
    update: (olds, news) => ({ ...olds, ...news }),
    read: ({ type }, id, state) => ({
      name: id,
      ...computed(type, { name: id }),
      ...state,
      ...(isCluster(type) && certificate(type)),
    }),
    invoke: (token) => INVOKES[token] ?? {},
  };
}
