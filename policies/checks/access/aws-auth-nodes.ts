import { principalKey, roleName, withoutPath } from "../../formats/arn";
import { isNodeMapping, type Mapping } from "../../formats/aws-auth";
import { identityUnder, mayRepair, type NodeIdentity, shortfall } from "../../formats/node-identity";
import type { Plan } from "../../plan/plan";
import { stepOf } from "../../plan/predict";
import { isPending } from "../../plan/step";
import { type AwsAuthWrite, missingFrom } from "./aws-auth-write";
import {
  type NodeLifecycle,
  lifecyclesOn,
  isRoleLeaving,
  nodesInService,
  rolesWithNodeEntries,
} from "./node-lifecycles";

/** A role whose nodes a write of aws-auth cuts off. */
export interface CutOff {
  /** Absent where only the mapping says that there are nodes. */
  readonly nodes?: NodeLifecycle;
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
  const entered = mode === "CONFIG_MAP" ? new Set() : rolesWithNodeEntries(plan, cluster);
  const all = lifecyclesOn(plan, cluster);
  const known = new Set(all.map(({ role }) => roleName(role)));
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
  const seen = nodesInService(plan, cluster, all)
    .filter((nodes) => !mayLeaveWithRole(plan, write, nodes))
    .flatMap((nodes) => needsOf(nodes, before));

  const entries = new Map(after.map((mapping) => [mapping.principal, mapping]));
  return [...seen, ...unseen].flatMap((each: Need): CutOff[] => {
    const need = {
      ...each,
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

function needsOf(nodes: NodeLifecycle, before: readonly Mapping[]): Need[] {
  const { role, managedAs, tied } = nodes;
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
  { role, resource }: NodeLifecycle,
): boolean {
  if (!isPending(stepOf(plan, resource)) || !isRoleLeaving(plan, role, resource)) return false;
  // eslint-disable-next-line no-restricted-syntax -- no wait fits: the rest of this check must run in every update
  return !plan.lacksPreview || !missingFrom(after, before).some(isNodeMapping);
}
