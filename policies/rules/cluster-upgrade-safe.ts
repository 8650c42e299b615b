import { allowsNoEviction, blockingBudgets, unknownBudgets } from "../checks/nodes/disruption-budgets";
import { allNamed } from "../explain/loss";
import { clusterName, holdsSecret, named, quoted } from "../explain/wording";
import { LAST_WITH_AL2, mostSkew, removedIn } from "../formats/kubernetes-version";
import { input, phrase, setting } from "../formats/phrase";
import { idOfCluster } from "../inventory/cluster-id";
import { clusterOfMember, clusterOfObject } from "../inventory/clusters";
import { rolledBy } from "../inventory/node-rolls";
import { unrecorded } from "../inventory/reads";
import { isClusterLost } from "../inventory/removals";
import { snapshotsOf } from "../inventory/snapshot";
import type { Desired, Resource } from "../model/resource";
import { textAt, textOf } from "../model/value";
import type { Plan } from "../plan/plan";
import { stepOf } from "../plan/predict";
import { isPending } from "../plan/step";
import { Cluster } from "../providers/aws/cluster";
import { NodeGroup } from "../providers/aws/eks";
import { DisruptionBudget, RunningNode } from "../providers/kubernetes/workloads";
import { type Finding, onDeclared, type Rule } from "../rule";
import { moveOf, onRemovedApis } from "../steps/nodes/versions";

export const clusterUpgradeSafe: Rule = {
  name: "cluster-upgrade-safe",
  displayName: "Cluster upgrade is safe",
  description:
    "Kubernetes versions must move one minor at a time, with nodes and objects that the new one supports.",
  remediationSteps: "Move objects off removed APIs, then upgrade the cluster by one minor, then its nodes.",
  protects: "The cluster, its key and its network",
  reports: "A skipped version, node skew, a removed API, or a roll that cannot drain",
  stopsWithNoPreview: "yes",
  level: "mandatory",
  severity: "high",
  tags: ["foundations"],
  needsState: true,
  checks: [
    onDeclared([Cluster], stride),
    onDeclared([Cluster], removedApis, "preview"),
    onDeclared([Cluster], trailingNodes, "preview"),
    // A group that names its cluster as text may come before it.
    onDeclared([NodeGroup], nodeVersion, (group, plan) =>
      clusterOfMember(plan, group)?.side === "desired" ? undefined : "program",
    ),
    // In an update, the groups come only once their cluster has been upgraded.
    onDeclared(
      [Cluster],
      (cluster, plan) =>
        (isMoving(plan, cluster) ? groupsOf(plan, cluster, "deployed") : [])
          .filter((group) => isPending(stepOf(plan, group)))
          .map((group) => nodeVersion(group, plan)),
      "preview",
    ),
    onDeclared([NodeGroup], (group, plan) => undrainable(group, plan), "preview"),
    { ...onDeclared([DisruptionBudget], blocksRolls, "preview"), isOnlyEarly: true },
  ],
};

const groupsOf = (plan: Plan, cluster: Cluster | undefined, side: Resource["side"]): NodeGroup[] =>
  cluster
    ? snapshotsOf(plan)
        .after.at(idOfCluster(plan, cluster), NodeGroup)
        .filter((group) => group.side === side)
    : [];

function isMoving(plan: Plan, cluster: Cluster): boolean {
  const { from, to } = moveOf(plan, cluster);
  return from !== to;
}

const isDoomed = (plan: Plan, cluster: Cluster | undefined): boolean =>
  isClusterLost(plan, cluster && idOfCluster(plan, cluster));

/** A version is not printed if the resource holds a secret, since it may be that one. */
const shown = (plan: Plan, resource: Resource, minor: number): string =>
  holdsSecret(plan, resource) ? "a secret version" : `1.${minor}`;

function stride(cluster: Desired<Cluster>, plan: Plan): Finding | undefined {
  const { from, to } = moveOf(plan, cluster);
  if (from === undefined || to === undefined || to === from || to === from + 1) return undefined;
  const name = clusterName(plan, cluster);
  const cause = `version goes from ${shown(plan, cluster, from)} to ${shown(plan, cluster, to)}.`;
  if (to === from - 1) {
    const consequence = `This update rolls ${name} back. EKS allows that only within 7 days of an upgrade, and after its nodes have gone back.`;
    return {
      id: "rollback",
      resource: cluster,
      consequence,
      cause,
      fix: "if the cluster was upgraded outside this program, set version to the one that it runs.",
      onlyWarns: true,
    };
  }
  const fix =
    to > from
      ? `upgrade one minor in each update, starting with ${shown(plan, cluster, from + 1)}.`
      : `set version to ${shown(plan, cluster, from)}.`;
  return {
    id: to > from ? "skip" : "downgrade",
    resource: cluster,
    consequence: `This update moves ${name} to a version that AWS refuses. The update will stop half done.`,
    cause,
    fix,
  };
}

function removedApis(cluster: Desired<Cluster>, plan: Plan): Finding[] {
  const { from, to } = moveOf(plan, cluster);
  return (
    from !== undefined && to !== undefined && to > from ? onRemovedApis(plan, cluster, from, to) : []
  ).map(({ resource, api }) => ({
    id: "removed-api",
    resource,
    consequence: `Upgrading ${clusterName(plan, cluster)} removes an API that ${quoted(resource)} uses. It can then be neither updated nor deleted.`,
    cause: `it uses ${api}, which Kubernetes 1.${removedIn(api)} no longer serves.`,
    fix: "move it to the API's current version in an earlier update. For a release, upgrade its chart.",
  }));
}

/** The nodes that only the cluster shows: Karpenter's, self-managed ones, and those of groups that no stack declares. */
function trailingNodes(cluster: Desired<Cluster>, plan: Plan): Finding | undefined {
  const { from, to } = moveOf(plan, cluster);
  if (from === undefined || to === undefined || to <= from) return undefined;
  const { after } = snapshotsOf(plan);
  const clusterId = idOfCluster(plan, cluster);
  const declared = new Set(
    after.today
      .at(clusterId, NodeGroup)
      .map(({ inputs, outputs }) => outputs.nodeGroupName ?? inputs.nodeGroupName),
  );
  declared.delete(undefined);
  const behind = after
    .at(clusterId, RunningNode)
    .filter(
      ({ inputs }) => !declared.has(textAt(inputs, "metadata", "labels", "eks.amazonaws.com/nodegroup")),
    )
    .flatMap((node) => {
      const minor = Number(
        /^v1\.(\d+)/.exec(textAt(node.inputs, "status", "nodeInfo", "kubeletVersion") ?? "")?.[1],
      );
      return to - minor > mostSkew(minor) ? { node, minor } : [];
    });
  const [first] = behind;
  if (!first) return undefined;
  return {
    id: "behind",
    resource: cluster,
    consequence: `Upgrading ${clusterName(plan, cluster)} leaves ${allNamed(
      plan,
      behind.map(({ node }) => node),
    )} further behind than Kubernetes supports. Those nodes may stop working.`,
    cause: `a kubelet is on 1.${first.minor}, and the control plane moves to ${shown(plan, cluster, to)}.`,
    fix: `upgrade the nodes first. They may trail by ${mostSkew(first.minor)} minors.`,
    canBeDeliberate: true,
  };
}

function nodeVersion(group: NodeGroup, plan: Plan): Finding | undefined {
  const cluster = clusterOfMember(plan, group);
  const plane = cluster ? moveOf(plan, cluster) : {};
  const own = moveOf(plan, group);
  // New nodes with no version take the cluster's. A custom image has its own.
  const minor =
    own.to ?? (own.from === undefined && group.inputs.version === undefined ? plane.to : undefined);
  const moves = own.from !== own.to || own.from === undefined;
  if (minor === undefined || !(moves || plane.from !== plane.to) || isDoomed(plan, cluster)) return undefined;
  const found = {
    resource: group,
    consequence: `This update leaves ${named(group)} on a version that EKS does not support there. AWS will refuse it half-way, or the nodes will stop working.`,
  };
  const image = textOf(
    group.inputs.amiType ?? (own.from === undefined ? undefined : plan.pairOf(group).prior?.outputs.amiType),
  );
  if (moves && minor > LAST_WITH_AL2 && image?.startsWith("AL2_"))
    return {
      ...found,
      id: "al2",
      cause: `Amazon Linux 2 has no image after 1.${LAST_WITH_AL2}.`,
      fix: phrase`add a node group with an AL2023 or Bottlerocket ${input("amiType")}, and remove this one later.`,
    };
  if (!cluster || plane.to === undefined) return undefined;
  const cause = `it is on ${shown(plan, group, minor)}, and its control plane on ${shown(plan, cluster, plane.to)}.`;
  if (minor > plane.to)
    return {
      ...found,
      id: "ahead",
      cause,
      fix: "keep nodes at or below the control plane: upgrade the cluster first, and roll nodes back first.",
    };
  const isWorse = plane.to - minor > (plane.from ?? 0) - (own.from ?? plane.from ?? 0);
  const fix = `upgrade the nodes first. They may trail by ${mostSkew(minor)} minors.`;
  return plane.to - minor > mostSkew(minor) && isWorse ? { ...found, id: "behind", cause, fix } : undefined;
}

/** In an update, a budget may come after the group that it holds up. */
function blocksRolls(budget: Desired<DisruptionBudget>, plan: Plan): (Finding | undefined)[] {
  if (!allowsNoEviction(snapshotsOf(plan).after, budget)) return [];
  return groupsOf(plan, clusterOfObject(plan, budget), "desired").map((group) =>
    undrainable(group, plan, [budget]),
  );
}

function undrainable(group: NodeGroup, plan: Plan, known?: readonly Resource[]): Finding | undefined {
  const input = group.inputs.forceUpdateVersion === true ? undefined : rolledBy(plan, group);
  const cluster = input ? clusterOfMember(plan, group) : undefined;
  if (!cluster || isDoomed(plan, cluster)) return undefined;
  const { after } = snapshotsOf(plan);
  const clusterId = idOfCluster(plan, cluster);
  const find = (): (readonly Resource[])[] =>
    known ? [known, []] : [blockingBudgets(after, clusterId), unknownBudgets(after, clusterId)];
  // A new image for the nodes is routine, so only a new version of Kubernetes has the sources loaded.
  const [budgets = [], unknown = []] = input === "version" ? find() : unrecorded(find);
  if (budgets.length + unknown.length === 0) return undefined;
  // The update knows the budget, but may roll the group before it comes to it.
  if (budgets.length === 0)
    return {
      id: "budget",
      resource: group,
      consequence: `This update rolls ${named(group)}. Could not tell whether ${allNamed(plan, unknown)} lets its nodes drain.`,
      cause: "its spec is unknown in this preview.",
      fix: "change the budget and the nodes in separate updates.",
      couldNotTell: true,
    };
  return {
    id: "budget",
    resource: group,
    consequence: `This update rolls ${named(group)}. If a pod under ${allNamed(plan, budgets)} runs there, the update fails with PodEvictionFailure after 15 minutes.`,
    cause: `${input ?? ""} changes, and the budget allows no eviction.`,
    fix: phrase`let the budget spare one pod, with ${setting("maxUnavailable", 1)} or one more replica.`,
    canBeDeliberate: true,
  };
}
