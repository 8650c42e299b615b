// A cluster with its network, access, nodes, add-ons and workloads, as data. It is cut into cells that an edit does not
// reach beyond, so that many edits can share an update. A `${name.output}` in a value is another resource's output.
import { accessPolicyArn, managedPolicy, NODE_POLICIES, trustOf } from "../support/changes/world";

export interface Part {
  type: string;
  inputs: Record<string, any>;
  /** For each input that matters, the values that an edit may give it. Undefined drops it. */
  edits?: Record<string, unknown[]>;
  /** It is not there until an edit adds it. */
  isSpare?: boolean;
  /** It is only there to be moved to, and no edit touches it. */
  isFixed?: boolean;
  options?: Record<string, unknown>;
}
export type Cell = Record<string, Part>;

const ANYWHERE = "0.0.0.0/0";
const TAGS = { tags: [{ team: "core" }] };
const fixed = (type, inputs): Part => ({ type, inputs, isFixed: true });
const spare = (type, inputs): Part => ({ type, inputs, isSpare: true });

const role = (service, more = {}): Part => ({
  type: "aws:iam.Role",
  inputs: { assumeRolePolicy: trustOf({ Service: service }) },
  edits: {
    assumeRolePolicy: [
      trustOf({ Service: "ssm.amazonaws.com" }),
      trustOf({ Service: [service, "ssm.amazonaws.com"] }),
    ],
    path: ["/eks/"],
    description: ["edited"],
    ...more,
  },
});
const attachment = (policy, ...others): Part => ({
  type: "aws:iam.RolePolicyAttachment",
  inputs: { role: "${role.name}", policyArn: managedPolicy(policy) },
  edits: { policyArn: ["AmazonS3ReadOnlyAccess", ...others].map(managedPolicy) },
});

/** Self-managed nodes of the shared cluster. */
const scalingGroup = (subnet = "${shared-subnet.id}", edits = {}): Part => ({
  type: "aws:autoscaling.Group",
  inputs: {
    minSize: 0,
    maxSize: 3,
    vpcZoneIdentifiers: [subnet],
    launchTemplate: { id: "${template.id}", version: "$Latest" },
    tags: [{ key: "kubernetes.io/cluster/${shared-cluster.name}", value: "owned", propagateAtLaunch: true }],
    waitForCapacityTimeout: "0",
    forceDelete: true,
  },
  edits: { maxSize: [6], ...edits },
});
const template = (inputs, edits = {}): Part => ({
  type: "aws:ec2.LaunchTemplate",
  inputs: { imageId: "ami-12345678", instanceType: "m5.large", ...inputs },
  edits: { instanceType: ["m6i.large"], ...edits },
});

const identity = (): Cell => ({
  role: role("ec2.amazonaws.com"),
  worker: attachment(NODE_POLICIES[0]),
  cni: attachment(NODE_POLICIES[1]),
  images: attachment(NODE_POLICIES[2], "AmazonEC2ContainerRegistryPowerUser"),
  ssm: attachment("AmazonSSMManagedInstanceCore"),
  some: spare("aws:iam.RolePolicyAttachmentsExclusive", {
    roleName: "${role.name}",
    policyArns: NODE_POLICIES.slice(1).map(managedPolicy),
  }),
  every: spare("aws:iam.RolePolicyAttachmentsExclusive", {
    roleName: "${role.name}",
    policyArns: NODE_POLICIES.map(managedPolicy),
  }),
  profile: {
    type: "aws:iam.InstanceProfile",
    inputs: { role: "${role.name}" },
    edits: { role: ["${shared-bare.name}"], ...TAGS },
  },
  entry: {
    type: "aws:eks.AccessEntry",
    inputs: { clusterName: "${shared-cluster.name}", principalArn: "${role.arn}", type: "EC2_LINUX" },
    edits: { type: ["STANDARD"], principalArn: ["arn:aws:iam::111122223333:role/${id}-other"], ...TAGS },
  },
  template: template({ iamInstanceProfile: { name: "${profile.name}" } }),
  group: { ...scalingGroup(), isFixed: true },
});

const network = (index): Cell => ({
  subnet: {
    type: "aws:ec2.Subnet",
    inputs: { vpcId: "${shared-vpc.id}", cidrBlock: `10.0.${index + 10}.0/25` },
    edits: { cidrBlock: [`10.0.${index + 10}.128/25`], ...TAGS },
  },
  table: { type: "aws:ec2.RouteTable", inputs: { vpcId: "${shared-vpc.id}" }, edits: TAGS },
  route: {
    type: "aws:ec2.Route",
    inputs: { routeTableId: "${table.id}", destinationCidrBlock: ANYWHERE, natGatewayId: "${shared-nat.id}" },
    edits: { destinationCidrBlock: ["192.0.2.0/24"], natGatewayId: ["${shared-nat2.id}"] },
  },
  office: {
    type: "aws:ec2.Route",
    inputs: {
      routeTableId: "${table.id}",
      destinationCidrBlock: "198.51.100.0/24",
      natGatewayId: "${shared-nat.id}",
    },
    edits: { destinationCidrBlock: ["203.0.113.0/24"] },
  },
  association: {
    type: "aws:ec2.RouteTableAssociation",
    inputs: { subnetId: "${subnet.id}", routeTableId: "${table.id}" },
    edits: { routeTableId: ["${shared-closed.id}", "${shared-private.id}", "${shared-public.id}"] },
  },
  template: fixed("aws:ec2.LaunchTemplate", template({}).inputs),
  group: scalingGroup("${subnet.id}", {
    vpcZoneIdentifiers: [["${shared-subnet.id}"], ["${subnet.id}", "${shared-isolated.id}"]],
  }),
});

const rule = (securityGroupId, type, protocol, fromPort, toPort, peer, edits): Part => ({
  type: "aws:ec2.SecurityGroupRule",
  inputs: { securityGroupId, type, protocol, fromPort, toPort, ...peer },
  edits: { description: ["edited"], ...edits },
});
const NODES = "${nodes.id}";
const PLANE = "${shared-plane.id}";

const firewall = (): Cell => ({
  nodes: {
    type: "aws:ec2.SecurityGroup",
    inputs: { vpcId: "${shared-vpc.id}" },
    edits: { description: ["edited"], ...TAGS },
  },
  api: rule(
    PLANE,
    "ingress",
    "tcp",
    443,
    443,
    { sourceSecurityGroupId: NODES },
    { protocol: ["udp"], fromPort: [80] },
  ),
  kubelet: rule(
    NODES,
    "ingress",
    "tcp",
    1025,
    65535,
    { sourceSecurityGroupId: PLANE },
    { toPort: [9999], fromPort: [10251] },
  ),
  extension: rule(NODES, "ingress", "tcp", 443, 443, { sourceSecurityGroupId: PLANE }, { protocol: ["udp"] }),
  peers: rule(NODES, "ingress", "-1", 0, 0, { self: true }, { protocol: ["tcp"] }),
  out: rule(NODES, "egress", "-1", 0, 0, { cidrBlocks: [ANYWHERE] }, { cidrBlocks: [["10.0.0.0/16"]] }),
  ssh: rule(
    NODES,
    "ingress",
    "tcp",
    22,
    22,
    { cidrBlocks: ["192.0.2.0/24"] },
    { cidrBlocks: [["198.51.100.0/24"]] },
  ),
  template: template(
    { vpcSecurityGroupIds: [NODES] },
    { vpcSecurityGroupIds: [["${shared-empty.id}"], [NODES, "${shared-empty.id}"]] },
  ),
  group: { ...scalingGroup(), isFixed: true },
});

const member = (type, inputs, edits = {}): Part => ({
  type: `aws:eks.${type}`,
  inputs: { clusterName: "${cluster.name}", ...inputs },
  edits,
});
export const clusterInputs = (roleArn) => ({
  roleArn,
  vpcConfig: { subnetIds: ["${shared-subnet.id}"] },
  accessConfig: { authenticationMode: "API", bootstrapClusterCreatorAdminPermissions: false },
});

const access = (): Cell => ({
  role: role("eks.amazonaws.com"),
  policy: attachment("AmazonEKSClusterPolicy"),
  key: {
    type: "aws:kms.Key",
    inputs: { deletionWindowInDays: 7 },
    edits: { isEnabled: [false], description: ["edited"] },
  },
  cluster: {
    type: "aws:eks.Cluster",
    inputs: {
      ...clusterInputs("${role.arn}"),
      encryptionConfig: { resources: ["secrets"], provider: { keyArn: "${key.arn}" } },
    },
    edits: { encryptionConfig: [undefined], enabledClusterLogTypes: [["audit"]], ...TAGS },
  },
  ops: {
    type: "aws:iam.Role",
    inputs: { assumeRolePolicy: trustOf({ AWS: "arn:aws:iam::111122223333:root" }) },
    edits: { description: ["edited"], path: ["/people/"] },
  },
  entry: member("AccessEntry", { principalArn: "${ops.arn}" }, { kubernetesGroups: [["oncall"]], ...TAGS }),
  grant: member(
    "AccessPolicyAssociation",
    {
      principalArn: "${entry.principalArn}",
      policyArn: accessPolicyArn("ClusterAdmin"),
      accessScope: { type: "cluster" },
    },
    { policyArn: [accessPolicyArn("Admin")], accessScope: [{ type: "namespace", namespaces: ["shop"] }] },
  ),
  viewer: member(
    "AccessEntry",
    { principalArn: "arn:aws:iam::111122223333:role/${id}-dev", kubernetesGroups: ["viewers"] },
    { kubernetesGroups: [["editors"]] },
  ),
});

const size = (desiredSize, maxSize = 6) => ({ minSize: 0, desiredSize, maxSize });
const TAINTS = [{ key: "gpu", effect: "NO_SCHEDULE" }];
const managed = {
  nodeRoleArn: "${shared-nodes.arn}",
  subnetIds: ["${shared-subnet.id}"],
  scalingConfig: size(4),
};
const addon = (addonName) =>
  member("Addon", { addonName }, { addonVersion: ["v1.1.0-eksbuild.1"], preserve: [true] });

const compute = (): Cell => ({
  cluster: fixed("aws:eks.Cluster", clusterInputs("${shared-eks.arn}")),
  general: member("NodeGroup", managed, {
    scalingConfig: [size(0), size(5), size(3)],
    taints: [TAINTS],
    instanceTypes: [["m5.large"]],
    labels: [{ team: "core" }],
    nodeRoleArn: ["${shared-bare.arn}"],
  }),
  gpu: member(
    "NodeGroup",
    { ...managed, taints: TAINTS },
    { scalingConfig: [size(5)], labels: [{ team: "ml" }] },
  ),
  cni: addon("vpc-cni"),
  dns: addon("coredns"),
  proxy: addon("kube-proxy"),
  metrics: addon("metrics-server"),
});

const object = (type, inputs, edits = {}, annotations = {}): Part => ({
  type: `kubernetes:${type}`,
  inputs: {
    metadata: { name: "${id}-${part}", annotations: { "pulumi.com/skipAwait": "true", ...annotations } },
    ...inputs,
  },
  edits: { "metadata.labels": [{ team: "shop" }], ...edits },
});
const RENAMED = { "metadata.name": ["${id}-${part}-2"] };
const deployment = (spec, edits): Part =>
  object(
    "apps.v1.Deployment",
    {
      spec: {
        replicas: 2,
        selector: { matchLabels: { app: "${id}" } },
        template: {
          metadata: { labels: { app: "${id}", tier: "front" } },
          spec: { containers: [{ name: "web", image: "web:1" }], ...spec },
        },
      },
    },
    { "spec.template.spec.containers.0.image": ["web:2"], ...edits },
  );

const traffic = (): Cell => ({
  web: deployment(
    {},
    {
      "spec.replicas": [0, 5],
      "spec.template.metadata.labels": [{ app: "${id}" }, { app: "${id}", tier: "front", version: "2" }],
      "spec.selector.matchLabels": [{ app: "${id}", tier: "front" }],
    },
  ),
  service: object(
    "core.v1.Service",
    { spec: { selector: { app: "${id}", tier: "front" }, ports: [{ name: "http", port: 80 }] } },
    {
      ...RENAMED,
      "spec.selector": [{ app: "${id}", tier: "back" }, { app: "${id}" }],
      "spec.ports": [
        [{ name: "http", port: 8080 }],
        [
          { name: "http", port: 80 },
          { name: "tls", port: 443 },
        ],
      ],
    },
  ),
  ingress: object(
    "networking.v1.Ingress",
    { spec: { defaultBackend: { service: { name: "${id}-service", port: { number: 80 } } } } },
    { "spec.defaultBackend.service.port": [{ number: 8080 }, { name: "http" }] },
  ),
});

const storage = (): Cell => ({
  settings: object(
    "core.v1.ConfigMap",
    { data: { level: "info" } },
    { ...RENAMED, data: [{ level: "debug" }] },
  ),
  flags: object("core.v1.ConfigMap", { data: { beta: "no" } }, RENAMED),
  login: object("core.v1.Secret", { type: "Opaque" }, RENAMED),
  data: object(
    "core.v1.PersistentVolumeClaim",
    {
      spec: {
        accessModes: ["ReadWriteOnce"],
        resources: { requests: { storage: "1Gi" } },
        volumeName: "${id}-disk",
      },
    },
    { ...RENAMED, "spec.storageClassName": ["gp3"] },
  ),
  web: deployment(
    {
      containers: [
        {
          name: "web",
          image: "web:1",
          envFrom: [
            { secretRef: { name: "${id}-login" } },
            { configMapRef: { name: "${id}-flags", optional: true } },
          ],
        },
      ],
      volumes: [
        { name: "settings", configMap: { name: "${settings.metadata.name}" } },
        { name: "data", persistentVolumeClaim: { claimName: "${id}-data" } },
      ],
    },
    { "spec.replicas": [3], "spec.template.spec.volumes.0.configMap.name": ["${id}-typo"] },
  ),
});

const issuer = (index) =>
  `oidc.eks.us-west-2.amazonaws.com/id/${index.toString(16).toUpperCase().padStart(32, "A")}`;
const irsaTrust = (index, subject, operator = "StringEquals") =>
  JSON.stringify({
    Version: "2012-10-17",
    Statement: [
      {
        Effect: "Allow",
        Action: "sts:AssumeRoleWithWebIdentity",
        Principal: { Federated: "${oidc.arn}" },
        Condition: { [operator]: { [`${issuer(index)}:sub`]: `system:serviceaccount:default:${subject}` } },
      },
    ],
  });
const ROLE_ARN = "eks.amazonaws.com/role-arn";

const irsa = (index): Cell => ({
  oidc: {
    type: "aws:iam.OpenIdConnectProvider",
    inputs: {
      url: `https://${issuer(index)}`,
      clientIdLists: ["sts.amazonaws.com"],
      thumbprintLists: ["a".repeat(40)],
    },
    edits: {
      clientIdLists: [["vault"], ["sts.amazonaws.com", "vault"]],
      thumbprintLists: [["b".repeat(40)]],
    },
  },
  role: {
    type: "aws:iam.Role",
    inputs: { assumeRolePolicy: irsaTrust(index, "${id}-account") },
    edits: {
      assumeRolePolicy: [irsaTrust(index, "other"), irsaTrust(index, "${id}-*", "StringLike")],
      path: ["/apps/"],
      description: ["edited"],
    },
  },
  account: object(
    "core.v1.ServiceAccount",
    {},
    { ...RENAMED, "metadata.annotations": [{}] },
    { [ROLE_ARN]: "${role.arn}" },
  ),
  web: deployment(
    { serviceAccountName: "${id}-account" },
    { "spec.template.spec.serviceAccountName": [undefined] },
  ),
});

export const CELLS: Record<string, (index: number) => Cell> = {
  identity,
  network,
  firewall,
  access,
  compute,
  traffic,
  storage,
  irsa,
};

const inVpc = (type, inputs = {}) => fixed(`aws:ec2.${type}`, { vpcId: "${shared-vpc.id}", ...inputs });
const routed = (name, subnet, target): Cell => ({
  [name]: inVpc("RouteTable"),
  [`${name}-route`]: fixed("aws:ec2.Route", {
    routeTableId: `\${${name}.id}`,
    destinationCidrBlock: ANYWHERE,
    ...target,
  }),
  [`${name}-association`]: fixed("aws:ec2.RouteTableAssociation", {
    routeTableId: `\${${name}.id}`,
    subnetId: `\${${subnet}.id}`,
  }),
});
const nat = fixed("aws:ec2.NatGateway", { subnetId: "${edge.id}", connectivityType: "private" });

/** What the cells stand on. */
export const SHARED: Cell = {
  vpc: fixed("aws:ec2.Vpc", { cidrBlock: "10.0.0.0/16" }),
  ...Object.fromEntries(
    ["edge", "subnet", "isolated"].map((name, at) => [
      name,
      inVpc("Subnet", { cidrBlock: `10.0.${at}.0/24` }),
    ]),
  ),
  internet: inVpc("InternetGateway"),
  nat,
  nat2: nat,
  closed: inVpc("RouteTable"),
  ...routed("public", "edge", { gatewayId: "${internet.id}" }),
  ...routed("private", "subnet", { natGatewayId: "${nat.id}" }),
  plane: inVpc("SecurityGroup"),
  empty: inVpc("SecurityGroup"),
  eks: role("eks.amazonaws.com"),
  nodes: role("ec2.amazonaws.com"),
  bare: role("ec2.amazonaws.com"),
  ...Object.fromEntries(
    [["eks", "AmazonEKSClusterPolicy"], ...NODE_POLICIES.map((policy) => ["nodes", policy])].map(
      ([name, policy]) => [
        policy,
        fixed("aws:iam.RolePolicyAttachment", { role: `\${${name}.name}`, policyArn: managedPolicy(policy) }),
      ],
    ),
  ),
  cluster: fixed("aws:eks.Cluster", {
    ...clusterInputs("${eks.arn}"),
    vpcConfig: { subnetIds: ["${subnet.id}"], securityGroupIds: ["${plane.id}"] },
  }),
  general: member("NodeGroup", { ...managed, nodeRoleArn: "${nodes.arn}", subnetIds: ["${subnet.id}"] }),
};
