import { capacityIn, givesNodes, pathOfSize, seemsIdle, sizeOf } from "../checks/nodes/capacity";
import { clustersHaveNodes, mayBeIdle } from "../checks/nodes/capacity.check";
import { hostPortsHaveNodes } from "../checks/nodes/host-ports.check";
import { nodesCanLaunch } from "../checks/nodes/launch.check";
import { isAutoMode } from "../checks/nodes/nodes";
import { podsHaveRoom } from "../checks/nodes/room.check";
import { volumesHaveNodes, workloadsHaveNodes } from "../checks/nodes/scheduling.check";
import { callbacksOf } from "../evaluate/state-check";
import { explainLoss } from "../explain/loss";
import { editOf, named, nameOfCluster } from "../explain/wording";
import { input, phrase } from "../formats/phrase";
import { survivingCluster } from "../inventory/cluster-fate";
import { idOfCluster } from "../inventory/cluster-id";
import { removalOnCluster } from "../inventory/removals";
import { auditedSnapshot, snapshotsOf } from "../inventory/snapshot";
import type { Desired, DesiredResource } from "../model/resource";
import { at, textOf } from "../model/value";
import type { Plan } from "../plan/plan";
import type { Loss } from "../plan/step";
import { Cluster } from "../providers/aws/cluster";
import { ScalingGroup } from "../providers/aws/compute";
import { FargateProfile, NodeGroup } from "../providers/aws/eks";
import { isSet } from "../providers/aws/replaces";
import { NodePool } from "../providers/kubernetes/karpenter";
import { type Finding, onAudit, onDeclared, onLost, type Rule } from "../rule";

export const nodesNotLost: Rule = {
  name: "nodes-not-lost",
  displayName: "Nodes are not lost",
  description:
    "An update must leave a running cluster with nodes, and must not delete a group before its successor exists.",
  remediationSteps: "Add the new nodes in one update, and remove the old ones in the next.",
  protects: "Nodes and add-ons",
  reports: "The loss of a cluster's last nodes, or of the last that a workload can run on",
  stopsWithNoPreview: "partly",
  level: "mandatory",
  severity: "critical",
  tags: ["nodes"],
  needsState: true,
  checks: [
    onLost([NodeGroup, FargateProfile, ScalingGroup], deletedFirst),
    onLost([NodePool], lastPool, "preview"),
    onDeclared([Cluster], autoModeOff),
    onDeclared([NodeGroup, ScalingGroup], shrinks),
    ...callbacksOf(clustersHaveNodes, workloadsHaveNodes, volumesHaveNodes, podsHaveRoom, hostPortsHaveNodes),
    ...callbacksOf(...nodesCanLaunch),
    onAudit(onlyNamedGroups),
  ],
};

function deletedFirst({ prior }: Loss, plan: Plan): Finding | undefined {
  const loss = removalOnCluster(plan, prior);
  const { before } = snapshotsOf(plan);
  if (
    loss?.op !== "replace" ||
    !loss.deletesFirst ||
    loss.retains ||
    !before.clusterIdOf(prior) ||
    !givesNodes(before, prior)
  )
    return undefined;
  const { cause, fix } = explainLoss(plan, loss);
  return {
    id: "deleted-first",
    resource: loss.desired,
    consequence: `This update deletes ${named(prior)} before its replacement exists. Its pods stop for many minutes, whatever their disruption budgets say.${seemsIdle(prior) ? mayBeIdle(named(prior)) : ""}`,
    cause,
    fix,
    canBeDeliberate: true,
    couldNotTell: seemsIdle(prior),
  };
}

function lastPool({ prior }: Loss, plan: Plan): Finding | undefined {
  const loss = removalOnCluster(plan, prior);
  const { before, after } = snapshotsOf(plan);
  if (!loss || loss.retains || after.at(before.clusterIdOf(prior), NodePool).some(after.isOfToday))
    return undefined;
  const { cause, fix } = explainLoss(plan, loss);
  const consequence = `${editOf(plan, prior)} leaves none of today's NodePools, and Karpenter then terminates every node of that pool.`;
  return {
    id: "last-pool",
    resource: prior,
    consequence,
    cause,
    fix,
    canBeDeliberate: true,
  };
}

function shrinks(group: DesiredResource, plan: Plan): Finding | undefined {
  const prior = plan.priorOf(group);
  const from = prior && sizeOf(prior, "wanted");
  const to = sizeOf(group, "wanted");
  if (
    typeof from !== "number" ||
    typeof to !== "number" ||
    to === 0 ||
    to * 3 > from * 2 ||
    !snapshotsOf(plan).after.clusterIdOf(group)
  )
    return undefined;
  return {
    id: "shrinks",
    resource: group,
    consequence: `Shrinking ${named(group)} stops a third or more of its nodes at once, whatever their pods' disruption budgets say.`,
    cause: `${pathOfSize(group, "wanted").join(".")} falls by a third or more.`,
    fix: phrase`shrink it in smaller steps. If an autoscaler sets the size, list it under ${input("ignoreChanges")}.`,
    onlyWarns: true,
  };
}

function onlyNamedGroups(plan: Plan): Finding[] {
  const snapshot = auditedSnapshot(plan);
  return snapshot.all(Cluster).flatMap((cluster) => {
    const clusterId = idOfCluster(plan, cluster);
    const [group, second] = capacityIn(snapshot, clusterId);
    const name = NodeGroup.is(group) && !second ? textOf(group.inputs.nodeGroupName) : undefined;
    if (!group || !name || (name.startsWith(group.name) && /[0-9a-f]{7}$/.test(name))) return [];
    return {
      id: "only-group",
      resource: group,
      consequence: `This cluster is one edit from an outage: ${named(group)} is the only one of ${nameOfCluster(snapshot, clusterId)}, and its name is fixed.`,
      cause: "a new instance type, subnet or disk size deletes it before its replacement exists.",
      fix: phrase`add a second group, with no ${input("nodeGroupName")}.`,
    };
  });
}

function autoModeOff(cluster: Desired<Cluster>, plan: Plan): Finding | undefined {
  const prior = survivingCluster(plan, cluster);
  const { before, after } = snapshotsOf(plan);
  if (!prior || !isAutoMode(before, prior)) return undefined;
  const { computeConfig } = after.inputs(cluster);
  const isOff = (at(computeConfig, "enabled") ?? false) === false;
  if (
    !isOff &&
    (isSet(at(computeConfig, "nodePools")) || !isSet(at(prior.inputs, "computeConfig", "nodePools")))
  )
    return undefined;
  return {
    id: "auto-mode",
    resource: cluster,
    consequence: `${editOf(plan, cluster)} terminates its Auto Mode nodes${isOff ? ", and deletes its load balancers" : ""}.`,
    cause: isOff ? "computeConfig.enabled is no longer true." : "computeConfig.nodePools becomes empty.",
    fix: "restore it, and move the workloads to other nodes first.",
    canBeDeliberate: true,
  };
}
