import {
  admin,
  aws,
  awsAuth,
  awsAuthMetadata,
  cluster,
  CONFIG_MAP,
  k8s,
  kubeconfigOf,
  later,
  mapRoles,
  nodeMapping,
  plainCluster,
  provider,
  pulumi,
  role,
  roleArn,
  viewer,
} from "../../support/building-blocks";
import { liveIn } from "../../support/cluster/live";
import { UPSERTS } from "../../support/kubernetes-release";
import { accessEntry, inMode, managedNodes, selfManagedNodes } from "../../support/node-blocks";
import { onBothClis, type Scenario } from "../../support/scenario";
import { urnOf } from "../../support/stack";
import { says } from "../../support/says";

const RULE = "aws-auth-keeps-nodes";
const OPS = admin("ops");
const NODES = nodeMapping(roleArn("nodes"));

function mapped(
  mappings,
  {
    mode = "CONFIG_MAP",
    labels = undefined,
    opts = {},
    name = "prod",
    args = {},
    through = (text) => text,
  } = {},
) {
  const cluster = plainCluster(inMode(mode), {}, name);
  const on = provider({ kubeconfig: kubeconfigOf(cluster), enableConfigMapMutable: true, ...args }, {}, name);
  awsAuth(
    { data: { mapRoles: through(mapRoles(...mappings)) }, metadata: { ...awsAuthMetadata, labels } },
    { provider: on, ...opts },
    name,
  );
  return cluster;
}
const eksMapsManagedNodes = async (stack) => (await liveIn(stack)).addRoleAsEks(roleArn("managed"));
const BOTH = { mode: "API_AND_CONFIG_MAP" };
const CLIENT_SIDE = { args: { enableServerSideApply: false } };
const LABELS = { labels: { team: "platform" } };

const printedEntry = (printed) => JSON.parse(/make (\{.*\}) the role's only entry/.exec(printed)[1]);
const withPrintedEntry = (nodesOn) => (printed) => nodesOn(mapped([OPS, printedEntry(printed)]));

const breaks = (lacks, ...entries): Scenario => ({
  before: () => [mapped([OPS, NODES]), selfManagedNodes()],
  after: () => [mapped([OPS, ...entries]), selfManagedNodes()],
  findings: { [RULE]: says("nodes", "role/nodes", lacks) },
  fix: withPrintedEntry(() => selfManagedNodes()),
});
const fargate = (on) =>
  new aws.eks.FargateProfile("pods", {
    clusterName: on.name,
    podExecutionRoleArn: roleArn("pods"),
    selectors: [{ namespace: "default" }],
  });
const withPath = (on) => managedNodes(on, roleArn("team/managed"));
const inComponent = (...roleMappings) =>
  managedNodes(cluster({ enableConfigMapMutable: true, instanceRoles: [], roleMappings }).eksCluster);

/** The first role is the nodes', and aws-auth maps them all. */
function onRoles(...names) {
  const roles = names.map((name) => role(name));
  const on = provider({ kubeconfig: kubeconfigOf(plainCluster()), enableConfigMapMutable: true });
  const text = pulumi.all(roles.map(({ arn }) => arn)).apply((arns) => mapRoles(...arns.map(nodeMapping)));
  awsAuth({ data: { mapRoles: text } }, { provider: on });
  selfManagedNodes(roles[0].name);
}
const RENAMED_ROLE: Scenario = {
  before: () => onRoles("nodes"),
  after: () => onRoles("workers"),
  fix: [() => onRoles("nodes", "workers"), () => onRoles("workers", "nodes"), () => onRoles("workers")],
};

async function deleteThenRefresh(stack) {
  await (await liveIn(stack)).delete();
  await stack.must("refresh", "--yes", "--skip-preview");
}
const karpenter = (on, nodeRole) =>
  new k8s.apiextensions.CustomResource(
    "default",
    { apiVersion: "karpenter.k8s.aws/v1", kind: "EC2NodeClass", spec: { role: nodeRole } },
    { provider: provider({ kubeconfig: kubeconfigOf(on) }) },
  );

export const scenarios: Record<string, Scenario> = {
  "a node role in use is dropped": {
    before: () => [mapped([OPS, NODES]), selfManagedNodes()],
    after: () => [mapped([OPS]), selfManagedNodes()],
    findings: {
      [RULE]: says("nodes", "arn:aws:iam::111122223333:role/nodes"),
    },
    fix: withPrintedEntry(() => selfManagedNodes()),
  },
  "a label wipes the entry that EKS added": {
    inProcess: false,
    before: () => managedNodes(mapped([OPS])),
    meanwhile: eksMapsManagedNodes,
    after: () => managedNodes(mapped([OPS], LABELS)),
    findings: { [RULE]: says("nodes", "arn:aws:iam::111122223333:role/managed") },
    fix: withPrintedEntry(managedNodes),
    live: "kept",
    liveData: ({ mapRoles }) => !mapRoles.includes("role/managed"),
  },
  "a refresh on a mutable provider wipes it too": {
    inProcess: false,
    before: () => managedNodes(mapped([OPS])),
    meanwhile: eksMapsManagedNodes,
    after: () => managedNodes(mapped([OPS])),
    options: { flags: ["--refresh"] },
    findings: { [RULE]: says("nodes") },
    live: "kept",
    liveData: ({ mapRoles }) => !mapRoles.includes("role/managed"),
    fix: withPrintedEntry(managedNodes),
  },
  "a label changes, and the data is ignored": {
    inProcess: false,
    before: () => managedNodes(mapped([OPS])),
    meanwhile: eksMapsManagedNodes,
    after: () => managedNodes(mapped([OPS], { ...LABELS, opts: { ignoreChanges: ["data"] } })),
    live: "kept",
    liveData: ({ mapRoles }) => mapRoles.includes("role/managed"),
  },
  "nothing is written": {
    before: () => managedNodes(mapped([OPS])),
    after: () => managedNodes(mapped([OPS])),
  },
  "the nodes leave too": {
    before: () => [mapped([OPS, NODES]), selfManagedNodes()],
    after: () => mapped([OPS]),
    live: "kept",
  },
  "the role has an access entry": {
    before: () => [mapped([OPS, NODES], BOTH), selfManagedNodes()],
    after: () => [accessEntry(mapped([OPS], BOTH), "nodes", { type: "EC2_LINUX" }), selfManagedNodes()],
  },
  "the node group is on the stack's other cluster": {
    before: () => [mapped([OPS]), managedNodes(mapped([OPS], { name: "staging" }))],
    after: () => [mapped([OPS], LABELS), managedNodes(mapped([OPS], { name: "staging" }))],
  },
  "a broken username is put right": {
    before: () => [
      mapped([OPS, { ...NODES, username: "system:node:{{EC2PrivateDNS}}" }]),
      selfManagedNodes(),
    ],
    after: () => [mapped([OPS, NODES]), selfManagedNodes()],
    live: "kept",
  },
  "a misspelt group is put right": {
    before: () => [
      mapped([OPS, { ...NODES, groups: ["system:bootstrappers", "system:node"] }]),
      selfManagedNodes(),
    ],
    after: () => [mapped([OPS, NODES]), selfManagedNodes()],
  },
  "the preview cannot show mapRoles, and the update changes the nodes' username": {
    before: () => [mapped([OPS, NODES]), selfManagedNodes()],
    after: () => [mapped([OPS, { ...NODES, username: "nodes" }], { through: later }), selfManagedNodes()],
    options: { config: { "aws-auth-keeps-users": "disabled" } },
    stopsInUpdate: true,
    findings: { [RULE]: says("nodes") },
    fix: withPrintedEntry(() => selfManagedNodes()),
  },
  ...onBothClis({
    "a node's entry loses system:nodes": breaks("system:nodes", {
      ...NODES,
      groups: ["system:bootstrappers"],
    }),
    "a node's entry changes its username": breaks("their username", { ...NODES, username: "nodes" }),
    "a node's entry says group": breaks("system:bootstrappers, system:nodes", {
      ...NODES,
      groups: undefined,
      group: NODES.groups,
    }),
    "a later entry overrides a node's": breaks("their username", NODES, viewer("nodes")),
    "a node's entry gains a group, and wins over an earlier one": {
      before: () => [mapped([OPS, NODES]), selfManagedNodes()],
      after: () => [
        mapped([OPS, viewer("nodes"), { ...NODES, groups: [...NODES.groups, "more"] }]),
        selfManagedNodes(),
      ],
    },
    "a Fargate role is mapped as one for instances": {
      before: () => fargate(mapped([OPS])),
      after: () => fargate(mapped([OPS, nodeMapping(roleArn("pods"))])),
      findings: { [RULE]: says("nodes", "system:node-proxier") },
      fix: withPrintedEntry(fargate),
    },
    "the program maps a role with its path, and EKS had added it without": {
      inProcess: false,
      before: () => withPath(mapped([OPS, nodeMapping(roleArn("team/managed"))])),
      meanwhile: eksMapsManagedNodes,
      after: () => withPath(mapped([OPS, nodeMapping(roleArn("team/managed"))], LABELS)),
      findings: { [RULE]: says("nodes", "arn:aws:iam::111122223333:role/managed") },
      fix: withPrintedEntry(withPath),
    },
    "the entry for eks.Cluster is printed as roleMappings takes it": {
      before: () => inComponent(OPS),
      after: () => inComponent(OPS, viewer("dev")),
      findings: { [RULE]: says("nodes", '"roleArn"', "roleMappings") },
      fix: (printed) => inComponent(OPS, viewer("dev"), printedEntry(printed)),
    },
    "a mapping for nodes is dropped, and they are not in the stack": {
      before: () => mapped([OPS, NODES]),
      after: () => mapped([OPS]),
      warns: { [RULE]: says("nodes", "role/nodes") },
      fix: withPrintedEntry(() => undefined),
    },
    "an instance profile's role is a secret": {
      before: () => [mapped([OPS, NODES]), selfManagedNodes(pulumi.secret("nodes"))],
      after: () => [mapped([OPS]), selfManagedNodes(pulumi.secret("nodes"))],
      findings: { [RULE]: says("nodes", "1") },
      fix: (printed) => [
        mapped([OPS, { ...printedEntry(printed), rolearn: NODES.roleArn }]),
        selfManagedNodes(pulumi.secret("nodes")),
      ],
    },
    "a Karpenter node class's role is a secret": {
      standInsOnly: true,
      before: () => karpenter(mapped([OPS, NODES]), pulumi.secret("nodes")),
      after: () => karpenter(mapped([OPS]), pulumi.secret("nodes")),
      findings: { [RULE]: says("nodes", '"default"') },
      fix: "undo",
    },
    "the node role is renamed": {
      ...RENAMED_ROLE,
      findings: {
        [RULE]: says("nodes"),
        "aws-auth-keeps-users": says("hidden"),
      },
    },
    "the node role is renamed, with no preview": {
      ...RENAMED_ROLE,
      skipsPreview: true,
      findings: { [RULE]: says("nodes", "role/nodes") },
    },
    "the access entry that would cover the role is not targeted": {
      before: () => [mapped([OPS, NODES], BOTH), selfManagedNodes()],
      after: () => [accessEntry(mapped([OPS], BOTH), "nodes", { type: "EC2_LINUX" }), selfManagedNodes()],
      options: { flags: ["--target", urnOf(CONFIG_MAP, "prod")] },
      findings: {
        [RULE]: says("nodes", "EC2_LINUX"),
        "aws-auth-keeps-users": says("no-entry", "role/nodes"),
      },
      fix: "again",
      fixOptions: {},
    },
    "aws-auth was deleted, and a refresh and an update bring it back": {
      inProcess: false,
      before: () => managedNodes(mapped([OPS, admin("team/ci")])),
      meanwhile: deleteThenRefresh,
      after: () => managedNodes(mapped([OPS, admin("team/ci")])),
      options: { config: { "aws-auth-updates-in-place": "mandatory" } },
      warns: {
        [RULE]: /brings it back, but not for the nodes of "workers".*role\/managed/,
        "aws-auth-valid": says("invalid"),
      },
      fix: withPrintedEntry(managedNodes),
      live: "recreated",
    },
    "the same repair, with client-side apply": {
      inProcess: false,
      onOldCli: false,
      before: () => managedNodes(mapped([OPS, admin("team/ci")], CLIENT_SIDE)),
      meanwhile: deleteThenRefresh,
      after: () => managedNodes(mapped([OPS, admin("team/ci")], CLIENT_SIDE)),
      warns: { [RULE]: /brings it back/, "aws-auth-valid": says("invalid") },
      sameFixAs: "aws-auth was deleted, and a refresh and an update bring it back",
      live: "recreated",
    },
    "a first create meets the live map of EKS's": {
      inProcess: false,
      before: () => {
        const made = plainCluster(inMode("CONFIG_MAP"));
        provider({ kubeconfig: kubeconfigOf(made), enableConfigMapMutable: true }, {}, "prod");
        managedNodes(made);
      },
      meanwhile: async (stack) =>
        (await liveIn(stack)).create({ mapRoles: mapRoles(nodeMapping(roleArn("managed"))) }),
      after: () => managedNodes(mapped([OPS])),
      findings: { [RULE]: says("nodes"), "aws-auth-keeps-users": says("overwrite", "mapRoles") },
      sameFixAs: "a label wipes the entry that EKS added",
      live: UPSERTS ? "kept" : "refused",
      liveData: ({ mapRoles }) => !mapRoles.includes("role/managed"),
    },
  }),
};
