import {
  admin,
  awsAuth,
  awsAuthMetadata,
  kubeconfigOf,
  mapRoles,
  nodeMapping,
  plainCluster,
  provider,
  roleArn,
} from "../support/building-blocks";
import { liveIn } from "../support/cluster/live";
import { accessEntry, inMode, managedNodes, selfManagedNodes } from "../support/node-blocks";
import type { Scenario } from "../support/scenario";

const RULE = "aws-auth-keeps-nodes";
const [OPS, NODES, MANAGED] = [admin("ops"), nodeMapping(roleArn("nodes")), nodeMapping(roleArn("managed"))];

function mapped(mappings, { mode = "CONFIG_MAP", labels = undefined, opts = {}, name = "prod" } = {}) {
  const cluster = plainCluster(inMode(mode), {}, name);
  const on = provider({ kubeconfig: kubeconfigOf(cluster), enableConfigMapMutable: true }, {}, name);
  awsAuth(
    { data: { mapRoles: mapRoles(...mappings) }, metadata: { ...awsAuthMetadata, labels } },
    { provider: on, ...opts },
    name,
  );
  return cluster;
}
const eksMapsManagedNodes = async (stack) =>
  stack.tier.api && (await liveIn(stack)).addRoleAsEks(roleArn("managed"));
const BOTH = { mode: "API_AND_CONFIG_MAP" };
const LABELS = { labels: { team: "platform" } };

export const scenarios: Record<string, Scenario> = {
  "a node role in use is dropped": {
    before: () => [mapped([OPS, NODES]), selfManagedNodes()],
    after: () => [mapped([OPS]), selfManagedNodes()],
    findings: {
      [RULE]: /drops arn:aws:iam::111122223333:role\/nodes[^]*lives outside this stack, a waiver is right/,
    },
    fix: () => [mapped([NODES, OPS]), selfManagedNodes()],
  },
  "a label wipes the entry that EKS added": {
    before: () => managedNodes(mapped([OPS])),
    meanwhile: eksMapsManagedNodes,
    after: () => managedNodes(mapped([OPS], LABELS)),
    findings: { [RULE]: /without arn:aws:iam::111122223333:role\/managed. EKS added that itself/ },
    fix: () => managedNodes(mapped([OPS, MANAGED], LABELS)),
    live: "kept",
    liveData: ({ mapRoles }) => !mapRoles.includes("role/managed"),
  },
  "a refresh on a mutable provider wipes it too": {
    before: () => managedNodes(mapped([OPS])),
    meanwhile: eksMapsManagedNodes,
    after: () => managedNodes(mapped([OPS])),
    options: { flags: ["--refresh"] },
    findings: { [RULE]: /EKS added that itself/ },
    live: "kept",
    liveData: ({ mapRoles }) => !mapRoles.includes("role/managed"),
  },
  "a label changes, and the data is ignored": {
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
};
