import { entriesOn, rolesWithNodeEntries } from "../../checks/access/principals";
import { belongsTo, nodesNear, nodesNow, type NodesWithArn } from "../../checks/nodes/nodes";
import { principalKey, roleName, withoutPath } from "../../formats/arn";
import { isNodeMapping, type Mapping } from "../../formats/aws-auth";
import { identityUnder, mayRepair, type NodeIdentity, shortfall } from "../../formats/node-identity";
import { type AwsAuthWrite, missingFrom, unmanagedMappings } from "../../inventory/aws-auth/write";
import { snapshotsOf } from "../../inventory/snapshot";
import type { Resource } from "../../model/resource";
import type { Plan } from "../../plan/plan";
import { stepOf } from "../../plan/predict";
import { isPending } from "../../plan/step";
import type { Cluster } from "../../providers/aws/cluster";
import { FargateProfile, NodeGroup } from "../../providers/aws/eks";
import { InstanceProfile } from "../../providers/aws/iam";
import { ROLE } from "../../providers/aws/object-kinds";

/** A role whose nodes a write of aws-auth cuts off. */
export interface CutOff {
  /** Absent where only the mapping says that there are nodes. */
  readonly nodes?: NodesWithArn;
  /** They move to another role, or new nodes replace them all. They need the old role until their successors are up. */
  readonly areMoving?: boolean;
  readonly arn: string;
  readonly needed: NodeIdentity;
  /** `unlisted`: EKS added the entry, and the program never had it. `hidden`: the new text cannot be seen yet. */
  readonly how: "dropped" | "unlisted" | "broken" | "hidden";
  readonly lacks: readonly string[];
  /** The program has not come to the nodes, so nothing shows yet whether they stay. */
  readonly mayBeLeaving: boolean;
  /** Only the nodes' own settings show which of two usual usernames they need. */
  readonly mayBeRepair?: boolean;
}

type Need = Pick<CutOff, "nodes" | "arn" | "needed"> & {
  readonly wasListed: boolean;
  readonly today?: Mapping;
};

export function cutOffBy(plan: Plan, write: AwsAuthWrite): CutOff[] {
  if (!write.written.includes("mapRoles")) return [];
  const { cluster, mode, before, after } = write;
  const snapshot = snapshotsOf(plan).after;
  const entered = mode === "CONFIG_MAP" ? new Set() : rolesWithNodeEntries(snapshot, cluster);
  const all = nodesNear(snapshot.today, cluster);
  const lasting = all.filter((nodes) => nodesNow(snapshot, nodes));
  const areAllReplaced = lasting.length === 0 && gainsNodes(plan, cluster);
  const known = new Set(all.map(({ roleArn }) => roleName(roleArn)));
  const unseen = before
    .filter(
      (mapping) =>
        isNodeMapping(mapping) &&
        !known.has(roleName(mapping.arn)) &&
        !isRoleLeaving(plan, mapping.arn, write.desired),
    )
    .map((mapping) => ({
      arn: mapping.arn,
      needed: identityUnder(mapping),
      today: mapping,
      wasListed: true,
    }));
  const seen = (areAllReplaced ? all : lasting)
    .filter((nodes) => !mayLeaveWithRole(plan, write, nodes))
    .flatMap((nodes) => needsOf(nodes, belongsTo(snapshot, nodes, cluster), before));

  const entries = new Map(after.map((mapping) => [mapping.principal, mapping]));
  return [...seen, ...unseen].flatMap((each: Need): CutOff[] => {
    const { nodes } = each;
    const need = {
      ...each,
      areMoving:
        nodes &&
        (nodesNow(snapshot, nodes)?.role !== nodes.role ||
          isRoleLeaving(plan, nodes.roleArn, nodes.resource)),
      mayBeLeaving: each.nodes !== undefined && isPending(stepOf(plan, each.nodes.resource)),
    };
    if (entered.has(roleName(need.arn))) return [];
    // Text that is not known yet cannot refer to a role that goes. For any other role it is judged during the update.
    if (write.hidden.includes("mapRoles"))
      return need.nodes && isRoleLeaving(plan, need.arn, write.desired)
        ? [{ ...need, how: "hidden", lacks: [] }]
        : [];
    const entry = entries.get(principalKey(need.arn));
    if (!entry) return [{ ...need, how: need.wasListed ? "dropped" : "unlisted", lacks: [] }];
    const lacks = shortfall(entry, need.needed, need.today);
    const mayBeRepair = need.today !== undefined && mayRepair(entry, need.needed);
    return lacks.length > 0 ? [{ ...need, how: "broken", lacks, mayBeRepair }] : [];
  });
}

/** A role that has not come yet is taken to leave: roles come long before aws-auth. */
export function isRoleLeaving(plan: Plan, role: string, near: Resource): boolean {
  const { before, after } = snapshotsOf(plan);
  const [key] = before.inventory.keysIn(ROLE, role, near);
  const prior = before.get(key);
  if (prior?.side !== "deployed" || prior.external || prior.retainOnDelete) return false;
  return isPending(stepOf(plan, prior)) || after.lacks(key) !== undefined;
}

function gainsNodes(plan: Plan, cluster: Cluster | undefined): boolean {
  const { after } = snapshotsOf(plan);
  return plan.program
    .of(NodeGroup, FargateProfile, InstanceProfile)
    .some(
      (each) =>
        !plan.priorOf(each) &&
        (InstanceProfile.is(each) || after.clusterAt(after.clusterIdOf(each)) === cluster),
    );
}

function needsOf(nodes: NodesWithArn, tied: boolean, before: readonly Mapping[]): Need[] {
  const { roleArn: role, managedAs } = nodes;
  if (managedAs) {
    const wasListed = before.some(({ principal }) => principal === principalKey(role));
    // State shows the entries that EKS added only after a refresh, so their roles count as mapped anyway.
    return tied || wasListed ? [{ nodes, arn: withoutPath(role), needed: managedAs, wasListed }] : [];
  }
  // An instance profile may just as well belong to a bastion, which its mapping would show.
  return before
    .filter(
      (mapping) => mapping.principal.endsWith(`:role/${roleName(role)}`) && (tied || isNodeMapping(mapping)),
    )
    .map((mapping) => ({
      nodes,
      arn: mapping.arn,
      needed: identityUnder(mapping),
      today: mapping,
      wasListed: true,
    }));
}

/**
 * Part-way through an update, nothing shows whether nodes leave along with their role. A preview has judged that
 * already. With none, they are taken to leave unless the write maps another role for nodes.
 */
function mayLeaveWithRole(
  plan: Plan,
  { before, after }: AwsAuthWrite,
  { roleArn: role, resource }: NodesWithArn,
): boolean {
  if (!isPending(stepOf(plan, resource)) || !isRoleLeaving(plan, role, resource)) return false;
  // eslint-disable-next-line no-restricted-syntax -- no wait fits: the rest of this check must run in every update
  return !plan.lacksPreview || !missingFrom(after, before).some(isNodeMapping);
}

export type Unmanaged = ReturnType<typeof unmanagedMappings>[number];

/** Those that someone else has added and this write drops, unless they get in another way or their nodes or role leave. */
export function unmanagedDroppedBy(plan: Plan, write: AwsAuthWrite): Unmanaged[] {
  const unmanaged = write.cannotHarm ? [] : unmanagedMappings(plan, write);
  if (unmanaged.length === 0) return [];
  const { cluster, mode, hidden, desired } = write;
  const { before, after } = snapshotsOf(plan);
  const kept = new Set(write.after.map(({ principal }) => principal));
  const entered = new Set(
    mode === "CONFIG_MAP" ? [] : entriesOn(after, cluster).map(({ principal }) => principal),
  );
  // The rest of this check judges the nodes that a stack declares.
  const ofOwnNodes = new Set(
    nodesNear(before, cluster)
      .filter(({ managedAs }) => managedAs)
      .map(({ roleArn }) => principalKey(roleArn)),
  );
  return unmanaged.filter(
    ({ key, mapping: { principal, arn } }) =>
      (hidden.includes(key) || !kept.has(principal)) &&
      !entered.has(principal) &&
      !ofOwnNodes.has(principal) &&
      !isRoleLeaving(plan, arn, desired),
  );
}
