// A realistic stack, and what a team does to it in a year.
import { aws, eks, k8s, roleArn } from "./building-blocks";
import { accessPolicyArn, managedPolicy, NODE_POLICIES, trustOf } from "./changes/world";

const START = {
  version: "1.30",
  nodeVersion: "1.30",
  release: "1.30.4-20240924",
  addons: "v1.0.0-eksbuild.1",
  size: 2,
  team: "platform",
  admins: ["ops"],
  groups: ["blue"],
  storage: "1Gi",
  image: "web:1",
};

/** Each update, with the steps that the engine must take for it. */
export const MONTHS = [
  {
    edits: {
      version: "1.31",
      addons: "v1.1.0-eksbuild.1",
      team: "core",
      admins: ["ops", "sre"],
      storage: "2Gi",
    },
    changes: [
      "create prod-sre",
      "create prod-sre-admin",
      "update coredns",
      "update data",
      "update kube-proxy",
      "update prod-eksCluster",
      "update secrets",
      "update vpc-cni",
    ],
  },
  {
    edits: { nodeVersion: "1.31", release: "1.31.0-20241024", admins: ["sre"], image: "web:2" },
    changes: ["delete prod-ops", "delete prod-ops-admin", "update blue", "update web"],
  },
  {
    edits: { release: "1.31.4-20250101", size: 4, groups: ["blue", "green"] },
    changes: ["create green", "update blue"],
  },
  { edits: { groups: ["green"] }, changes: ["delete blue"] },
];

function workloads(provider, { storage, image }) {
  const metadata = (name) => ({ name, annotations: { "pulumi.com/skipAwait": "true" } });
  const accessModes = ["ReadWriteOnce"];
  const gp3 = new k8s.storage.v1.StorageClass(
    "gp3",
    { metadata: { name: "gp3" }, provisioner: "ebs.csi.aws.com", allowVolumeExpansion: true },
    { provider },
  );
  const storageClassName = gp3.metadata.name;
  const csi = { driver: "ebs.csi.aws.com", volumeHandle: "vol-1" };
  const disk = new k8s.core.v1.PersistentVolume(
    "disk",
    {
      metadata: metadata("disk"),
      spec: { accessModes, storageClassName, csi, capacity: { storage: "5Gi" } },
    },
    { provider },
  );
  // Only a bound claim can grow, so this one is waited for.
  const spec = {
    accessModes,
    storageClassName,
    volumeName: disk.metadata.name,
    resources: { requests: { storage } },
  };
  new k8s.core.v1.PersistentVolumeClaim("data", { metadata: { name: "data" }, spec }, { provider });
  const selector = { matchLabels: { app: "web" } };
  const template = {
    metadata: { labels: selector.matchLabels },
    spec: { containers: [{ name: "web", image }] },
  };
  new k8s.apps.v1.Deployment(
    "web",
    { metadata: metadata("web"), spec: { replicas: 3, selector, template } },
    { provider },
  );
  new k8s.policy.v1.PodDisruptionBudget(
    "budget",
    { metadata: metadata("web"), spec: { selector, maxUnavailable: 1 } },
    { provider },
  );
  new k8s.core.v1.Service(
    "front",
    { metadata: metadata("web"), spec: { type: "LoadBalancer", ports: [{ port: 80 }] } },
    { provider },
  );
}

export function program(month) {
  const now = Object.assign({}, START, ...MONTHS.slice(0, month + 1).map(({ edits }) => edits));
  const vpc = new aws.ec2.Vpc("main", { cidrBlock: "10.0.0.0/16" });
  const subnetIds = [1, 2].map(
    (zone) => new aws.ec2.Subnet(`zone-${zone}`, { vpcId: vpc.id, cidrBlock: `10.0.${zone}.0/24` }).id,
  );
  const key = new aws.kms.Key("secrets", { description: now.team });
  const nodeRole = new aws.iam.Role("nodes", { assumeRolePolicy: trustOf({ Service: "ec2.amazonaws.com" }) });
  for (const policy of NODE_POLICIES)
    new aws.iam.RolePolicyAttachment(policy, { role: nodeRole.name, policyArn: managedPolicy(policy) });
  const admin = { policyArn: accessPolicyArn("ClusterAdmin"), accessScope: { type: "cluster" } };
  const cluster = new eks.Cluster("prod", {
    vpcId: vpc.id,
    subnetIds,
    version: now.version,
    encryptionConfigKeyArn: key.arn,
    clusterTags: { team: now.team },
    authenticationMode: "API",
    skipDefaultNodeGroup: true,
    useDefaultVpcCni: true,
    accessEntries: Object.fromEntries(
      now.admins.map((name) => [name, { principalArn: roleArn(name), accessPolicies: { admin } }]),
    ),
  });
  const clusterName = cluster.eksCluster.name;
  for (const addonName of ["vpc-cni", "coredns", "kube-proxy"])
    new aws.eks.Addon(addonName, { clusterName, addonName, addonVersion: now.addons });
  for (const name of now.groups) {
    const scalingConfig = { desiredSize: now.size, minSize: 1, maxSize: 6 };
    new aws.eks.NodeGroup(name, {
      clusterName,
      subnetIds,
      scalingConfig,
      nodeRoleArn: nodeRole.arn,
      version: now.nodeVersion,
      releaseVersion: now.release,
    });
  }
  workloads(cluster.provider, now);
}
