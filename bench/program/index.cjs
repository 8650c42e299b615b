// Two EKS clusters, and roles, security groups, Deployments and ConfigMaps of ordinary size to make up the count.
const aws = require("@pulumi/aws");
const eks = require("@pulumi/eks");
const k8s = require("@pulumi/kubernetes");

const IN_TWO_CLUSTERS = 44;
const range = (length, make) => Array.from({ length }, (_, index) => make(index));

const providers = ["prod", "staging"].map((name) => {
  const roleMappings = range(5, (index) => ({
    roleArn: `arn:aws:iam::111122223333:role/team-${index}`,
    username: `team-${index}`,
    groups: ["system:masters"],
  }));
  return new eks.Cluster(name, {
    vpcId: "vpc-1",
    subnetIds: ["subnet-1"],
    skipDefaultNodeGroup: true,
    useDefaultVpcCni: true,
    roleMappings,
  }).provider;
});

const labelsOf = (name) =>
  Object.fromEntries(
    ["app", "team", "tier", "version", "owner", "cost-centre"].map((key) => [key, `${name}-${key}`]),
  );
const ISSUER = "oidc.eks.us-west-2.amazonaws.com/id/0123456789ABCDEF0123456789ABCDEF";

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
    return new aws.iam.Role(name, {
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
    return new aws.ec2.SecurityGroup(name, { vpcId: "vpc-1", ingress, tags: labelsOf(name) });
  },
  (name, provider) => {
    const labels = labelsOf(name);
    const container = {
      ...{ name, image: `example.com/${name}:1.0.0`, ports: [{ containerPort: 8080 }] },
      env: range(10, (index) => ({ name: `SETTING_${index}`, value: `value-of-${name}-${index}` })),
      resources: { requests: { cpu: "100m", memory: "128Mi" }, limits: { memory: "256Mi" } },
    };
    const spec = {
      replicas: 2,
      selector: { matchLabels: labels },
      template: { metadata: { labels }, spec: { containers: [container] } },
    };
    return new k8s.apps.v1.Deployment(name, { metadata: { name, labels }, spec }, { provider });
  },
  (name, provider) =>
    new k8s.core.v1.ConfigMap(
      name,
      { metadata: { name, labels: labelsOf(name) }, data: { "app.conf": "setting = value\n".repeat(100) } },
      { provider },
    ),
];

range(Number(process.env.BENCH_RESOURCES) - IN_TWO_CLUSTERS, (index) =>
  MAKERS[index % MAKERS.length](`item-${index}`, providers[Math.floor(index / 4) % 2]),
);
