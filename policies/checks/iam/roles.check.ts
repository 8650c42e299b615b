import { itOr, named } from "../../explain/wording";
import { trustsService } from "../../formats/trust-policy";
import type { Snapshot } from "../../inventory/snapshot";
import type { Resource } from "../../model/resource";
import { contains, isOpaque, SEALED, UNKNOWN } from "../../model/value";
import { Cluster } from "../../providers/aws/cluster";
import { Addon } from "../../providers/aws/eks";
import { Attachment, Role } from "../../providers/aws/iam";
import { defineCheck, fail, GONE, NOT_VISIBLE, pass, prefixed, type Result, type Results } from "../check";
import { ofNodes } from "../nodes/node-subjects";
import { NODE_MAKERS } from "../nodes/nodes";
import {
  type Grant,
  grantsOf,
  managedFamily,
  managedGrantsOf,
  managedName,
  type Permission,
  type RoleUse,
  roleUsesOf,
} from "./role-policies";

const ADMINISTRATOR = "AdministratorAccess";

function hasPermission(
  snapshot: Snapshot,
  use: RoleUse,
  old: RoleUse | undefined,
  { policies, without, isRetried }: Permission,
): Result {
  const gives = ({ arn }: Grant): boolean => [...policies, ADMINISTRATOR].includes(managedFamily(arn) ?? "");
  const managed = managedGrantsOf(snapshot, use.role);
  const giving = [...policies, ADMINISTRATOR].flatMap((policy) => managed.get(policy) ?? []);
  if (giving.length > 0) return pass(...giving.map(({ giver }) => giver));
  const grants = grantsOf(snapshot, use.role);
  const before = grantsOf(snapshot.today, old?.role);
  const role = snapshot.get(use.role);
  if (!role && grantsOf(snapshot.today, use.role).length === 0) return NOT_VISIBLE;
  const policy = managedName(before.find(gives)?.arn) ?? policies[0];
  const known = new Set(before.map(({ giver, arn }) => JSON.stringify([giver.urn, arn])));
  const isInDoubt = grants.some(
    ({ giver, arn, isCustom }) => isCustom && !known.has(JSON.stringify([giver.urn, arn])),
  );
  const isListed = before.some((grant) => gives(grant) && !Attachment.is(grant.giver));
  const isSwapped = old?.role !== use.role;
  const userOf = (who: string): string =>
    use.name === "nodes" && Cluster.is(use.resource) ? `the Auto Mode nodes of ${who}` : who;
  const unless = isInDoubt ? ", unless its new custom policy grants the same" : "";
  return fail({
    id: (culprit) => (Role.is(culprit) ? `policy:${policy}` : "policy"),
    consequence: (who, edit, culprit) =>
      before.some(gives) && !isSwapped
        ? `This update detaches ${policy} from the role of ${userOf(who)}, which then ${without}${unless}.`
        : `${edit} leaves ${userOf(itOr(who, use.resource, culprit))} with a role that lacks ${policy}, so it ${without}${unless}.`,
    fault:
      role && !grants.some(({ isCustom }) => isCustom)
        ? (who): string => `The role of ${userOf(who)} lacks ${policy}, and so ${without}.`
        : undefined,
    affected: [use.resource],
    through: [use.resource],
    onlyWarns: isInDoubt,
    survivesGap: isRetried,
    cause: isSwapped
      ? "it gets another role, which lacks that policy."
      : isListed
        ? "managedPolicyArns, or another list of the role's policies, no longer has it."
        : "nothing attaches it to the role.",
    fix: `attach ${policy} to the role${isSwapped ? " first" : ""}.`,
  });
}

/** With no managed policy for a permission, one of the role's own may be what gives it. */
function keepsCustomPolicies(snapshot: Snapshot, use: RoleUse): Result | undefined {
  const isAttached = (policy: string): boolean =>
    [snapshot.today, snapshot].some((each) => managedGrantsOf(each, use.role).has(policy));
  const unmet = use.permissions.find(({ policies }) => !policies.some(isAttached));
  if (!unmet || isAttached(ADMINISTRATOR)) return undefined;
  const custom = grantsOf(snapshot.today, use.role).filter(({ isCustom }) => isCustom);
  const kept = new Set(grantsOf(snapshot, use.role).map(({ arn }) => arn));
  const lost = custom.filter(({ giver, arn }) => (arn === undefined ? !snapshot.now(giver) : !kept.has(arn)));
  if (lost.length === 0) return pass(...custom.map(({ giver }) => giver));
  return fail({
    id: "policy",
    by: lost.map(({ giver }) => giver),
    affected: [use.resource],
    couldNotTell: true,
    explainsLoss: true,
    consequence: (who, edit) =>
      `${edit} removes a custom policy from the role of ${who}. Could not tell whether that policy stands in for ${unmet.policies[0]}. Without either, it ${unmet.without}.`,
    cause: `the role does not have ${unmet.policies[0]}, and the pack does not read what a custom policy allows.`,
    fix: `check that a policy which stays allows the same, or attach ${unmet.policies[0]} first.`,
  });
}

function isTrusted(role: Resource | undefined, use: RoleUse, service: string, action: string): Result {
  const policy = Role.is(role) ? role.inputs.assumeRolePolicy : undefined;
  if (!role || contains(policy, UNKNOWN) || contains(policy, SEALED)) return NOT_VISIBLE;
  if (trustsService(policy, service, action)) return pass(role);
  return fail({
    id: "trust",
    by: [role],
    affected: [use.resource],
    through: [use.resource],
    isNeverMeant: true,
    consequence: (who, edit, culprit) =>
      `${edit} stops ${who} from assuming ${culprit.urn === role.urn ? "it" : named(role)}. Its credentials will expire within hours.`,
    fault: (who) => `${who} cannot assume ${named(role)}.`,
    cause: `its trust policy no longer lets ${service} ${action === "sts:AssumeRole" ? "assume it" : `call ${action}`}.`,
    fix: `keep a statement that allows ${action} for the service ${service}.`,
  });
}

function partsOf(snapshot: Snapshot, user: Resource, use: RoleUse): Results {
  const profile = snapshot.lacks(use.profile);
  const role = snapshot.lacks(use.role);
  if (profile) {
    const consequence = (who: string): string =>
      `This update deletes ${named(profile)}, which ${who} uses. The nodes that were started with it lose their credentials.`;
    return { there: fail({ id: "profile", consequence, by: [profile], affected: [user], ...GONE }) };
  }
  if (role) {
    const consequence = (who: string): string =>
      `This update deletes ${named(role)}, which ${who} uses. Every call to AWS with that role will fail.`;
    return { there: fail({ id: "role", consequence, by: [role], affected: [use.resource], ...GONE }) };
  }
  if (use.role === undefined || isOpaque(use.role)) return { there: NOT_VISIBLE };
  const old = roleUsesOf(snapshot.today, snapshot.asToday(user)).find(({ name }) => name === use.name);
  const { service } = use;
  return {
    there: pass(),
    custom: keepsCustomPolicies(snapshot, use),
    ...Object.fromEntries(
      use.permissions.map((each) => [each.policies[0], hasPermission(snapshot, use, old, each)]),
    ),
    ...Object.fromEntries(
      use.actions.map((action) => [
        action,
        service ? isTrusted(snapshot.get(use.role), use, service, action) : undefined,
      ]),
    ),
  };
}

export const rolesServe = defineCheck({
  ...ofNodes([...NODE_MAKERS, Addon], (user, snapshot) =>
    roleUsesOf(snapshot, user).reduce(
      (results, use) => ({ ...results, ...prefixed(use.name, partsOf(snapshot, user, use)) }),
      {},
    ),
  ),
  inGap: "warns",
  isUrgent: true,
});
