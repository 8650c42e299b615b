import { aws7, k8s } from "../support/building-blocks";
import { directKubeconfig } from "../support/changes/world";

/** The pack declares none of these. `output` is the one that a pod's variable holds as text. */
export const TYPES = {
  topic: { output: "arn", make: () => aws7.sns.Topic, inputs: (name) => ({ name }) },
  logs: { output: "arn", make: () => aws7.cloudwatch.LogGroup, inputs: (name) => ({ name }) },
  images: { output: "repositoryUrl", make: () => aws7.ecr.Repository, inputs: (name) => ({ name }) },
  table: {
    output: "arn",
    make: () => aws7.dynamodb.Table,
    inputs: (name) => ({
      name,
      billingMode: "PAY_PER_REQUEST",
      hashKey: "id",
      attributes: [{ name: "id", type: "S" }],
    }),
  },
  certificate: {
    output: "arn",
    make: () => aws7.acm.Certificate,
    inputs: (name) => ({ domainName: `${name}.example.com`, validationMethod: "DNS" }),
  },
  files: { output: "id", make: () => aws7.efs.FileSystem, inputs: () => ({}) },
  addresses: {
    output: "arn",
    make: () => aws7.wafv2.IpSet,
    inputs: (name) => ({ name, scope: "REGIONAL", ipAddressVersion: "IPV4", addresses: ["192.0.2.0/24"] }),
  },
  secret: {
    output: "arn",
    make: () => aws7.secretsmanager.Secret,
    inputs: (name) => ({ name, recoveryWindowInDays: 0 }),
  },
};

export const EDITS = ["removed", "replaced"];

export function program(isEdited, texts) {
  for (const [type, { make, inputs }] of Object.entries(TYPES))
    for (const name of EDITS.filter((edit) => !isEdited || edit !== "removed").map(
      (edit) => `${type}-${edit}`,
    ))
      new (make())(name, inputs(name), { deleteBeforeReplace: true });
  const env = Object.values(texts).map((value, index) => ({ name: `TARGET_${index}`, value }));
  const template = {
    metadata: { labels: { app: "web" } },
    spec: { containers: [{ name: "web", image: "web:1", env }] },
  };
  new k8s.apps.v1.Deployment(
    "web",
    {
      metadata: { annotations: { "pulumi.com/skipAwait": "true" } },
      spec: { selector: { matchLabels: { app: "web" } }, template },
    },
    { provider: new k8s.Provider("k8s", { kubeconfig: directKubeconfig() }) },
  );
}
