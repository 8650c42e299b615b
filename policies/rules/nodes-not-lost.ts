import {
  CAPACITY,
  hasFailed,
  hasNodesAfter,
  hasRoom,
  isAutoMode,
  keepsAPool,
  seemsIdle,
  siteOfCapacity,
  zeroedBy,
} from "../eks/capacity";
import { survivingCluster } from "../eks/cluster-fate";
import { isDoomed, isElsewhere, lossOnCluster, type Site } from "../eks/site";
import { lossStory, OTHER_STACKS, siteName } from "../explain/loss-story";
import { clusterName, named } from "../explain/wording";
import type { Desired, DesiredResource, Resource } from "../model/resource";
import { at } from "../model/value";
import type { Plan } from "../plan/plan";
import type { Loss } from "../plan/step";
import { isNative } from "../providers/aws/aws-type";
import { Cluster } from "../providers/aws/cluster";
import { ScalingGroup } from "../providers/aws/compute";
import { FargateProfile, NodeGroup } from "../providers/aws/eks";
import { isSet } from "../providers/aws/replaces";
import { NodePool } from "../providers/kubernetes/cluster-wide";
import { type Finding, onDeclared, onLost, type Rule, type Story } from "../rule";

export const nodesNotLost: Rule = {
  name: "nodes-not-lost",
  displayName: "Nodes are not lost",
  description:
    "An update must leave a running cluster with nodes, and must not delete a group before its successor exists.",
  remediationSteps: "Add the new nodes in one update, and remove the old ones in the next.",
  protects: "Nodes and add-ons",
  reports: "The loss of a cluster's last nodes",
  stopsWithNoPreview: "partly",
  level: "advisory",
  recommended: "mandatory",
  severity: "critical",
  tags: ["nodes"],
  needsState: true,
  checks: [
    onLost([NodeGroup, FargateProfile, ScalingGroup], deletedFirst),
    onLost(CAPACITY, lastOne, "preview"),
    onDeclared([NodeGroup, ScalingGroup], scaledAway, "preview"),
    onDeclared([Cluster], autoModeOff),
  ],
};

/** The cluster whose running nodes these are, if it outlives the update. */
function lastingSite(plan: Plan, prior: Resource): Site | undefined {
  const site = siteOfCapacity(plan, prior);
  return hasRoom(prior) && !hasFailed(prior) && !isDoomed(plan, site) ? site : undefined;
}

function noNodes(plan: Plan, site: Site, resource: Resource): Omit<Finding, "id" | keyof Story> {
  const doubt = isElsewhere(site) ? ` ${OTHER_STACKS}` : "";
  const consequence = `This update leaves ${siteName(plan, site)} with no nodes${doubt && " from this stack"}, so every pod stops.${doubt}`;
  return { resource, consequence, canBeDeliberate: true, onlyWarns: isElsewhere(site) };
}

function deletedFirst(loss: Loss, plan: Plan): Finding | undefined {
  if (loss.op !== "replace" || !loss.deletesFirst || loss.retains || !lastingSite(plan, loss.prior))
    return undefined;
  const { cause, fix } = lossStory(plan, loss);
  return unlessIdle(loss, {
    id: "deleted-first",
    resource: loss.desired,
    consequence: `This update deletes ${named(loss.prior)} before its replacement exists. Its pods stop for many minutes, whatever their disruption budgets say.`,
    cause,
    fix: `${fix} To make the change, add a second group under another name, and remove this one in a later update.`,
    canBeDeliberate: true,
  });
}

function unlessIdle({ prior }: Loss, finding: Finding): Finding {
  if (!seemsIdle(prior)) return finding;
  const doubt = `Could not tell whether ${named(prior)} has nodes: its size is 0, but an autoscaler may have raised it.`;
  return { ...finding, consequence: `${doubt} If so: ${finding.consequence}`, couldNotTell: true };
}

function lastOne({ prior }: Loss, plan: Plan): Finding | undefined {
  const loss = lossOnCluster(plan, prior);
  const site = loss && !loss.retains ? lastingSite(plan, prior) : undefined;
  if (!loss || site === undefined) return undefined;
  if (NodePool.is(prior) && !keepsAPool(plan, site)) {
    const { cause, fix } = lossStory(plan, loss);
    const consequence = `This update deletes the last of today's NodePools, and Karpenter then terminates every node of ${named(loss.prior)}.`;
    return {
      id: "last-pool",
      resource: loss.prior,
      consequence,
      cause,
      fix: `${fix} To change pools, deploy the new one first.`,
      canBeDeliberate: true,
    };
  }
  return hasNodesAfter(plan, site)
    ? undefined
    : unlessIdle(loss, { id: "last", ...noNodes(plan, site, loss.prior), ...lossStory(plan, loss) });
}

function scaledAway(group: DesiredResource, plan: Plan): Finding | undefined {
  const input = zeroedBy(plan, group);
  const site = input && siteOfCapacity(plan, group);
  if (!site || isDoomed(plan, site) || hasNodesAfter(plan, site)) return undefined;
  return {
    id: "zero",
    ...noNodes(plan, site, group),
    cause: `${input} of ${named(group)} changes to 0.`,
    fix: "keep it above 0. If an autoscaler sets the size, list it under ignoreChanges.",
  };
}

function autoModeOff(cluster: Desired<Cluster>, plan: Plan): Finding | undefined {
  const prior = survivingCluster(plan, cluster);
  const { computeConfig } = cluster.inputs;
  // The aws provider leaves Auto Mode as it is when the block goes.
  if (!prior || !isAutoMode(prior) || (computeConfig === undefined && !isNative(cluster))) return undefined;
  const isOff = (at(computeConfig, "enabled") ?? false) === false;
  if (
    !isOff &&
    (isSet(at(computeConfig, "nodePools")) || !isSet(at(prior.inputs, "computeConfig", "nodePools")))
  )
    return undefined;
  return {
    id: "auto-mode",
    resource: cluster,
    consequence: `This update terminates the Auto Mode nodes of ${clusterName(plan, cluster)}${isOff ? ", and deletes its load balancers" : ""}.`,
    cause: isOff ? "computeConfig.enabled is no longer true." : "computeConfig.nodePools becomes empty.",
    fix: "restore it, and move the workloads to other nodes first.",
    canBeDeliberate: true,
  };
}
