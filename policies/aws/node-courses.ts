// What becomes of today's nodes, for the rules about a write of aws-auth, which comes before new nodes are up.
import { roleName } from "../formats/arn";
import type { NodeIdentity } from "../formats/node-identity";
import { clusterAt, type Site } from "../locate/site";
import { groupBy } from "../model/group-by";
import type { Resource } from "../model/resource";
import { itemsOf, textOf, type Value } from "../model/value";
import { perPlanState } from "../plan/memo";
import type { Plan } from "../plan/plan";
import { stepOf } from "../plan/predict";
import { isPending } from "../plan/step";
import type { Cluster } from "../providers/aws/cluster";
import { Launcher, LaunchTemplate } from "../providers/aws/compute";
import { FargateProfile, NodeGroup } from "../providers/aws/eks";
import { InstanceProfile } from "../providers/aws/iam";
import { ROLE } from "../providers/aws/things";
import { NodeClass } from "../providers/kubernetes/karpenter";
import { worldsOf } from "../world/world";
import { entriesOn } from "./access";
import { nodesOf } from "./nodes";

export interface Course {
  /** The node group, Fargate profile, instance profile or Karpenter node class. */
  readonly resource: Resource;
  /** An ARN for managed nodes, and only a name for the others. */
  readonly role: string;
  readonly managedAs?: NodeIdentity;
  /** Known to belong to the cluster. Otherwise only a mapping of the role says that they do. */
  readonly tied: boolean;
  /** Nodes that move to another role need the old one until their successors are up. */
  readonly course: "stay" | "move" | "leave";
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
  const { before, after } = worldsOf(plan);
  const [key] = before.things.keysIn(ROLE, role, near);
  const prior = before.thing(key);
  if (prior?.side !== "deployed" || prior.external || prior.retainOnDelete) return false;
  return isPending(stepOf(plan, prior)) || after.lacks(key) !== undefined;
}

/** Managed nodes and node classes are under their cluster, and instance profiles under none. */
const coursesByCluster = perPlanState((plan) => {
  const { before, after } = worldsOf(plan);
  // A profile that nothing here ever launched is used from elsewhere.
  const idle = before
    .all(InstanceProfile)
    .filter((profile) => before.users(before.keyOf(profile), LaunchTemplate, Launcher).length === 0);
  const all = [
    ...before.all(NodeGroup, FargateProfile, NodeClass, LaunchTemplate, Launcher),
    ...idle,
  ].flatMap((maker) => nodesOf(before, maker) ?? []);
  const courses = [...groupBy(all, ({ resource }) => resource)].flatMap(([resource, alike]) => {
    const role = textOf(roleIn(resource));
    const lasting = alike
      .flatMap(({ maker }) => after.now(maker) ?? [])
      .flatMap((maker) => nodesOf(after, maker) ?? []);
    const moves =
      lasting.some((nodes) => nodes.role !== alike[0]?.role) || isRoleLeaving(plan, role ?? "", resource);
    const course: Course["course"] = lasting.length === 0 ? "leave" : moves ? "move" : "stay";
    return role
      ? { resource, role, course, managedAs: alike[0]?.managedAs, sites: alike.map(({ site }) => site) }
      : [];
  });
  return groupBy(courses, ({ resource, sites }) =>
    InstanceProfile.is(resource) ? "any" : clusterAt(plan, sites[0]),
  );
});

export function coursesOn(plan: Plan, cluster: Cluster | undefined): Course[] {
  const isOn = (site: Site | undefined): boolean =>
    cluster !== undefined && clusterAt(plan, site) === cluster;
  return [cluster, "any" as const]
    .flatMap((key) => coursesByCluster(plan, undefined).get(key) ?? [])
    .map(({ sites, ...nodes }) => ({ ...nodes, tied: NodeClass.is(nodes.resource) || sites.some(isOn) }));
}

/** The nodes that the cluster depends on while aws-auth is written. If all give way to new ones, those that leave do too. */
export function nodesInService(plan: Plan, cluster: Cluster | undefined, all: readonly Course[]): Course[] {
  const lasting = all.filter(({ course }) => course !== "leave");
  const { after } = worldsOf(plan);
  const arrives = (each: Resource): boolean =>
    !plan.pairOf(each).prior && (InstanceProfile.is(each) || clusterAt(plan, after.siteOf(each)) === cluster);
  if (lasting.length > 0 || !plan.program.of(NodeGroup, FargateProfile, InstanceProfile).some(arrives))
    return lasting;
  return all.map((nodes) => ({ ...nodes, course: "move" }));
}

/** The names of the roles whose nodes get in through access entries, once the cluster takes those. */
export function rolesWithNodeEntries(plan: Plan, cluster: Cluster | undefined): Set<string> {
  const entries = entriesOn(plan, cluster).filter(({ isForNodes }) => isForNodes);
  const managed = coursesOn(plan, cluster).filter(({ managedAs }) => managedAs);
  return new Set(
    [...entries.map(({ principal }) => principal), ...managed.map(({ role }) => role)].map(roleName),
  );
}
