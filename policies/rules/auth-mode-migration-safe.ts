import { rolesWithNodeEntries } from "../checks/access/principals";
import { belongsTo, nodesNear, nodesNow } from "../checks/nodes/nodes";
import { KEEP_CREATOR } from "../explain/cluster";
import { clusterName, ENTRY_ELSEWHERE, listed, quoted } from "../explain/wording";
import { roleName } from "../formats/arn";
import { input, phrase } from "../formats/phrase";
import { modeAfter, movesToApi } from "../inventory/aws-auth/mode";
import { liveMappings } from "../inventory/aws-auth/write";
import { survivingCluster } from "../inventory/cluster-fate";
import { clusterOfMember, clusterOfObject, componentOf } from "../inventory/clusters";
import { snapshotsOf } from "../inventory/snapshot";
import type { Desired } from "../model/resource";
import type { Plan } from "../plan/plan";
import { AUTH_MODES, declaredMode, deployedMode, isModeUncertain } from "../providers/aws/auth-mode";
import { isNative } from "../providers/aws/aws-type";
import { Cluster } from "../providers/aws/cluster";
import { AccessEntry } from "../providers/aws/eks";
import { AwsAuth } from "../providers/kubernetes/config";
import { type Finding, onDeclared, type Rule } from "../rule";
import { pageAt } from "../run/pages";

export const authModeMigrationSafe: Rule = {
  name: "auth-mode-migration-safe",
  displayName: "Authentication mode migration is safe",
  description:
    "The move from aws-auth to access entries must go one step at a time, and take every node along.",
  remediationSteps:
    "Go from CONFIG_MAP to API_AND_CONFIG_MAP, add the access entries, and only then go to API.",
  protects: "Access through access entries",
  reports: "A wrong step towards access entries",
  stopsWithNoPreview: "yes",
  level: "mandatory",
  severity: "critical",
  tags: ["access"],
  needsState: true,
  checks: [
    onDeclared([Cluster], checkStep),
    // The program may yet declare the entries.
    onDeclared([Cluster], checkNodes, "preview"),
    onDeclared([AccessEntry], checkEntry),
    // Only its dependencies tie an entry to a cluster whose name is unknown.
    onDeclared([AccessEntry], checkEntry, "program"),
  ],
};

function checkStep(cluster: Desired<Cluster>, plan: Plan): Finding | undefined {
  const prior = survivingCluster(plan, cluster);
  const to = declaredMode(cluster);
  if (!prior || !to) return undefined;
  const from = deployedMode(prior);
  const steps = AUTH_MODES.indexOf(to) - AUTH_MODES.indexOf(from);
  if (steps === 0 || steps === 1) return undefined;
  return {
    id: "step",
    resource: cluster,
    consequence: `This update changes the authentication mode of ${clusterName(plan, cluster)} in a way that AWS refuses. The update will stop half done.`,
    cause: `authenticationMode goes from ${from} to ${to}, ${steps < 0 ? "and it cannot go back" : "which skips a step"}.`,
    fix:
      steps < 0
        ? `keep ${from}.`
        : `deploy API_AND_CONFIG_MAP first, then follow ${pageAt("guides/access-entries.md")}.`,
  };
}

function checkNodes(cluster: Desired<Cluster>, plan: Plan): Finding | undefined {
  if (!movesToApi(plan, cluster) || !survivingCluster(plan, cluster)) return undefined;
  const maps = plan.deployed.of(AwsAuth).filter((awsAuth) => clusterOfObject(plan, awsAuth) === cluster);
  const mapped = new Set(maps.flatMap(liveMappings).map(({ arn }) => roleName(arn)));
  const { before, after } = snapshotsOf(plan);
  const entered = rolesWithNodeEntries(after, cluster);
  const lost = nodesNear(before, cluster)
    .filter((nodes) => nodesNow(after, nodes) && !entered.has(roleName(nodes.roleArn)))
    .filter((nodes) => belongsTo(before, nodes, cluster) || mapped.has(roleName(nodes.roleArn)));
  if (lost.length === 0) return undefined;
  return {
    id: "nodes",
    resource: cluster,
    consequence: `Moving ${clusterName(plan, cluster)} to API mode cuts off the nodes of ${listed([...new Set(lost.map(({ resource }) => quoted(resource)))])}. That move cannot be undone.`,
    cause: "the cluster stops reading aws-auth, and this stack has no access entry for their role.",
    fix: `first deploy an EC2_LINUX access entry for the role, in API_AND_CONFIG_MAP mode. ${ENTRY_ELSEWHERE}`,
    canBeDeliberate: true,
  };
}

function checkEntry(entry: Desired<AccessEntry>, plan: Plan): Finding | undefined {
  const cluster = clusterOfMember(plan, entry);
  // A deployed entry proves that the cluster takes entries, whatever stale state says.
  if (cluster?.side !== "desired" || plan.priorOf(entry) || isModeUncertain(cluster)) return undefined;
  const isModeKnown = declaredMode(cluster) ?? plan.priorOf(cluster);
  if (!isModeKnown || modeAfter(plan, cluster) !== "CONFIG_MAP") return undefined;
  return {
    id: "entry",
    resource: entry,
    consequence: `This update adds access entry ${quoted(entry)}, which AWS will refuse. The update will stop half done.`,
    cause: `${clusterName(plan, cluster)} is in CONFIG_MAP mode, which takes no access entries.`,
    fix: phrase`set the cluster's ${input("authenticationMode")} to API_AND_CONFIG_MAP.${needsCreatorFlag(plan, cluster) ? phrase` So that this does not replace the cluster, also ${KEEP_CREATOR}` : ""}`,
  };
}

/** `eks.Cluster` ignores changes to the flag, and aws-native does not mind its absence. */
function needsCreatorFlag(plan: Plan, cluster: Desired<Cluster>): boolean {
  const isPlain = !componentOf(plan, cluster) && !isNative(cluster);
  return isPlain && cluster.inputs.accessConfig === undefined && plan.priorOf(cluster) !== undefined;
}
