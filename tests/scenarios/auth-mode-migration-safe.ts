import {
  awsAuth,
  kubeconfigOf,
  mapRoles,
  nodeMapping,
  plainCluster,
  provider,
  roleArn,
} from "../support/building-blocks";
import { accessEntry, inMode, selfManagedNodes } from "../support/node-blocks";
import type { Scenario } from "../support/scenario";

const RULE = "auth-mode-migration-safe";
const cluster = (mode) => plainCluster(inMode(mode));

function withNodes(mode) {
  const made = cluster(mode);
  selfManagedNodes();
  awsAuth(
    { data: { mapRoles: mapRoles(nodeMapping(roleArn("nodes"))) } },
    { provider: provider({ kubeconfig: kubeconfigOf(made) }) },
  );
  return made;
}
const withNodeEntry = (mode) => accessEntry(withNodes(mode), "nodes", { type: "EC2_LINUX" });

export const scenarios: Record<string, Scenario> = {
  "a step is skipped": {
    before: () => plainCluster(),
    after: () => cluster("API"),
    findings: { [RULE]: /from CONFIG_MAP to API, which skips a step/ },
    fix: [() => cluster("API_AND_CONFIG_MAP"), () => cluster("API")],
  },
  "it goes backwards": {
    before: () => cluster("API"),
    after: () => cluster("API_AND_CONFIG_MAP"),
    findings: { [RULE]: /cannot go back/ },
  },
  "self-managed nodes have no entry": {
    before: () => withNodes("API_AND_CONFIG_MAP"),
    after: () => withNodes("API"),
    findings: { [RULE]: /cuts off the nodes of "nodes"/, "aws-auth-keeps-users": /role\/nodes/ },
    fix: [() => withNodeEntry("API_AND_CONFIG_MAP"), () => withNodeEntry("API")],
  },
  "an entry is on a CONFIG_MAP cluster": {
    before: () => plainCluster(),
    after: () => accessEntry(plainCluster(), "dev"),
    findings: { [RULE]: /takes no access entries/ },
    fix: () => accessEntry(cluster("API_AND_CONFIG_MAP"), "dev"),
  },
  "a new cluster starts in API mode": { after: () => accessEntry(cluster("API"), "dev") },
};
