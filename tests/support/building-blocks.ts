// The pieces of test programs. SDKs load on first use, since test files import this only to name their programs.
/* eslint-disable @typescript-eslint/no-require-imports */
import { mkdirSync, writeFileSync } from "node:fs";
import { basename, resolve } from "node:path";
import { dump } from "js-yaml";

const lazy = (name) => new Proxy({}, { get: (_, key) => require(name)[key] }) as any;
export const pulumi = lazy("@pulumi/pulumi");
export const aws = lazy("@pulumi/aws");
export const aws7 = lazy("aws-7");
export const eks = lazy("@pulumi/eks");
export const k8s = lazy("@pulumi/kubernetes");
export const crashingK8s = lazy("kubernetes-3.21");

export const roleArn = (name) => `arn:aws:iam::111122223333:role/${name}`;
export const admin = (name) => ({ roleArn: roleArn(name), username: name, groups: ["system:masters"] });
export const viewer = (name) => ({ ...admin(name), groups: ["viewers"] });
export const nodeMapping = (arn) => ({
  roleArn: arn,
  username: "system:node:{{EC2PrivateDNSName}}",
  groups: ["system:bootstrappers", "system:nodes"],
});
export const mapRoles = (...mappings) =>
  dump(
    mappings.map(({ roleArn, ...rest }) => ({ rolearn: roleArn, ...rest })),
    { skipInvalid: true },
  );

export const network = {
  vpcId: "vpc-1",
  subnetIds: ["subnet-1", "subnet-2"],
  skipDefaultNodeGroup: true,
  useDefaultVpcCni: true,
};

export const cluster = (args = {}, opts = {}, name = "prod") =>
  new eks.Cluster(name, { ...network, roleMappings: [admin("ops")], ...args }, opts);
export const plainCluster = (args = {}, opts = {}, name = "prod") =>
  new aws.eks.Cluster(
    name,
    { roleArn: roleArn("eks"), vpcConfig: { subnetIds: network.subnetIds }, ...args },
    opts,
  );

export const role = (name, args = {}, opts = {}) =>
  new aws.iam.Role(name, { name, assumeRolePolicy: "{}", ...args }, opts);

/** A value that is unknown in the first preview that has it, because it waits for a new resource. */
export const later = (value, name = "upstream") => new aws.sns.Topic(name).arn.apply(() => value);

export const endpoint = (suffix = "") => process.env.TEST_ENDPOINT + suffix;
export const ca = () => process.env.TEST_CA;

export const kubeconfigObject = (entry = {}, user: object = { token: "test-admin-token" }) => ({
  apiVersion: "v1",
  kind: "Config",
  "current-context": "main",
  contexts: [{ name: "main", context: { cluster: "main", user: "main" } }],
  clusters: [{ name: "main", cluster: { server: endpoint(), "certificate-authority-data": ca(), ...entry } }],
  users: [{ name: "main", user }],
});
export const kubeconfig = (entry?, user?) => JSON.stringify(kubeconfigObject(entry, user));

/** The same, made outside a program. */
export const kubeconfigFor = ({ account }) =>
  kubeconfig({ server: account.endpoint, "certificate-authority-data": account.ca });

/** Built from the outputs of an `aws.eks.Cluster`. */
export const kubeconfigOf = (eksCluster, entry = {}, user?) =>
  pulumi
    .all([eksCluster.endpoint, eksCluster.certificateAuthority])
    .apply(([server, { data }]) =>
      kubeconfig({ server, "certificate-authority-data": data, ...entry }, user),
    );

export const exec = (version, more = {}) => ({
  exec: { apiVersion: `client.authentication.k8s.io/${version}`, command: "aws", ...more },
});

export function file(name, content) {
  writeFileSync(name, content);
  return name;
}

/** A local Helm chart with one template. */
export function chart(name, template) {
  mkdirSync(`${name}/templates`, { recursive: true });
  file(`${name}/Chart.yaml`, dump({ apiVersion: "v2", name: basename(name), version: "1.0.0" }));
  file(`${name}/templates/objects.yaml`, template);
  return resolve(name);
}

export const provider = (args = {}, opts = {}, name = "k8s") =>
  new k8s.Provider(name, { kubeconfig: kubeconfig(), ...args }, opts);

export const awsAuthMetadata = {
  name: "aws-auth",
  namespace: "kube-system",
  annotations: { "pulumi.com/patchForce": "true" },
};

export function awsAuth(args = {}, opts: Record<string, any> = {}, name = "auth") {
  const inputs = { metadata: awsAuthMetadata, data: { mapRoles: mapRoles(admin("ops")) }, ...args };
  return new k8s.core.v1.ConfigMap(name, inputs, {
    ...opts,
    provider: "provider" in opts ? opts.provider : provider(),
  });
}

export const awsAuthPatch = (text, opts, name = "patch") =>
  new k8s.core.v1.ConfigMapPatch(name, { metadata: awsAuthMetadata, data: { mapRoles: text } }, opts);

export const settings = (opts, name = "settings", data = { level: "info" }) =>
  new k8s.core.v1.ConfigMap(name, { metadata: { name: "settings", namespace: "default" }, data }, opts);

export const settingsManifest = () =>
  file(
    "app.yaml",
    dump({ apiVersion: "v1", kind: "ConfigMap", metadata: { name: "settings", namespace: "default" } }),
  );
export const configFile = (on, sdk = k8s) =>
  new sdk.yaml.ConfigFile("app", { file: settingsManifest() }, { provider: on });

/** A transform that changes the options of the resources of one type, and is safe for the rest. */
export const optionsOn = (type, options) => ({
  transforms: [
    (args) =>
      args.type === type
        ? { props: args.props, opts: { ...args.opts, deleteBeforeReplace: undefined, ...options } }
        : undefined,
  ],
});
/** The options with the transform that a finding printed. */
export const printedOptions = (printed) =>
  new Function(`return { ${/`(transforms: .*?)` /.exec(printed)[1]} }`)();
/** The provider's input that a finding printed. Before 4.29 it prints none. */
export const printedUpsert = (printed) =>
  /upsertExistingObjects: true/.test(printed) && { upsertExistingObjects: true };
export const CONFIG_MAP = "kubernetes:core/v1:ConfigMap";
