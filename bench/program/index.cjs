// The lightest program that declares a realistic stack: it loads no provider SDK, so that the pack's share is the most
// that a user would see. Two clusters with aws-auth, a Secret, then roles, security groups, Deployments and ConfigMaps in turn.
const pulumi = require("@pulumi/pulumi");
const { RegisterResourceRequest } = require("@pulumi/pulumi/proto/resource_pb");
const { Struct } = require("google-protobuf/google/protobuf/struct_pb");

const IN_TWO_CLUSTERS = 8;
const range = (length, make) => Array.from({ length }, (_, index) => make(index));
const declare = (type, name, inputs, options) => new pulumi.CustomResource(type, name, inputs, options);

const providers = ["prod", "staging"].map((name) => {
  const cluster = declare("aws:eks/cluster:Cluster", name, {
    name,
    roleArn: "arn:aws:iam::111122223333:role/eks",
    vpcConfig: { subnetIds: ["subnet-1"] },
    endpoint: undefined,
    certificateAuthority: undefined,
  });
  const entry = { server: cluster.endpoint, "certificate-authority-data": cluster.certificateAuthority.data };
  const exec = { apiVersion: "client.authentication.k8s.io/v1beta1", command: "aws" };
  const kubeconfig = pulumi.jsonStringify({
    apiVersion: "v1",
    kind: "Config",
    "current-context": name,
    contexts: [{ name, context: { cluster: name, user: name } }],
    clusters: [{ name, cluster: entry }],
    users: [{ name, user: { exec } }],
  });
  const provider = new pulumi.ProviderResource("kubernetes", name, { kubeconfig });
  const mappings = range(5, (index) => ({
    rolearn: `arn:aws:iam::111122223333:role/team-${index}`,
    username: `team-${index}`,
    groups: ["system:masters"],
  }));
  const awsAuth = {
    metadata: { name: "aws-auth", namespace: "kube-system" },
    data: { mapRoles: JSON.stringify(mappings) },
  };
  declare("kubernetes:core/v1:ConfigMap", `${name}-auth`, awsAuth, { provider });
  return provider;
});

let root;

/** The Node SDK spends longer on a resource than the engine does, so the bulk go straight to the engine. */
function register(type, name, inputs, provider = "") {
  const request = new RegisterResourceRequest().setType(type).setName(name).setCustom(true).setParent(root);
  request.setProvider(provider).setObject(Struct.fromJavaScript(inputs));
  return new Promise((resolve, reject) =>
    pulumi.runtime.getMonitor().registerResource(request, (error) => (error ? reject(error) : resolve())),
  );
}

const labelsOf = (name) =>
  Object.fromEntries(
    ["app", "team", "tier", "version", "owner", "cost-centre"].map((key) => [key, `${name}-${key}`]),
  );
const ISSUER = "oidc.eks.us-west-2.amazonaws.com/id/0123456789ABCDEF0123456789ABCDEF";

const { BENCH_SHARED_ROLE, BENCH_EDIT } = process.env;

/** Each names the one role of the nodes. */
const USERS_OF_ROLE = [
  (name) => register("aws:iam/instanceProfile:InstanceProfile", name, { name, role: "nodes" }),
  (name) =>
    register("aws:iam/rolePolicyAttachment:RolePolicyAttachment", name, {
      role: "nodes",
      policyArn: `arn:aws:iam::aws:policy/${name.replace("-", "")}`,
    }),
];

const MAKERS = [
  (name) => {
    const statement = {
      Effect: "Allow",
      Action: "sts:AssumeRoleWithWebIdentity",
      Principal: { Federated: `arn:aws:iam::111122223333:oidc-provider/${ISSUER}` },
      Condition: { StringEquals: { [`${ISSUER}:sub`]: `system:serviceaccount:apps:${name}` } },
    };
    const policy = JSON.stringify({
      Statement: range(8, (index) => ({
        Effect: "Allow",
        Action: ["s3:GetObject"],
        Resource: `arn:aws:s3:::${name}-${index}/*`,
      })),
    });
    return register("aws:iam/role:Role", name, {
      assumeRolePolicy: JSON.stringify({ Statement: [statement] }),
      inlinePolicies: [{ name, policy }],
      tags: labelsOf(name),
    });
  },
  (name) => {
    const ingress = range(6, (index) => ({
      protocol: "tcp",
      fromPort: 8000 + index,
      toPort: 8000 + index,
      cidrBlocks: ["10.0.0.0/16"],
    }));
    return register("aws:ec2/securityGroup:SecurityGroup", name, {
      vpcId: "vpc-1",
      ingress,
      tags: labelsOf(name),
    });
  },
  (name, provider) => {
    const labels = labelsOf(name);
    const container = {
      name,
      image: `example.com/${name}:${BENCH_EDIT && name === "item-2" ? "1.0.1" : "1.0.0"}`,
      ports: [{ containerPort: 8080 }],
      env: range(10, (index) => ({ name: `SETTING_${index}`, value: `value-of-${name}-${index}` })),
      resources: { requests: { cpu: "100m", memory: "128Mi" }, limits: { memory: "256Mi" } },
    };
    const spec = {
      replicas: 2,
      selector: { matchLabels: labels },
      template: { metadata: { labels }, spec: { containers: [container] } },
    };
    return register("kubernetes:apps/v1:Deployment", name, { metadata: { name, labels }, spec }, provider);
  },
  (name, provider) =>
    register(
      "kubernetes:core/v1:ConfigMap",
      name,
      { metadata: { name, labels: labelsOf(name) }, data: { "app.conf": "setting = value\n".repeat(100) } },
      provider,
    ),
];
const makerOf = (index) =>
  BENCH_SHARED_ROLE && index % 10 === 9
    ? USERS_OF_ROLE[Math.floor(index / 10) % 2]
    : MAKERS[index % MAKERS.length];

module.exports = async () => {
  const known = (output) => new Promise((resolve) => output.apply(resolve));
  root = await known(pulumi.runtime.getStackResource().urn);
  const references = await Promise.all(
    providers.map(({ urn, id }) => known(pulumi.interpolate`${urn}::${id}`)),
  );
  if (!process.env.BENCH_NO_SECRET)
    await register("kubernetes:core/v1:Secret", "login", { metadata: { name: "login" } }, references[0]);
  await Promise.all(
    range(Number(process.env.BENCH_RESOURCES) - IN_TWO_CLUSTERS - 1, (index) =>
      makerOf(index)(`item-${index}`, references[Math.floor(index / 4) % 2]),
    ),
  );
};
