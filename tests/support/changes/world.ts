// The pieces of one change's program. Many changes share a stack, so every name starts with the change's id.
import { join } from "node:path";
import {
  aws7,
  ca,
  chart,
  endpoint,
  k8s,
  kubeconfig,
  kubeconfigOf,
  mapRoles,
  roleArn,
} from "../building-blocks";

export const managedPolicy = (name) => `arn:aws:iam::aws:policy/${name}`;
export const accessPolicyArn = (name) => `arn:aws:eks::aws:cluster-access-policy/AmazonEKS${name}Policy`;
export const trustOf = (Principal, Action = "sts:AssumeRole") =>
  JSON.stringify({ Version: "2012-10-17", Statement: [{ Effect: "Allow", Action, Principal }] });
export const NODE_POLICIES = [
  "AmazonEKSWorkerNodePolicy",
  "AmazonEKS_CNI_Policy",
  "AmazonEC2ContainerRegistryReadOnly",
];
export const APP_CHART = join(__dirname, "..", "charts", "app");
export const SUBNETS = ["subnet-1", "subnet-2"];
export const mode = (authenticationMode, bootstrapClusterCreatorAdminPermissions = false) => ({
  accessConfig: { authenticationMode, bootstrapClusterCreatorAdminPermissions },
});
export const autoMode = (enabled, nodePools = ["general-purpose"]) => ({
  bootstrapSelfManagedAddons: false,
  computeConfig: { enabled, nodePools, nodeRoleArn: roleArn("auto") },
  storageConfig: { blockStorage: { enabled } },
  kubernetesNetworkConfig: { elasticLoadBalancing: { enabled } },
});

const NO_WAIT = { "pulumi.com/skipAwait": "true", "pulumi.com/patchForce": "true" };
const typeIn = (sdk, path) => path.split(".").reduce((module, name) => module[name], sdk);

/** For the API server itself, with no cluster of the stack in front of it. */
export const directKubeconfig = () =>
  kubeconfig({ server: process.env.TEST_API_SERVER, "certificate-authority-data": ca() });

/** What all the changes of a stack share, each made when it is first used. */
export function sharedPieces() {
  let [provider, vpc] = [] as any[];

  return {
    provider: () => (provider ??= new k8s.Provider("shared", { kubeconfig: directKubeconfig() })),
    vpc: () => (vpc ??= new aws7.ec2.Vpc("shared", { cidrBlock: "10.0.0.0/16" })),
  };
}

export class World {
  private eks;
  private ownProvider;

  /** Stage 0 is deployed, 1 is the change, and the later ones are the steps of its fix. */
  constructor(
    readonly id,
    private readonly index,
    private readonly stage,
    private readonly shared,
    readonly printed = "",
  ) {}

  /** The value for this stage. The last one given holds from then on. */
  at = (...values) => values[Math.min(this.stage, values.length - 1)];
  /** True for what the change removes, and a fix that only undoes it. */
  get before() {
    return this.stage === 0;
  }
  name = (name) => `${this.id}-${name}`;
  arn = (name) => roleArn(this.name(name));
  /** The aliases that the finding printed. */
  printedAliases = () => (this.stage < 2 ? [] : JSON.parse(/aliases: (\[".*?"\])/.exec(this.printed)[1]));

  aws = (type, name, args, opts = {}) => new (typeIn(aws7, type))(this.name(name), args, opts);

  cluster(args: Record<string, any> = {}, opts = {}) {
    const vpcConfig = { subnetIds: SUBNETS, ...args.vpcConfig };
    return (this.eks = this.aws(
      "eks.Cluster",
      "eks",
      { roleArn: roleArn("eks"), ...mode("API", true), ...args, vpcConfig },
      opts,
    ));
  }

  /** With no cluster in the program, a member belongs to one of another stack. */
  member = (type, name, args, opts?) =>
    this.aws(`eks.${type}`, name, { clusterName: this.eks?.name ?? this.name("elsewhere"), ...args }, opts);

  nodeGroup = (args = {}, name = "workers", opts?) =>
    this.member(
      "NodeGroup",
      name,
      {
        nodeRoleArn: this.arn("nodes"),
        subnetIds: SUBNETS,
        scalingConfig: { desiredSize: 2, minSize: 0, maxSize: 3 },
        ...args,
      },
      opts,
    );
  fargate = (args = {}) =>
    this.member("FargateProfile", "pods", {
      podExecutionRoleArn: this.arn("pods"),
      subnetIds: SUBNETS,
      selectors: [{ namespace: "web" }],
      ...args,
    });
  addon = (addonName, args = {}, name = addonName, opts?) =>
    this.member("Addon", name, { addonName, ...args }, opts);
  entry = (name, args = {}, opts?) =>
    this.member("AccessEntry", `${name}-entry`, { principalArn: this.arn(name), ...args }, opts);
  grant = (entry, name, policy = "ClusterAdmin", accessScope: object = { type: "cluster" }, opts?) =>
    this.member(
      "AccessPolicyAssociation",
      name,
      { principalArn: entry.principalArn, policyArn: accessPolicyArn(policy), accessScope },
      opts,
    );
  admin = (name) => this.grant(this.entry(name), `${name}-admin`);

  role = (name, args = {}, opts?) =>
    this.aws(
      "iam.Role",
      name,
      { name: this.name(name), assumeRolePolicy: trustOf({ Service: "ec2.amazonaws.com" }), ...args },
      opts,
    );
  attach = (role, policy, name = policy, opts?) =>
    this.aws("iam.RolePolicyAttachment", name, { role: role.name, policyArn: managedPolicy(policy) }, opts);

  /** Nodes that EKS does not manage. With no Auto Scaling group, it is the role's policy or entry that marks them. */
  launched(
    role,
    profile = this.aws("iam.InstanceProfile", "profile", { name: this.name("profile"), role: role.name })
      .name,
  ) {
    return this.aws("ec2.LaunchTemplate", "template", { iamInstanceProfile: { name: profile } });
  }

  get vpcId() {
    return this.shared.vpc().id;
  }
  subnet = (name, half = 0, opts?) =>
    this.aws(
      "ec2.Subnet",
      name,
      { vpcId: this.vpcId, cidrBlock: `10.0.${this.index}.${half * 64}/26` },
      opts,
    );
  securityGroup = (name, args = {}) => this.aws("ec2.SecurityGroup", name, { vpcId: this.vpcId, ...args });

  /** Objects go on this change's own cluster if it has one. */
  provider(user?) {
    if (!this.eks) return this.shared.provider();
    return (this.ownProvider ??= new k8s.Provider(this.name("k8s"), {
      kubeconfig: kubeconfigOf(this.eks, {}, user),
      enableConfigMapMutable: true,
    }));
  }

  /** A provider for a cluster of another stack. After stage 0, `isUnknown` makes its kubeconfig wait for a new resource. */
  providerElsewhere(name, isUnknown = false) {
    const text = kubeconfig({ server: endpoint(`-${this.name(name)}`) });
    const given = isUnknown && !this.before ? this.role("upstream").arn.apply(() => text) : text;
    return new k8s.Provider(this.name(name), { kubeconfig: given });
  }

  object(type, name, { metadata = {}, ...args }: Record<string, any> = {}, opts = {}) {
    const annotations = { ...NO_WAIT, ...metadata.annotations };
    const inputs = { ...args, metadata: { name: this.name(name), ...metadata, annotations } };
    return new (typeIn(k8s, type))(this.name(name), inputs, { provider: this.provider(), ...opts });
  }

  awsAuth = (...mappings) =>
    this.object("core.v1.ConfigMap", "auth", {
      metadata: { name: "aws-auth", namespace: "kube-system" },
      data: { mapRoles: mapRoles(...mappings) },
    });

  claim = (metadata = {}, spec = {}, opts?) =>
    this.object(
      "core.v1.PersistentVolumeClaim",
      "data",
      {
        metadata,
        spec: {
          accessModes: ["ReadWriteOnce"],
          resources: { requests: { storage: "1Gi" } },
          volumeName: this.name("disk"),
          ...spec,
        },
      },
      opts,
    );

  workload(kind, spec = {}, metadata = {}, image = "web:1") {
    const labels = { app: this.id, tier: "front" };
    const template = { metadata: { labels }, spec: { containers: [{ name: "web", image }] } };
    return this.object(`apps.v1.${kind}`, "web", {
      metadata,
      spec: { selector: { matchLabels: { app: this.id } }, template, ...spec },
    });
  }

  /** A Deployment whose pods are labelled with its name. */
  pods(name, { replicas = 2, labels = {}, spec = {}, annotations = undefined } = {}) {
    const matchLabels = { app: this.name(name) };
    const template = {
      metadata: { labels: { ...matchLabels, ...labels }, annotations },
      spec: { containers: [{ name, image: "web:1" }], ...spec },
    };
    return this.object("apps.v1.Deployment", name, {
      spec: { replicas, selector: { matchLabels }, template },
    });
  }

  /** A release of `tests/support/charts/app`. */
  app = (values) =>
    new k8s.helm.v3.Release(
      this.name("app"),
      {
        name: this.name("app"),
        chart: APP_CHART,
        values: { group: `${this.id}.example.com`, ...values },
        skipAwait: true,
      },
      { provider: this.provider() },
    );

  /** A chart is known by its folder's name. */
  release = (template, chartName = "chart", name = "release", opts = {}, helmName = name) =>
    new k8s.helm.v3.Release(
      this.name(name),
      { name: this.name(helmName), chart: chart(`${this.id}/${chartName}`, template), skipAwait: true },
      { provider: this.provider(), ...opts },
    );
}
