import {
  awsAuth,
  kubeconfigOf,
  mapRoles,
  nodeMapping,
  plainCluster,
  provider,
  role,
  roleArn,
} from "../../support/building-blocks";
import { accessEntry, inMode, selfManagedNodes } from "../../support/node-blocks";
import { onBothClis, type Scenario } from "../../support/scenario";
import { urnOf } from "../../support/stack";
import { says } from "../../support/says";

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

const CI = urnOf("aws:iam/role:Role", "ci");

export const scenarios: Record<string, Scenario> = {
  "a step is skipped": {
    before: plainCluster,
    after: () => cluster("API"),
    findings: { [RULE]: says("step", "CONFIG_MAP") },
    fix: [() => cluster("API_AND_CONFIG_MAP"), () => cluster("API")],
  },
  "it goes backwards": {
    before: () => cluster("API"),
    after: () => cluster("API_AND_CONFIG_MAP"),
    findings: { [RULE]: says("step") },
    fix: "undo",
  },
  "self-managed nodes have no entry": {
    before: () => withNodes("API_AND_CONFIG_MAP"),
    after: () => withNodes("API"),
    findings: { [RULE]: says("nodes", '"nodes"'), "aws-auth-keeps-users": says("no-entry", "role/nodes") },
    fix: [() => withNodeEntry("API_AND_CONFIG_MAP"), () => withNodeEntry("API")],
  },
  "an entry is on a CONFIG_MAP cluster": {
    before: plainCluster,
    after: () => accessEntry(plainCluster(), "dev"),
    findings: { [RULE]: says("entry", "bootstrapClusterCreatorAdminPermissions") },
    fix: () => accessEntry(cluster("API_AND_CONFIG_MAP"), "dev"),
  },
  "a new cluster starts in API mode": { after: () => accessEntry(cluster("API"), "dev") },
  ...onBothClis({
    "--target elsewhere, while the migration is in the program": {
      before: () => [plainCluster(), role("ci")],
      after: () => [accessEntry(cluster("API_AND_CONFIG_MAP"), "dev"), role("ci", { description: "new" })],
      options: { flags: ["--target", CI] },
    },
    "--target-dependents elsewhere, while the migration is in the program": {
      before: () => [plainCluster(), role("ci")],
      after: () => [accessEntry(cluster("API_AND_CONFIG_MAP"), "dev"), role("ci", { description: "new" })],
      options: { flags: ["--target", CI, "--target-dependents"] },
    },
    "--target names the entry, and not the change of mode": {
      inProcess: false,
      before: plainCluster,
      after: () => accessEntry(cluster("API_AND_CONFIG_MAP"), "dev"),
      options: { flags: ["--target", "**::dev", "--target-dependents"] },
      findings: { [RULE]: says("entry") },
      fix: "again",
      fixOptions: {},
    },
  }),
};
