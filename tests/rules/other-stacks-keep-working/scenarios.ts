// `tests/cluster/estate.test.ts` has stacks that refer to each other, and Pulumi Cloud.
import {
  aws,
  exec,
  k8s,
  kubeconfig,
  plainCluster,
  provider,
  pulumi,
  roleArn,
  settings,
} from "../../support/building-blocks";
import type { Scenario } from "../../support/scenario";
import { says } from "../../support/says";

const RULE = "other-stacks-keep-working";
const ISSUER = "oidc.eks.us-west-2.amazonaws.com/id/0123456789ABCDEF";

const oidc = () =>
  new aws.iam.OpenIdConnectProvider("oidc", {
    url: `https://${ISSUER}`,
    clientIdLists: ["sts.amazonaws.com"],
    thumbprintLists: [],
  });
const subnet = () => new aws.ec2.Subnet("private", { vpcId: "vpc-1", cidrBlock: "10.0.0.0/24" });

const entry = () =>
  new aws.eks.AccessEntry("deploy", { clusterName: "prod", principalArn: roleArn("deploy") });
const login = () =>
  new k8s.core.v1.Secret(
    "login",
    { metadata: { name: "login", namespace: "default" } },
    { provider: provider() },
  );
function web(opts) {
  const matchLabels = { app: "web" };
  const containers = [{ name: "web", image: "web:1", envFrom: [{ secretRef: { name: "login" } }] }];
  const spec = {
    selector: { matchLabels },
    template: { metadata: { labels: matchLabels }, spec: { containers } },
  };
  new k8s.apps.v1.Deployment("web", { metadata: { namespace: "default" }, spec }, opts);
}

export const others = {
  shop() {
    const Statement = {
      Effect: "Allow",
      Action: "sts:AssumeRoleWithWebIdentity",
      Principal: { Federated: `arn:aws:iam::111122223333:oidc-provider/${ISSUER}` },
      Condition: { StringEquals: { [`${ISSUER}:sub`]: "system:serviceaccount:shop:web" } },
    };
    new aws.iam.Role("shop", { assumeRolePolicy: JSON.stringify({ Statement: [Statement] }) });
  },
  secretKubeconfig() {
    const signsIn = exec("v1beta1", { args: ["eks", "get-token", "--role-arn", roleArn("deploy")] });
    settings({ provider: provider({ kubeconfig: pulumi.secret(kubeconfig({}, signsIn)) }) });
  },
  ambientPods: () => web({ provider: provider({ kubeconfig: undefined }) }),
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
    before: oidc,
    meanwhile: beside("shop"),
    after: nothing,
    findings: {
      [RULE]: says("need", "OIDC", '"shop"', "organization/infra/shop"),
    },
    fix: "waiver",
  },
  "one that no stack trusts, though a role that Pulumi does not manage may": {
    before: oidc,
    meanwhile: beside("cluster"),
    after: nothing,
    warns: { "oidc-provider-not-lost": says("lost") },
    fix: "undo",
  },
  "a subnet that no stack uses": { before: subnet, meanwhile: beside("shop"), after: nothing },
  "an access entry that another stack's secret kubeconfig may assume": {
    standInsOnly: true,
    inProcess: false,
    before: entry,
    meanwhile: beside("secretKubeconfig"),
    after: nothing,
    warns: { [RULE]: /Could not tell.*infra\/secretKubeconfig: its kubeconfig is a secret/ },
    fix: "undo",
  },
  "a Secret that the pods of a stack with an ambient kubeconfig name": {
    standInsOnly: true,
    before: login,
    meanwhile: beside("ambientPods"),
    after: nothing,
    warns: { [RULE]: says("unread", "infra/ambientPods", '"login"') },
    fix: "undo",
  },
  "a subnet whose id another stack was given": {
    before: subnet,
    meanwhile: beside("cluster"),
    after: nothing,
    findings: {
      [RULE]: says("need", '"private"', '"workers"', "organization/infra/cluster"),
    },
    fix: "undo",
  },
};
