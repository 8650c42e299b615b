import type { DeployedResource, Resource } from "../model/resource";
import { at, itemsOf, type Path, textAt, type Value, valueAt } from "../model/value";
import { isIgnored } from "../plan/inputs";
import { groupBy, perPlanState } from "../plan/memo";
import type { Plan } from "../plan/plan";
import { replacementOf } from "../plan/predict";
import type { Cluster } from "../providers/aws/cluster";
import { CloudFormationStack, ScalingGroup } from "../providers/aws/compute";
import { FargateProfile, NodeGroup } from "../providers/aws/eks";
import { isSet } from "../providers/aws/replaces";
import { NodeClass, NodePool } from "../providers/kubernetes/cluster-wide";
import { clusterNamed, clusterOfObject, upstreamCluster } from "./clusters";
import { locationOf } from "./objects";
import { clusterAt, type Site, siteOf } from "./site";
import { goes, lastingUsers } from "./usage";

const CLUSTER_TAG = /^kubernetes\.io\/cluster\/(.+)$/;

/** The cluster of a self-managed group of nodes: from its tag, or from the eks component that made it. */
export function siteOfGroup(plan: Plan, group: Resource): Site | undefined {
  const tags = ScalingGroup.is(group) ? itemsOf(group.inputs.tags) : [];
  const [name] = tags.flatMap((tag) => CLUSTER_TAG.exec(textAt(tag, "key") ?? "")?.[1] ?? []);
  if (name) return clusterNamed(plan, group, name) ?? name;
  const isOwn = /^eks:index:(?:Cluster|NodeGroup(?:V2)?)$/.test(plan.parentOf(group)?.type ?? "");
  return isOwn ? upstreamCluster(plan, group) : undefined;
}

const groupsByDependency = perPlanState((plan) =>
  groupBy(
    plan.deployed
      .of(ScalingGroup, CloudFormationStack)
      .flatMap((group) => group.dependencies.map((urn) => ({ urn, group }))),
    ({ urn }) => urn,
  ),
);

/** The cluster whose nodes start from this template or configuration. */
export function siteOfLauncher(plan: Plan, launcher: DeployedResource): Site | undefined {
  if (NodeClass.is(launcher)) return clusterOfObject(plan, launcher);
  const managed = lastingUsers(plan, launcher.id).find(NodeGroup.is);
  if (managed) return siteOf(plan, managed);
  const groups = groupsByDependency(plan, undefined).get(launcher.urn) ?? [];
  return groups.map(({ group }) => siteOfGroup(plan, group)).find(Boolean);
}

/** Something that gives a cluster nodes. An instance profile alone does not. */
export function siteOfCapacity(plan: Plan, resource: Resource): Site | undefined {
  if (NodeGroup.is(resource) || FargateProfile.is(resource)) return siteOf(plan, resource);
  if (NodePool.is(resource)) return clusterOfObject(plan, resource) ?? locationOf(plan, resource);
  return siteOfGroup(plan, resource);
}

export const CAPACITY = [NodeGroup, FargateProfile, ScalingGroup, CloudFormationStack, NodePool] as const;

export const capacityBySite = perPlanState((plan) =>
  groupBy(plan.latestOf(...CAPACITY), (each) => siteOfCapacity(plan, each)),
);

function sizesOf(
  group: Resource | undefined,
): Record<"most" | "wanted", { readonly path: Path; readonly size: Value }> {
  const [most, wanted]: Path[] = NodeGroup.is(group)
    ? [
        ["scalingConfig", "maxSize"],
        ["scalingConfig", "desiredSize"],
      ]
    : [["maxSize"], ["desiredCapacity"]];
  const read = (path: Path = []): { path: Path; size: Value } => ({
    path,
    size: valueAt(group?.inputs, path),
  });
  return { most: read(most), wanted: read(wanted) };
}

/** The input with which this update scales a running group to zero. An autoscaler may raise a `desiredSize` that stays 0. */
export function zeroedBy(plan: Plan, group: Resource): string | undefined {
  const { prior, desired } = plan.pairOf(group);
  const [before, after] = [sizesOf(prior), sizesOf(desired)];
  if (!prior || !desired || before.most.size === 0 || hasFailed(prior)) return undefined;
  const key = (["most", "wanted"] as const).find(
    (each) => after[each].size === 0 && before[each].size !== 0 && !isIgnored(desired, after[each].path),
  );
  return key && after[key].path.join(".");
}

export const hasRoom = (group: Resource): boolean => sizesOf(group).most.size !== 0;

/** A group or profile that EKS could not create has never run a pod. */
export const hasFailed = (group: Resource | undefined): boolean =>
  (NodeGroup.is(group) || FargateProfile.is(group)) && group.outputs.status === "CREATE_FAILED";

/** State shows no nodes in it, though an autoscaler may have added some since. */
export const seemsIdle = (group: DeployedResource): boolean =>
  [group.inputs, group.outputs].every((props) => (valueAt(props, sizesOf(group).wanted.path) ?? 0) === 0) &&
  sizesOf(group).wanted.size === 0;

export const isAutoMode = ({ inputs }: Cluster): boolean => at(inputs, "computeConfig", "enabled") === true;

/** The groups and profiles that give a cluster nodes after the update. */
export const capacityAfter = perPlanState((plan, site: Site): Resource[] =>
  (capacityBySite(plan, undefined).get(site) ?? []).filter(
    (each) =>
      (each.side === "desired" || !goes(plan, each)) &&
      hasRoom(each) &&
      !zeroedBy(plan, each) &&
      !staysFailed(plan, each),
  ),
);

const staysFailed = (plan: Plan, group: Resource): boolean =>
  hasFailed(plan.pairOf(group).prior) && !replacementOf(plan, group);

export function hasNodesAfter(plan: Plan, site: Site): boolean {
  const cluster = clusterAt(site);
  const hasBuiltInPools =
    cluster && isAutoMode(cluster) && isSet(at(cluster.inputs, "computeConfig", "nodePools"));
  return hasBuiltInPools === true || capacityAfter(plan, site).length > 0;
}

/** Whether any NodePool that is deployed on the cluster lasts. */
export const keepsAPool = perPlanState((plan, site: Site): boolean =>
  capacityAfter(plan, site).some(
    (each) => NodePool.is(each) && plan.pairOf(each).prior !== undefined && !goes(plan, each),
  ),
);
