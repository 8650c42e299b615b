import { roleName } from "../formats/arn";
import { isAdminMapping, type Mapping } from "../formats/aws-auth";
import { accessEntriesOf } from "../plan/access-entries";
import { modeAfter, movesToApi } from "../plan/auth-mode";
import {
  type AwsAuthWrite,
  liveMappings,
  missingFrom,
  writesToJudgeAtEnd,
  writeToJudgeEarly,
} from "../plan/aws-auth-write";
import { clusterOfObject } from "../plan/clusters";
import { isRoleLeaving, rolesWithNodeEntries } from "../plan/nodes";
import type { Plan } from "../plan/plan";
import type { Finding, Rule } from "../rule";
import type { DeployedResource, DesiredResource, Resource } from "../stack/resource";
import { holdsSecret, listed, principals, quoted, whereIs } from "./shared/wording";

const ADD_ENTRIES =
  "first deploy an access entry for each, with its groups or an access policy. Those with an entry outside this stack are safe.";

export const awsAuthKeepsUsers: Rule = {
  name: "aws-auth-keeps-users",
  displayName: "aws-auth keeps its users",
  description: "A write to aws-auth should not lock people out.",
  remediationSteps:
    "Keep an admin mapped, and give each principal an access entry with a policy or groups before its mapping goes.",
  level: "advisory",
  severity: "high",
  tags: ["access"],
  needsState: true,
  checkResource: (resource, plan) => checkWrite(plan, writeToJudgeEarly(plan, resource)),
  checkStack: (plan) => [
    ...writesToJudgeAtEnd(plan).flatMap((write) => checkWrite(plan, write) ?? []),
    ...plan.deployed.ofKind("awsAuth").flatMap((prior) => checkMoveToApi(plan, prior) ?? []),
    ...plan.program.ofKind("awsAuth").flatMap((awsAuth) => emptyEntries(plan, awsAuth)),
  ],
};

const arnsOf = (mappings: readonly Mapping[]): string[] => mappings.map(({ arn }) => arn);

function withoutEntry(plan: Plan, cluster: Resource | undefined, mappings: readonly Mapping[]): Mapping[] {
  const entered = new Set(accessEntriesOf(plan, cluster).map(({ principal }) => principal));
  const nodeRoles = rolesWithNodeEntries(plan, cluster);
  const isCoveredRole = ({ principal }: Mapping): boolean =>
    principal.includes(":role/") && (nodeRoles.has(roleName(principal)) || isRoleLeaving(plan, principal));
  return mappings.filter((mapping) => !entered.has(mapping.principal) && !isCoveredRole(mapping));
}

function checkWrite(plan: Plan, write: AwsAuthWrite | undefined): Finding | undefined {
  if (!write) return undefined;
  const { desired: resource, cluster, mode, before, after, hidden, isSecret } = write;
  const where = whereIs(plan, resource);
  const forgotten = mode === "CONFIG_MAP" ? [] : withoutEntry(plan, cluster, missingFrom(before, after));
  if (forgotten.length > 0) {
    const cause = `it drops ${principals(arnsOf(forgotten), isSecret)} from aws-auth, and this stack has no access entry in their place.`;
    return { resource, consequence: `This update may lock people out ${where}.`, cause, fix: ADD_ENTRIES };
  }
  const admins = before.filter(isAdminMapping);
  const keepsAdmin =
    after.some(isAdminMapping) || accessEntriesOf(plan, cluster).some(({ isAdmin }) => isAdmin);
  const migrated = accessEntriesOf(plan, cluster)
    .filter(({ grantsNothing }) => !grantsNothing)
    .map(({ principal }) => principal);
  if (admins.length > 0 && !keepsAdmin && !admins.some(({ principal }) => migrated.includes(principal))) {
    return {
      resource,
      consequence: `This update leaves no admin in aws-auth ${where}. Only the cluster's creator may still get in.`,
      cause: `it takes system:masters from ${principals(arnsOf(admins), isSecret)}.`,
      fix: "keep one principal in system:masters, or give one an access entry with AmazonEKSClusterAdminPolicy.",
    };
  }
  if (write.isForcedCreate && before.length === 0) {
    return {
      resource,
      consequence: `This update overwrites ${listed(write.written)} in whatever aws-auth is already ${where}.`,
      cause:
        "it creates the resource with patchForce on a running cluster, and state does not show what is mapped there.",
      fix: "run `kubectl -n kube-system get configmap aws-auth -o yaml`, and list each of its entries in the program.",
    };
  }
  if (hidden.length === 0) return undefined;
  return {
    resource,
    consequence: `This update rewrites aws-auth ${where}, and the preview cannot show who keeps access.`,
    cause: `${listed(hidden)} depends on a resource that this update creates or changes, such as a new role.`,
    fix: "create that resource in one update, and map it in the next.",
  };
}

function checkMoveToApi(plan: Plan, prior: DeployedResource): Finding | undefined {
  const cluster = clusterOfObject(plan, prior);
  const forgotten =
    cluster && movesToApi(plan, cluster) ? withoutEntry(plan, cluster, liveMappings(prior)) : [];
  if (forgotten.length === 0) return undefined;
  const cause = `the cluster stops reading aws-auth, and this stack has no access entry for ${principals(arnsOf(forgotten), prior.holdsSecret)}.`;
  return {
    resource: prior,
    consequence: `This update may lock people out ${whereIs(plan, prior)}.`,
    cause,
    fix: ADD_ENTRIES,
  };
}

function emptyEntries(plan: Plan, awsAuth: DesiredResource): Finding[] {
  const cluster = clusterOfObject(plan, awsAuth);
  if (!cluster || modeAfter(plan, cluster) === "CONFIG_MAP") return [];
  const mappings = liveMappings(awsAuth).filter(({ groups }) => groups.length > 0);
  return accessEntriesOf(plan, cluster).flatMap(({ resource, principal, grantsNothing }) => {
    const overridden = mappings.filter((mapping) => grantsNothing && mapping.principal === principal);
    if (overridden.length === 0) return [];
    return {
      resource,
      consequence: `This takes every permission from ${principals(arnsOf(overridden), holdsSecret(plan, awsAuth) || holdsSecret(plan, resource))} ${whereIs(plan, awsAuth)}.`,
      cause: `access entry ${quoted(resource)} has no policy and no group, and an entry wins over a mapping in aws-auth.`,
      fix: "give the entry the mapping's groups as kubernetesGroups, or associate an access policy with it.",
    };
  });
}
