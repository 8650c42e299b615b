// What becomes of today's nodes, for the rules about a write of aws-auth, which comes before new nodes are up.
import { roleName } from "../../formats/arn";
import type { NodeIdentity } from "../../formats/node-identity";
import { snapshotsOf } from "../../inventory/snapshot";
import { clusterAt, type ClusterId } from "../../locate/cluster-id";
import { groupBy } from "../../model/group-by";
import type { Resource } from "../../model/resource";
import { itemsOf, textOf, type Value } from "../../model/value";
import { perPlanState } from "../../plan/memo";
import type { Plan } from "../../plan/plan";
import { stepOf } from "../../plan/predict";
import { isPending } from "../../plan/step";
import type { Cluster } from "../../providers/aws/cluster";
import { LaunchConfiguration, LaunchTemplate } from "../../providers/aws/compute";
import { FargateProfile, NodeGroup } from "../../providers/aws/eks";
import { InstanceProfile } from "../../providers/aws/iam";
import { ROLE } from "../../providers/aws/object-kinds";
import { NodeClass } from "../../providers/kubernetes/karpenter";
import { nodesOf } from "../nodes/nodes";
import { entriesOn } from "./principals";

export interface NodeLifecycle {
  /** The node group, Fargate profile, instance profile or Karpenter node class. */
  readonly resource: Resource;
  /** An ARN for managed nodes, and only a name for the others. */
  readonly role: string;
  readonly managedAs?: NodeIdentity;
  /** Known to belong to the cluster. Otherwise only a mapping of the role says that they do. */
  readonly tied: boolean;
  /** Nodes that move to another role need the old one until their successors are up. */
  readonly lifecycle: "stay" | "move" | "leave";
}

function roleIn(resource: Resource): Value {
  if (NodeGroup.is(resource)) return resource.inputs.nodeRoleArn;
  if (FargateProfile.is(resource)) return resource.inputs.podExecutionRoleArn;
  if (InstanceProfile.is(resource)) return resource.inputs.role ?? itemsOf(resource.inputs.roles)[0];
  return NodeClass.is(resource) && typeof resource.inputs.spec === "object"
    ? resource.inputs.spec.role
    : undefined;
}

/** A role that has not come yet is taken to leave: roles come long before aws-auth. */
export function isRoleLeaving(plan: Plan, role: string, near: Resource): boolean {
  const { before, after } = snapshotsOf(plan);
  const [key] = before.inventory.keysIn(ROLE, role, near);
  const prior = before.get(key);
  if (prior?.side !== "deployed" || prior.external || prior.retainOnDelete) return false;
  return isPending(stepOf(plan, prior)) || after.lacks(key) !== undefined;
}

/** Managed nodes and node classes are under their cluster, and instance profiles under none. */
const lifecyclesByCluster = perPlanState((plan) => {
  const { before, after } = snapshotsOf(plan);
  // A profile that nothing here ever launched is used from elsewhere.
  const idle = before
    .all(InstanceProfile)
    .filter(
      (profile) => before.users(before.keyOf(profile), LaunchTemplate, LaunchConfiguration).length === 0,
    );
  const all = [
    ...before.all(NodeGroup, FargateProfile, NodeClass, LaunchTemplate, LaunchConfiguration),
    ...idle,
  ].flatMap((maker) => nodesOf(before, maker) ?? []);
  const lifecycles = [...groupBy(all, ({ resource }) => resource)].flatMap(([resource, alike]) => {
    const role = textOf(roleIn(resource));
    const lasting = alike
      .flatMap(({ maker }) => after.now(maker) ?? [])
      .flatMap((maker) => nodesOf(after, maker) ?? []);
    const moves =
      lasting.some((nodes) => nodes.role !== alike[0]?.role) || isRoleLeaving(plan, role ?? "", resource);
    const lifecycle: NodeLifecycle["lifecycle"] = lasting.length === 0 ? "leave" : moves ? "move" : "stay";
    return role
      ? {
          resource,
          role,
          lifecycle,
          managedAs: alike[0]?.managedAs,
          clusterIds: alike.map(({ clusterId }) => clusterId),
        }
      : [];
  });
  return groupBy(lifecycles, ({ resource, clusterIds }) =>
    InstanceProfile.is(resource) ? "any" : clusterAt(plan, clusterIds[0]),
  );
});

export function lifecyclesOn(plan: Plan, cluster: Cluster | undefined): NodeLifecycle[] {
  const isOn = (clusterId: ClusterId | undefined): boolean =>
    cluster !== undefined && clusterAt(plan, clusterId) === cluster;
  return [cluster, "any" as const]
    .flatMap((key) => lifecyclesByCluster(plan, undefined).get(key) ?? [])
    .map(({ clusterIds, ...nodes }) => ({
      ...nodes,
      tied: NodeClass.is(nodes.resource) || clusterIds.some(isOn),
    }));
}

/** The nodes that the cluster depends on while aws-auth is written. If new ones replace them all, those that leave do too. */
export function nodesInService(
  plan: Plan,
  cluster: Cluster | undefined,
  all: readonly NodeLifecycle[],
): NodeLifecycle[] {
  const lasting = all.filter(({ lifecycle }) => lifecycle !== "leave");
  const { after } = snapshotsOf(plan);
  const arrives = (each: Resource): boolean =>
    !plan.pairOf(each).prior &&
    (InstanceProfile.is(each) || clusterAt(plan, after.clusterIdOf(each)) === cluster);
  if (lasting.length > 0 || !plan.program.of(NodeGroup, FargateProfile, InstanceProfile).some(arrives))
    return lasting;
  return all.map((nodes) => ({ ...nodes, lifecycle: "move" }));
}

/** The names of the roles whose nodes get in through access entries, once the cluster takes those. */
export function rolesWithNodeEntries(plan: Plan, cluster: Cluster | undefined): Set<string> {
  const entries = entriesOn(plan, cluster).filter(({ isForNodes }) => isForNodes);
  const managed = lifecyclesOn(plan, cluster).filter(({ managedAs }) => managedAs);
  return new Set(
    [...entries.map(({ principal }) => principal), ...managed.map(({ role }) => role)].map(roleName),
  );
}
