// Programs for the tests that drive the CLI themselves. `program("guarded", ...)` names one, with JSON arguments.
import {
  admin,
  aws,
  awsAuth,
  cluster,
  configFile,
  eks,
  kubeconfig,
  kubeconfigOf,
  mapRoles,
  nodeMapping,
  plainCluster,
  provider,
  pulumi,
  role,
  roleArn,
} from "./building-blocks";
import { ADMIN_POLICY, selfManagedNodes } from "./node-blocks";

export const program = (name, ...args) => ({ file: __filename, path: ["programs", name], args });

export const programs = {
  empty: () => undefined,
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

  /** The guide to access entries, on the real `eks.Cluster` with self-managed nodes. */
  migration(step, forgotten) {
    const nodeRole = role("nodes");
    const entries = {
      ops: { principalArn: roleArn("ops"), accessPolicies: { admin: ADMIN_POLICY } },
      dev: { principalArn: roleArn("dev"), kubernetesGroups: ["viewers"] },
      nodes: { principalArn: nodeRole.arn, type: "EC2_LINUX" },
    };
    const made = cluster({
      enableConfigMapMutable: step >= 1 || undefined,
      authenticationMode: step >= 5 ? "API" : step >= 1 ? "API_AND_CONFIG_MAP" : undefined,
      accessEntries:
        step >= 2
          ? Object.fromEntries(Object.entries(entries).filter(([name]) => name !== forgotten))
          : undefined,
      roleMappings: step >= 4 ? undefined : [admin("ops"), { ...admin("dev"), groups: ["viewers"] }],
      instanceRoles: step >= 4 ? [] : [nodeRole],
    });
    const instanceProfile = new aws.iam.InstanceProfile("nodes", { role: nodeRole.name });
    return new eks.NodeGroupV2("nodes", {
      cluster: made,
      instanceProfile,
      amiId: "ami-1",
      nodeSubnetIds: ["subnet-1"],
    });
  },
};
