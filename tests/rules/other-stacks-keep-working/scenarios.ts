// `tests/cluster/estate.test.ts` has stacks that refer to each other, and Pulumi Cloud.
import { aws, plainCluster, roleArn } from "../../support/building-blocks";
import type { Scenario } from "../../support/scenario";

const RULE = "other-stacks-keep-working";
const ISSUER = "oidc.eks.us-west-2.amazonaws.com/id/0123456789ABCDEF";
const options = { config: { [RULE]: { enforcementLevel: "mandatory", run: true } } };

const oidc = () =>
  new aws.iam.OpenIdConnectProvider("oidc", {
    url: `https://${ISSUER}`,
    clientIdLists: ["sts.amazonaws.com"],
    thumbprintLists: [],
  });
const subnet = () => new aws.ec2.Subnet("private", { vpcId: "vpc-1", cidrBlock: "10.0.0.0/24" });

export const others = {
  shop() {
    const Statement = {
      ...{ Effect: "Allow", Action: "sts:AssumeRoleWithWebIdentity" },
      Principal: { Federated: `arn:aws:iam::111122223333:oidc-provider/${ISSUER}` },
      Condition: { StringEquals: { [`${ISSUER}:sub`]: "system:serviceaccount:shop:web" } },
    };
    new aws.iam.Role("shop", { assumeRolePolicy: JSON.stringify({ Statement: [Statement] }) });
  },
  cluster(subnetId) {
    const scalingConfig = { desiredSize: 2, minSize: 1, maxSize: 3 };
    new aws.eks.NodeGroup("workers", {
      clusterName: plainCluster().name,
      nodeRoleArn: roleArn("nodes"),
      subnetIds: [subnetId],
      scalingConfig,
    });
  },
};

const beside = (name) => async (stack) => {
  const id = (await stack.resources()).find(({ type }) => type.endsWith(":Subnet"))?.id;
  await stack.deployBeside(name, { file: __filename, path: ["others", name], args: [id ?? "subnet-9"] });
};
const nothing = () => undefined;

export const scenarios: Record<string, Scenario> = {
  "the OIDC provider that another stack's role trusts": {
    ...{ before: oidc, meanwhile: beside("shop"), after: nothing, options },
    findings: {
      [RULE]:
        /^(?![^]*Cause:[^]*Cause:)[^]*This update deletes the OIDC provider that role "shop" in organization\/infra\/shop trusts\./,
    },
    fix: "waiver",
  },
  "one that no stack trusts": { before: oidc, meanwhile: beside("cluster"), after: nothing, options },
  "a subnet whose id another stack was given": {
    ...{ before: subnet, meanwhile: beside("cluster"), after: nothing, options },
    findings: {
      [RULE]:
        /deletes subnet "private", which node group "workers" in organization\/infra\/cluster still uses/,
    },
    fix: "undo",
  },
};
