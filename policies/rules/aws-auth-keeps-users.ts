import { adminsIn, entriesOn, rolesWithNodeEntries } from "../checks/access/principals";
import { editOf, holdsSecret, listed, principals, quoted, whereIs } from "../explain/wording";
import { roleName } from "../formats/arn";
import { isAdminMapping, isNodeMapping, type Mapping } from "../formats/aws-auth";
import { entryTypeFor } from "../formats/node-identity";
import { input, phrase, type Text } from "../formats/phrase";
import { modeAfter, movesToApi } from "../inventory/aws-auth/mode";
import {
  awsAuthWrite,
  type AwsAuthWrite,
  liveMappings,
  missingFrom,
  writeWait,
} from "../inventory/aws-auth/write";
import { clusterOfObject } from "../inventory/clusters";
import { snapshotsOf } from "../inventory/snapshot";
import type { Deployed, Desired } from "../model/resource";
import type { Plan } from "../plan/plan";
import { AwsAuth } from "../providers/kubernetes/config";
import { type Finding, onDeclared, onProgram, type Rule } from "../rule";
import { isRoleLeaving } from "../steps/access/aws-auth-nodes";
import { oneOwnerFix } from "../steps/access/one-owner-fix";

const ADD_ENTRIES =
  "first deploy an access entry for each: of type EC2_LINUX for nodes, with AmazonEKSClusterAdminPolicy for system:masters, and otherwise with its groups. Those with an entry outside this stack are safe.";

export const awsAuthKeepsUsers: Rule = {
  name: "aws-auth-keeps-users",
  displayName: "aws-auth keeps its users",
  description: "A write to aws-auth should not lock people out.",
  remediationSteps:
    "Keep an admin mapped, and give each principal an access entry with a policy or groups before its mapping goes.",
  protects: "Access through aws-auth",
  reports: "A write that may lock people out",
  stopsWithNoPreview: "no",
  level: "advisory",
  severity: "high",
  tags: ["access"],
  needsState: true,
  checks: [
    onDeclared([AwsAuth], check, writeWait),
    onProgram((plan) => plan.deployed.of(AwsAuth).map((prior) => checkMoveToApi(plan, prior))),
    onDeclared([AwsAuth], (awsAuth, plan) => overridingEntries(plan, awsAuth), "program"),
  ],
};

const arnsOf = (mappings: readonly Mapping[]): string[] => mappings.map(({ arn }) => arn);

function withoutEntry(plan: Plan, map: AwsAuth, mappings: readonly Mapping[]): Mapping[] {
  const cluster = clusterOfObject(plan, map);
  const { after } = snapshotsOf(plan);
  const entered = new Set(entriesOn(after, cluster).map(({ principal }) => principal));
  const nodeRoles = rolesWithNodeEntries(after, cluster);
  const isCoveredRole = ({ principal }: Mapping): boolean =>
    principal.includes(":role/") &&
    (nodeRoles.has(roleName(principal)) || isRoleLeaving(plan, principal, map));
  return mappings.filter((mapping) => !entered.has(mapping.principal) && !isCoveredRole(mapping));
}

function check(resource: Desired<AwsAuth>, plan: Plan): Finding | undefined {
  const write = awsAuthWrite(plan, resource);
  const found = checkWrite(plan, write);
  const fix = write && oneOwnerFix(plan, resource);
  if (!fix) return found;
  const twoOwners = {
    id: "two-owners",
    resource,
    consequence: `This update gives aws-auth ${whereIs(plan, resource)} two owners, which write over each other's mappings.`,
    cause: `${quoted(resource)} declares kube-system/aws-auth, and so does another resource.`,
  };
  return { ...(found ?? twoOwners), fix };
}

function checkWrite(plan: Plan, write: AwsAuthWrite | undefined): Finding | undefined {
  if (!write || write.cannotHarm) return undefined;
  const { desired: resource, mode, before, after, hidden, isSecret } = write;
  const where = whereIs(plan, resource);
  const forgotten = mode === "CONFIG_MAP" ? [] : withoutEntry(plan, resource, missingFrom(before, after));
  if (forgotten.length > 0) {
    const cause = phrase`it drops ${principals(arnsOf(forgotten), isSecret)} from aws-auth, and this stack has no access entry in their place.`;
    return {
      id: "no-entry",
      resource,
      consequence: `Writing aws-auth ${where} may lock people out.`,
      cause,
      fix: ADD_ENTRIES,
    };
  }
  const admins = lastAdminsDroppedBy(plan, write);
  if (admins.length > 0) {
    return {
      id: "no-admin",
      resource,
      consequence: `Writing aws-auth ${where} leaves no admin in it. Only the cluster's creator may still get in.`,
      cause: phrase`it removes system:masters from ${principals(arnsOf(admins), isSecret)}.`,
      fix: "keep one principal in system:masters, or give one an access entry with AmazonEKSClusterAdminPolicy.",
    };
  }
  if (write.isForcedCreate && before.length === 0) {
    return {
      id: "overwrite",
      resource,
      consequence: `This update overwrites ${listed(write.written)} in whatever aws-auth is already ${where}.`,
      cause:
        "it creates the resource with patchForce on a running cluster, and state does not show what is mapped there.",
      fix: 'first deploy a ConfigMap.get("live", "kube-system/aws-auth") alone, so that state shows the map. Then list each of its entries in the program.',
    };
  }
  if (hidden.length === 0) return undefined;
  return {
    id: "hidden",
    resource,
    consequence: `This update rewrites aws-auth ${where}, and the preview cannot show who keeps access.`,
    cause: `${listed(hidden)} depends on a resource that this update creates or changes, such as a new role.`,
    fix: "create that resource in one update, and map it in the next.",
  };
}

/** None if the cluster has an admin after the update, or if one of them has moved to an entry that grants something. */
function lastAdminsDroppedBy(plan: Plan, { desired, cluster, after: written }: AwsAuthWrite): Mapping[] {
  const { before, after } = snapshotsOf(plan);
  const clusterId = after.clusterIdOf(desired) ?? "";
  const kept = new Set(written.filter(isAdminMapping).map(({ principal }) => principal));
  const dropped = adminsIn(before, clusterId).flatMap(({ mapping }) =>
    mapping && !kept.has(mapping.principal) ? mapping : [],
  );
  const entries = entriesOn(after, cluster);
  const migrated = new Set(
    entries.filter(({ grantsNothing }) => !grantsNothing).map(({ principal }) => principal),
  );
  const hasAdmin = [...adminsIn(after, clusterId), ...entries].some(({ isAdmin }) => isAdmin);
  return hasAdmin || dropped.some(({ principal }) => migrated.has(principal)) ? [] : dropped;
}

function checkMoveToApi(plan: Plan, prior: Deployed<AwsAuth>): Finding | undefined {
  const cluster = clusterOfObject(plan, prior);
  const forgotten =
    cluster && movesToApi(plan, cluster) ? withoutEntry(plan, prior, liveMappings(prior)) : [];
  if (forgotten.length === 0) return undefined;
  const cause = phrase`the cluster stops reading aws-auth, and this stack has no access entry for ${principals(arnsOf(forgotten), prior.holdsSecret)}.`;
  return {
    id: "no-entry",
    resource: prior,
    consequence: `Moving to API mode ${whereIs(plan, prior)} may lock people out.`,
    cause,
    fix: ADD_ENTRIES,
  };
}

function overridingEntries(plan: Plan, awsAuth: Desired<AwsAuth>): Finding[] {
  const cluster = clusterOfObject(plan, awsAuth);
  if (!cluster || modeAfter(plan, cluster) === "CONFIG_MAP") return [];
  const mappings = new Map(liveMappings(awsAuth).map((mapping) => [mapping.principal, mapping]));
  return entriesOn(snapshotsOf(plan).after, cluster).flatMap(
    ({ resource, principal, grantsNothing, isForNodes }) => {
      const mapping = mappings.get(principal);
      if (!mapping?.groups.length || !(grantsNothing || (isNodeMapping(mapping) && !isForNodes))) return [];
      const who = principals([mapping.arn], holdsSecret(plan, awsAuth) || holdsSecret(plan, resource));
      return {
        id: "override",
        resource,
        consequence: phrase`${editOf(plan, resource)} removes ${grantsNothing ? "every permission" : "a node's permissions"} from ${who} ${whereIs(plan, awsAuth)}.`,
        cause: `access entry ${quoted(resource)} ${grantsNothing ? "has no policy and no group" : "is a STANDARD one"}, and an entry wins over a mapping in aws-auth.`,
        fix: entryFix(mapping),
      };
    },
  );
}

/** EKS refuses a group that starts with `system:` in an access entry. */
function entryFix(mapping: Mapping): Text {
  if (isNodeMapping(mapping))
    return `set the entry's type to ${entryTypeFor(mapping)}, with no groups and no policy.`;
  if (isAdminMapping(mapping))
    return "associate arn:aws:eks::aws:cluster-access-policy/AmazonEKSClusterAdminPolicy with the entry, at cluster scope.";
  return mapping.groups.some((group) => group.startsWith("system:"))
    ? "associate an access policy with the entry, or bind its roles to a group that does not start with system: and give it that."
    : phrase`give the entry the mapping's groups as ${input("kubernetesGroups")}, or associate an access policy with it.`;
}
