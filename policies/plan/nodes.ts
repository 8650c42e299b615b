import { roleName } from "../formats/arn";
import { isKarpenterNodeClass } from "../stack/kinds";
import type { DeployedResource, Resource } from "../stack/resource";
import { at, itemsOf, textAt, type Value } from "../stack/value";
import { accessEntriesOf } from "./access-entries";
import { clusterOfMember, clusterOfObject, upstreamCluster } from "./clusters";
import type { Plan } from "./plan";
import { isDeleted } from "./targets";

/** Deployed nodes that still run after the update, and the IAM role that they sign in with. */
export interface Nodes {
  /** The node group, Fargate profile, instance profile or Karpenter node class. */
  readonly resource: DeployedResource;
  /** An ARN for managed nodes, and only a name for the others. */
  readonly role: string;
  /** EKS maps the roles of managed nodes itself, and gives them access entries. */
  readonly managed: boolean;
  /** Known to belong to the cluster. Otherwise only a mapping of the role says that they do. */
  readonly tied: boolean;
}

const roleIn = ({ inputs }: Resource): Value =>
  inputs.nodeRoleArn ??
  inputs.nodeRole ??
  inputs.podExecutionRoleArn ??
  inputs.role ??
  itemsOf(inputs.roles)[0] ??
  at(inputs, "spec", "role");

/** The role that this resource uses now and goes on using. */
function lastingRole(plan: Plan, prior: DeployedResource): string | undefined {
  const role = roleIn(prior);
  if (typeof role !== "string" || isDeleted(plan, prior) || isRoleLeaving(plan, role)) return undefined;
  const successor = plan.successorOf(prior);
  return !successor || roleIn(successor) === role ? role : undefined;
}

/** Part-way through an update, a role that has not come yet is taken to leave: roles come long before aws-auth. */
export function isRoleLeaving(plan: Plan, role: string): boolean {
  const prior = plan.deployed.ofKind("role").find(({ id }) => id.toLowerCase() === roleName(role));
  if (!prior || prior.external || prior.retainOnDelete) return false;
  const successor = plan.successorOf(prior);
  if (!successor) return !plan.complete || isDeleted(plan, prior);
  const name = textAt(successor.inputs, "name") ?? textAt(successor.inputs, "roleName") ?? prior.id;
  return name !== prior.id;
}

export function nodesOf(plan: Plan, cluster: Resource | undefined): Nodes[] {
  const nodes = (resource: DeployedResource, managed: boolean, tied: boolean): Nodes[] => {
    const role = lastingRole(plan, resource);
    return role ? [{ resource, role, managed, tied }] : [];
  };
  const managed = plan.deployed
    .ofKind("managedNodes")
    .filter((group) => clusterOfMember(plan, group) === cluster);
  const nodeClasses = plan.deployed
    .ofKind("object")
    .filter((object) => isKarpenterNodeClass(object.type) && clusterOfObject(plan, object) === cluster);
  const launchers = plan.deployed.ofKind("launcher");
  return [
    ...managed.flatMap((group) => nodes(group, true, cluster !== undefined)),
    ...nodeClasses.flatMap((nodeClass) => nodes(nodeClass, false, true)),
    ...plan.deployed.ofKind("instanceProfile").flatMap((profile) => {
      const users = launchers.filter(({ dependencies }) => dependencies.includes(profile.urn));
      const staying = users.filter((launcher) => !isDeleted(plan, launcher));
      // A profile that nothing here ever launched is used from elsewhere.
      if (users.length > 0 && staying.length === 0) return [];
      const tied = staying.some(
        (launcher) =>
          plan.parentOf(launcher)?.type.startsWith("eks:") && upstreamCluster(plan, launcher) === cluster,
      );
      return nodes(profile, false, tied);
    }),
  ];
}

/** The names of the roles whose nodes get in through access entries, once the cluster takes those. */
export function rolesWithNodeEntries(plan: Plan, cluster: Resource | undefined): Set<string> {
  const entries = accessEntriesOf(plan, cluster).filter(({ isForNodes }) => isForNodes);
  const managed = nodesOf(plan, cluster).filter((nodes) => nodes.managed);
  return new Set(
    [...entries.map(({ principal }) => principal), ...managed.map(({ role }) => role)].map(roleName),
  );
}
