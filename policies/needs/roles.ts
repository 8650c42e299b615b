import { NODE_MAKERS } from "../aws/nodes";
import {
  Grant,
  grantsOf,
  managedFamily,
  managedGrantsOf,
  managedName,
  type Permission,
  type RoleUse,
  roleUsesOf,
} from "../aws/role-policies";
import { named } from "../explain/wording";
import { trustsService } from "../formats/trust-policy";
import type { Resource } from "../model/resource";
import { contains, isOpaque, SEALED, UNKNOWN } from "../model/value";
import { Cluster } from "../providers/aws/cluster";
import { Addon } from "../providers/aws/eks";
import { Attachment, InstanceProfile, PolicyList, Role, SharedAttachment } from "../providers/aws/iam";
import type { World } from "../world/world";
import { type Answer, type Answers, broken, defineCheck, GONE, holds, prefixed, UNSEEN } from "./need";
import { ofNodes } from "./of-nodes";

const ADMINISTRATOR = "AdministratorAccess";

function hasPermission(
  world: World,
  use: RoleUse,
  old: RoleUse | undefined,
  { policies, without, isRetried }: Permission,
): Answer {
  const gives = ({ arn }: Grant): boolean => [...policies, ADMINISTRATOR].includes(managedFamily(arn) ?? "");
  const managed = managedGrantsOf(world, use.role);
  const giving = [...policies, ADMINISTRATOR].flatMap((policy) => managed.get(policy) ?? []);
  if (giving.length > 0) return holds(...giving.map(({ giver }) => giver));
  const grants = grantsOf(world, use.role);
  const before = grantsOf(world.today, old?.role);
  const role = world.thing(use.role);
  if (!role && grantsOf(world.today, use.role).length === 0) return UNSEEN;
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
  return broken({
    id: (culprit) => (Role.is(culprit) ? `policy:${policy}` : "policy"),
    says: (who) =>
      before.some(gives) && !isSwapped
        ? `This update takes ${policy} from the role of ${userOf(who)}, which then ${without}${unless}.`
        : `After this update, ${userOf(who)} needs ${policy} and has a role without it, and so ${without}${unless}.`,
    fault:
      role && !grants.some(({ isCustom }) => isCustom)
        ? (who): string => `The role of ${userOf(who)} lacks ${policy}, and so ${without}.`
        : undefined,
    ...{ whom: [use.resource], through: [use.resource], onlyWarns: isInDoubt },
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
function keepsCustomPolicies(world: World, use: RoleUse): Answer | undefined {
  const isAttached = (policy: string): boolean =>
    [world.today, world].some((each) => managedGrantsOf(each, use.role).has(policy));
  const unmet = use.permissions.find(({ policies }) => !policies.some(isAttached));
  if (!unmet || isAttached(ADMINISTRATOR)) return undefined;
  const custom = grantsOf(world.today, use.role).filter(({ isCustom }) => isCustom);
  const kept = new Set(grantsOf(world, use.role).map(({ arn }) => arn));
  const lost = custom.filter(({ giver, arn }) => (arn === undefined ? !world.now(giver) : !kept.has(arn)));
  if (lost.length === 0) return holds(...custom.map(({ giver }) => giver));
  return broken({
    id: "policy",
    by: lost.map(({ giver }) => giver),
    whom: [use.resource],
    couldNotTell: true,
    ownsStory: true,
    says: (who) =>
      `Could not tell whether ${who} needs a custom policy that this update takes from its role. If so, it ${unmet.without}.`,
    cause: `the role does not have ${unmet.policies[0]}, and the pack does not read what a custom policy allows.`,
    fix: `check that a policy which stays allows the same, or attach ${unmet.policies[0]} first.`,
  });
}

function isTrusted(role: Resource | undefined, use: RoleUse, service: string, action: string): Answer {
  const policy = Role.is(role) ? role.inputs.assumeRolePolicy : undefined;
  if (!role || contains(policy, UNKNOWN) || contains(policy, SEALED)) return UNSEEN;
  if (trustsService(policy, service, action)) return holds(role);
  return broken({
    ...{ id: "trust", by: [role], whom: [use.resource], through: [use.resource], isNeverMeant: true },
    says: (who) => `This update takes ${named(role)} from ${who}, whose credentials run out within hours.`,
    fault: (who) => `${who} cannot assume ${named(role)}.`,
    cause: `its trust policy no longer lets ${service} ${action === "sts:AssumeRole" ? "assume it" : `call ${action}`}.`,
    fix: `keep a statement that allows ${action} for the service ${service}.`,
  });
}

function partsOf(world: World, user: Resource, use: RoleUse): Answers {
  const [profile, role] = [world.lacks(use.profile), world.lacks(use.role)];
  if (profile) {
    const says = (who: string): string =>
      `This update deletes ${named(profile)}, which ${who} still names, or has started nodes with. Those lose their credentials.`;
    return { there: broken({ id: "profile", says, by: [profile], whom: [user], ...GONE }) };
  }
  if (role) {
    const says = (who: string): string =>
      `This update deletes ${named(role)} from under ${who}, and every call to AWS with it then fails.`;
    return { there: broken({ id: "role", says, by: [role], whom: [use.resource], ...GONE }) };
  }
  if (use.role === undefined || isOpaque(use.role)) return { there: UNSEEN };
  const old = roleUsesOf(world.today, world.asToday(user)).find(({ name }) => name === use.name);
  const { service } = use;
  return {
    there: holds(),
    custom: keepsCustomPolicies(world, use),
    ...Object.fromEntries(
      use.permissions.map((each) => [each.policies[0], hasPermission(world, use, old, each)]),
    ),
    ...Object.fromEntries(
      use.actions.map((action) => [
        action,
        service ? isTrusted(world.thing(use.role), use, service, action) : undefined,
      ]),
    ),
  };
}

export const rolesServe = defineCheck({
  ...ofNodes([...NODE_MAKERS, Addon], (user, world) =>
    roleUsesOf(world, user).reduce(
      (answers, use) => ({ ...answers, ...prefixed(use.name, partsOf(world, user, use)) }),
      {},
    ),
  ),
  inGap: "warns",
  stops: { preview: [Attachment, SharedAttachment, InstanceProfile], "preview or value": [PolicyList, Role] },
  awaitsUsers: [Role, InstanceProfile],
});
