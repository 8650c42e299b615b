// A stand-in for the EKS API, which moto lacks in part. It stores and echoes: it refuses nothing that AWS would, and the
// provider alone decides what is replaced.
import { randomBytes } from "node:crypto";
import { ACCOUNT } from "../stand-ins/aws";

const someId = () => randomBytes(8).toString("hex");
const DONE = { update: { id: "update", status: "Successful" } };
const NOT_FOUND = { status: 404, error: "ResourceNotFoundException" };
const IN_USE = { status: 409, error: "ResourceInUseException" };

/** By their segment in a URL: the key in a reply, the property that names one, and what AWS fills in. */
const MEMBERS = {
  "node-groups": {
    noun: "nodegroup",
    named: "nodegroupName",
    defaults: ({ launchTemplate }) => ({
      amiType: "AL2023_x86_64_STANDARD",
      capacityType: "ON_DEMAND",
      instanceTypes: ["t3.medium"],
      version: "1.31",
      releaseVersion: "1.31.0-20241024",
      updateConfig: { maxUnavailable: 1 },
      resources: { autoScalingGroups: [{ name: `eks-${someId()}` }] },
      ...(launchTemplate ? { launchTemplate: { id: `lt-${someId()}`, name: "template" } } : { diskSize: 20 }),
    }),
  },
  "fargate-profiles": { noun: "fargateProfile", named: "fargateProfileName", defaults: () => ({}) },
  addons: { noun: "addon", named: "addonName", defaults: () => ({ addonVersion: "v1.0.0-eksbuild.1" }) },
  "access-entries": {
    noun: "accessEntry",
    named: "principalArn",
    defaults: ({ principalArn }) => ({ type: "STANDARD", username: principalArn, kubernetesGroups: [] }),
  },
  "pod-identity-associations": {
    noun: "association",
    named: "associationId",
    defaults: () => ({ associationId: `a-${someId()}`, externalId: someId(), disableSessionTags: false }),
  },
};

function merge(target, changes) {
  for (const [key, value] of Object.entries(changes)) {
    const isNested = target[key] && value && typeof value === "object" && !Array.isArray(value);
    target[key] = isNested ? merge(target[key], value) : value;
  }
  return target;
}

const active = () => ({ status: "ACTIVE", createdAt: 1, modifiedAt: 1, tags: {} });

function newCluster(given, region, { endpointOf, ca }) {
  const endpoint = endpointOf(given.name);
  const isIpv6 = given.kubernetesNetworkConfig?.ipFamily === "ipv6";
  const defaults = {
    ...active(),
    endpoint,
    version: "1.31",
    platformVersion: "eks.1",
    deletionProtection: false,
    arn: `arn:aws:eks:${region}:${ACCOUNT}:cluster/${given.name}`,
    certificateAuthority: { data: ca },
    identity: { oidc: { issuer: `https://127.0.0.1/id/${someId().toUpperCase()}` } },
    accessConfig: { authenticationMode: "CONFIG_MAP" },
    kubernetesNetworkConfig: isIpv6
      ? { serviceIpv6Cidr: "fd00::/108" }
      : { ipFamily: "ipv4", serviceIpv4Cidr: "172.20.0.0/16" },
    resourcesVpcConfig: {
      clusterSecurityGroupId: `sg-${someId()}`,
      vpcId: "vpc-1",
      publicAccessCidrs: ["0.0.0.0/0"],
    },
    upgradePolicy: { supportType: "EXTENDED" },
    controlPlaneScalingConfig: { tier: "standard" },
  };
  const cluster = merge(defaults, given);
  // AWS never reports this flag. A test may ask what the provider sent.
  cluster.creatorIsAdmin = cluster.accessConfig.bootstrapClusterCreatorAdminPermissions ?? true;
  delete cluster.accessConfig.bootstrapClusterCreatorAdminPermissions;
  return cluster;
}

function policiesCall(entry, method, body, policyArn) {
  entry.policies ??= new Map();
  if (method === "POST") entry.policies.set(body.policyArn, { ...body, associatedAt: 1, modifiedAt: 1 });
  if (method === "DELETE") entry.policies.delete(policyArn);
  return { associatedAccessPolicies: [...entry.policies.values()] };
}

/** Returns a function from a call to its reply, or to `{ status, error }`. `site` has a cluster's endpoint and CA. */
export function eksStandIn(site, stored = new Map()) {
  function create(key, noun, object) {
    if (!stored.has(key)) stored.set(key, object);
    // The AWS SDK repeats a call whose connection broke, with the same token.
    return stored.get(key).clientRequestToken === object.clientRequestToken
      ? { [noun]: stored.get(key) }
      : IN_USE;
  }

  function tagsCall(arn, body, query) {
    const { tags } = [...stored.values()].find((object) => Object.values(object).includes(arn));
    for (const key of query.getAll("tagKeys")) Reflect.deleteProperty(tags, key);
    return { tags: Object.assign(tags, body.tags) };
  }

  return ({ method, path, query, body, region }) => {
    const [root, clusterName, kind, name, part, policyArn] = path;
    if (root === "tags") return tagsCall(path[1], body, query);
    if (!clusterName) return create(body.name, "cluster", newCluster(body, region, site));
    const member = MEMBERS[kind];
    if (member && !name) {
      const object = merge({ ...active(), clusterName, ...member.defaults(body) }, body);
      object[`${member.noun}Arn`] =
        `arn:aws:eks:${region}:${ACCOUNT}:${member.noun}/${clusterName}/${someId()}`;
      return create([clusterName, kind, object[member.named]].join(), member.noun, object);
    }
    const key = member ? [clusterName, kind, name].join() : clusterName;
    const object = stored.get(key);
    if (!object) return NOT_FOUND;
    if (part === "access-policies") return policiesCall(object, method, body, policyArn);
    // The software of an add-on that is preserved runs on.
    if (method === "DELETE" && query.get("preserve") === "true") stored.set(`${key},preserved`, object);
    if (method === "DELETE") stored.delete(key);
    // An update gives labels and taints as additions and removals. No test reads back a label or removes a taint.
    if (method === "POST")
      merge(object, {
        ...body,
        labels: object.labels,
        taints: body.taints?.addOrUpdateTaints ?? object.taints,
      });
    return { [member?.noun ?? "cluster"]: object, ...DONE };
  };
}
