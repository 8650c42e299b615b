// Programs for the tests that drive the CLI themselves. `program("guarded", ...)` names one, with JSON arguments.
import {
  admin,
  aws,
  aws7,
  awsAuth,
  cluster,
  configFile,
  eks,
  k8s,
  kubeconfig,
  kubeconfigOf,
  later,
  mapRoles,
  nodeMapping,
  plainCluster,
  provider,
  pulumi,
  role,
  roleArn,
} from "./building-blocks";
import { accessPolicyArn, APP_CHART } from "./changes/world";
import { accessEntry, selfManagedNodes } from "./node-blocks";
import { codeOf } from "./pages";

export const program = (name, ...args) => ({ file: __filename, path: ["programs", name], args });

export const programs = {
  empty: () => undefined,
  app: (values) => new k8s.helm.v3.Release("shop", { chart: APP_CHART, values }, { provider: provider() }),
  /** On the API server itself, each after the one before. A value `{ later }` is unknown in a preview. */
  releases(byName) {
    const server = `https://127.0.0.1:${process.env.TEST_API_PORT}`;
    const opts = { provider: provider({ kubeconfig: kubeconfig({ server }) }), dependsOn: undefined };
    for (const [name, { values = {}, ...args }] of Object.entries<any>(byName)) {
      for (const [key, value] of Object.entries<any>(values))
        if (value?.later !== undefined) values[key] = later(value.later);
      opts.dependsOn = new k8s.helm.v3.Release(name, { name, values, skipAwait: true, ...args }, { ...opts });
    }
  },
  roles: (...names) => names.map((name) => role(name)),
  subnet: () => new aws.ec2.Subnet("private", { vpcId: "vpc-1", cidrBlock: "10.0.0.0/24" }),
  noCluster: () => role("ci"),
  withAdmins: (names, args = {}) => cluster({ roleMappings: names.map(admin), ...args }),
  withManifest: (args = {}) => configFile(cluster(args).provider),
  handWritten: (names) => awsAuth({ data: { mapRoles: mapRoles(...names.map(admin)) } }),
  withoutCa: () =>
    provider(
      { kubeconfig: kubeconfigOf(cluster().eksCluster, { "certificate-authority-data": undefined }) },
      {},
      "by-hand",
    ),
  secondCluster: () => [cluster(), configFile(cluster({}, {}, "staging").provider)],

  /** A cluster in API mode, whose only admins are these. */
  withEntries(admins) {
    const made = plainCluster({
      accessConfig: { authenticationMode: "API", bootstrapClusterCreatorAdminPermissions: false },
    });
    const grant = { policyArn: accessPolicyArn("ClusterAdmin"), accessScope: { type: "cluster" } };
    for (const name of admins) {
      const { clusterName, principalArn } = accessEntry(made, name);
      new aws.eks.AccessPolicyAssociation(`${name}-admin`, { clusterName, principalArn, ...grant });
    }
  },

  /** From a private repository, with values in a file and a secret among the others. */
  release(repo, version, file) {
    const repositoryOpts = { repo, username: "team", password: pulumi.secret("planted-password") };
    const valueYamlFiles = [new pulumi.asset.StringAsset(file)];
    const values = { password: pulumi.secret("planted-value") };
    new k8s.helm.v3.Release(
      "shop",
      { name: "shop", chart: "app", version, repositoryOpts, valueYamlFiles, values, skipAwait: true },
      {
        provider: provider({
          kubeconfig: kubeconfig({ server: `https://127.0.0.1:${process.env.TEST_API_PORT}` }),
        }),
      },
    );
  },

  /** Of a type that the pack does not declare. */
  parameter: (args) =>
    new aws7.ssm.Parameter("key", {
      name: "/shop/key",
      type: "SecureString",
      value: pulumi.secret("planted"),
      ...args,
    }),

  /** A program that is a file. A host runs many, and the file may have changed since. */
  file(path) {
    Reflect.deleteProperty(require.cache, path);
    // eslint-disable-next-line @typescript-eslint/no-require-imports -- the file is chosen at run time
    return { stackOutputs: { ...require(path) } };
  },

  /** aws-auth maps a role that is deleted before it is replaced, which takes aws-auth with it. */
  mappedRole(name) {
    const { arn } = role("ci", { name }, { deleteBeforeReplace: true });
    return awsAuth({
      data: { mapRoles: arn.apply((value) => mapRoles({ ...admin("ci"), roleArn: value })) },
    });
  },

  /** Nodes run with the role `nodes`, and aws-auth maps the role of this name. */
  nodeRole(name) {
    const roles = ["nodes", name]
      .filter((each, index, all) => all.indexOf(each) === index)
      .map((each) => role(each));
    const on = provider({ kubeconfig: kubeconfigOf(plainCluster()), enableConfigMapMutable: true });
    selfManagedNodes();
    awsAuth(
      { data: { mapRoles: roles.at(-1).arn.apply((arn) => mapRoles(nodeMapping(arn))) } },
      { provider: on },
    );
  },

  unmappedNodes() {
    const on = provider({ kubeconfig: kubeconfigOf(plainCluster()), enableConfigMapMutable: true });
    selfManagedNodes();
    awsAuth({ data: { mapRoles: role("nodes").arn.apply(() => "[]") } }, { provider: on });
  },

  /** Every value that must never be printed holds the word "planted". */
  secrets({ roles, token = "planted-token", text = undefined }) {
    const on = provider({ kubeconfig: pulumi.secret(text ?? kubeconfig({}, { token })) });
    awsAuth(
      { data: { mapRoles: pulumi.secret(mapRoles(...roles.map((name) => admin(`planted-${name}`)))) } },
      { provider: on },
    );
  },

  secretKubeconfig: (names) =>
    cluster({
      roleMappings: names.map(admin),
      providerCredentialOpts: { profileName: pulumi.secret("planted-profile") },
    }),

  /** The code of the guide to access entries up to a step, on the real `eks.Cluster` of either kind. */
  migration(step, kind, forgotten) {
    const nodeRole = kind === "own" && role("nodes");
    const blocks = codeOf("guides", "access-entries.md");
    const steps = [1, 2, 4, 5]
      .filter((each) => each <= step)
      .map((each) => `...{${(blocks[`step-${each}`] ?? blocks[`step-${each}-${kind}`]).code}}`);
    const names = { opsRole: { arn: roleArn("ops") }, devRole: { arn: roleArn("dev") }, nodeRole };
    const args = new Function(...Object.keys(names), `${blocks.admin.code} return {${steps.join()}}`)(
      ...Object.values(names),
    );
    if (forgotten) Reflect.deleteProperty(args.accessEntries ?? {}, forgotten);
    const made = cluster({
      roleMappings: [admin("ops"), { ...admin("dev"), groups: ["viewers"] }],
      ...(nodeRole
        ? { instanceRoles: [nodeRole] }
        : { skipDefaultNodeGroup: false, nodeAmiId: "ami-1", nodeSubnetIds: ["subnet-1"] }),
      ...args,
    });
    if (!nodeRole) return made;
    const instanceProfile = new aws.iam.InstanceProfile("nodes", { role: nodeRole.name });
    return new eks.NodeGroupV2("nodes", {
      cluster: made,
      instanceProfile,
      amiId: "ami-1",
      nodeSubnetIds: ["subnet-1"],
    });
  },
};
