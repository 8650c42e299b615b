import * as aws from "@pulumi/aws";
import * as pulumi from "@pulumi/pulumi";

const network = new pulumi.StackReference(`${pulumi.getOrganization()}/network/${pulumi.getStack()}`);
const subnetIds = network.requireOutput("subnetIds") as pulumi.Output<string[]>;

function serviceRole(name: string, service: string, policies: string[]): pulumi.Output<string> {
  const trust = { Effect: "Allow", Action: "sts:AssumeRole", Principal: { Service: service } };
  const role = new aws.iam.Role(name, {
    assumeRolePolicy: JSON.stringify({ Version: "2012-10-17", Statement: [trust] }),
  });
  const attachments = policies.map(
    (policy) =>
      new aws.iam.RolePolicyAttachment(`${name}-${policy}`, {
        role: role.name,
        policyArn: `arn:aws:iam::aws:policy/${policy}`,
      }),
  );
  // Whatever uses the role then waits for its policies.
  return pulumi.all([role.arn, ...attachments.map(({ id }) => id)]).apply(([arn]) => arn);
}

const cluster = new aws.eks.Cluster(
  "prod",
  {
    roleArn: serviceRole("cluster", "eks.amazonaws.com", ["AmazonEKSClusterPolicy"]),
    vpcConfig: { subnetIds },
    accessConfig: { authenticationMode: "API", bootstrapClusterCreatorAdminPermissions: true },
  },
  { protect: true },
);

new aws.eks.NodeGroup("workers", {
  clusterName: cluster.name,
  nodeGroupName: "workers",
  nodeRoleArn: serviceRole("nodes", "ec2.amazonaws.com", [
    "AmazonEKSWorkerNodePolicy",
    "AmazonEKS_CNI_Policy",
    "AmazonEC2ContainerRegistryReadOnly",
  ]),
  subnetIds,
  instanceTypes: ["t3.medium"],
  scalingConfig: { desiredSize: 2, minSize: 1, maxSize: 3 },
});

const exec = {
  apiVersion: "client.authentication.k8s.io/v1beta1",
  command: "aws",
  args: ["eks", "get-token", "--cluster-name", cluster.name],
};
const access = {
  apiVersion: "v1",
  kind: "Config",
  "current-context": "prod",
  contexts: [{ name: "prod", context: { cluster: "prod", user: "prod" } }],
  users: [{ name: "prod", user: { exec } }],
};
const endpoint = {
  server: cluster.endpoint,
  "certificate-authority-data": cluster.certificateAuthority.data,
};
export const kubeconfig: pulumi.Output<string> = pulumi.secret(
  pulumi.jsonStringify({ ...access, clusters: [{ name: "prod", cluster: endpoint }] }),
);
