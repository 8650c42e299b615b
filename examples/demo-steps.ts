export type Edit = readonly [from: string, to: string];

export interface Step {
  readonly title: string;
  /** In an example of several projects, the one that it edits. */
  readonly project?: string;
  /** To the project's index.ts. */
  readonly edits: readonly Edit[];
  readonly blockedBy?: string;
}

const ADD_CI: Edit = ['roleMappings: [admin("ops")],', 'roleMappings: [admin("ops"), admin("ci")],'];
const MANIFEST = 'new k8s.yaml.ConfigFile("app", { file: "app.yaml" }, { provider: cluster.provider });';

/** The steps for each example in this folder. Each starts from the deployed program. */
export const TOURS: Readonly<Record<string, readonly Step[]>> = {
  "aws-auth": [
    { title: "No change", edits: [] },
    { title: "A new role mapping", edits: [ADD_CI], blockedBy: "aws-auth-not-replaced" },
    {
      title: "The same, with the suggested fix",
      edits: [ADD_CI, ["useDefaultVpcCni: true,", "useDefaultVpcCni: true,\nenableConfigMapMutable: true,"]],
    },
    {
      title: "A ConfigFile on a new cluster",
      edits: [
        [
          MANIFEST,
          `${MANIFEST}\nconst staging = new eks.Cluster("staging", settings);\nnew k8s.yaml.ConfigFile("app", { file: "app.yaml", resourcePrefix: "staging" }, { provider: staging.provider });`,
        ],
      ],
      blockedBy: "manifests-need-known-kubeconfig",
    },
  ],
  "access-entries": [
    {
      title: "A second provider, whose kubeconfig has no CA",
      edits: [
        [
          "const namespace =",
          'const clusters = [{ name: "prod", cluster: { server: cluster.endpoint } }];\nnew k8s.Provider("by-hand", { kubeconfig: pulumi.jsonStringify({ ...access, clusters }) });\nconst namespace =',
        ],
      ],
      blockedBy: "kubeconfig-has-ca",
    },
    {
      title: "The last admin entry removed",
      edits: [['const admins: string[] = ["ops"];', "const admins: string[] = [];"]],
      blockedBy: "admins-keep-access",
    },
    {
      title: "The only node group replaced",
      edits: [['instanceTypes: ["t3.medium"],', 'instanceTypes: ["m5.large"],']],
      blockedBy: "nodes-not-lost",
    },
    {
      title: "A namespace that holds a volume renamed",
      edits: [['{ metadata: { name: "shop" } }', '{ metadata: { name: "store" } }']],
      blockedBy: "k8s-data-not-lost",
    },
  ],
  "split-estate": [
    {
      title: "A route narrowed in the network stack, which cuts off the nodes of another",
      project: "network",
      edits: [['...out, destinationCidrBlock: "0.0.0.0/0"', '...out, destinationCidrBlock: "192.0.2.0/24"']],
      blockedBy: "other-stacks-keep-working",
    },
    {
      title: "A chart value that deletes a claim",
      project: "apps",
      edits: [["persistence: true", "persistence: false"]],
      blockedBy: "helm-upgrade-safe",
    },
  ],
};
