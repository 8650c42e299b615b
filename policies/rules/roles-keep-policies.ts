import { controllersKeepMetadata } from "../checks/iam/instance-metadata.check";
import { rolesKeepPermissions } from "../checks/iam/permissions.check";
import {
  type Grant,
  grantsOf,
  isEksPolicy,
  managedFamily,
  managedName,
  rolesOf,
} from "../checks/iam/role-policies";
import { rolesServe } from "../checks/iam/roles.check";
import { nodesWithRole } from "../checks/nodes/nodes";
import { callbacksOf } from "../evaluate/state-check";
import { allNamed, explainLoss, OTHER_STACKS } from "../explain/loss";
import { editOf, listed, named } from "../explain/wording";
import { cascadeSourceOf, removalOf } from "../inventory/removals";
import { snapshotsOf } from "../inventory/snapshot";
import type { DesiredResource, Resource } from "../model/resource";
import { isOpaque, textAt, valuesAlong } from "../model/value";
import { isChanged } from "../plan/changed";
import type { Plan } from "../plan/plan";
import type { Loss } from "../plan/step";
import { Cluster } from "../providers/aws/cluster";
import { Addon, NodeGroup } from "../providers/aws/eks";
import { Attachment, PolicyList, Role, SharedAttachment } from "../providers/aws/iam";
import { NodeClass } from "../providers/kubernetes/karpenter";
import { type Finding, onDeclared, onLost, type Rule } from "../rule";

export const rolesKeepPolicies: Rule = {
  name: "roles-keep-policies",
  displayName: "Roles keep their policies",
  description:
    "The roles of a cluster and its nodes must stay, with the policies and the trust that they need.",
  remediationSteps:
    "Keep the role and its policies until nothing runs with it. Attach a new policy before you detach the old one.",
  protects: "Nodes and add-ons",
  reports: "A cluster's or node's role that loses what it needs",
  stopsWithNoPreview: "partly",
  level: "mandatory",
  severity: "critical",
  tags: ["nodes"],
  needsState: true,
  checks: [
    ...callbacksOf(rolesServe, rolesKeepPermissions, controllersKeepMetadata),
    onLost([NodeGroup], lostOwnProfile, "program"),
    onLost([Attachment, SharedAttachment], detachedByName, "program"),
    onDeclared([Role, PolicyList, SharedAttachment], unlistedByName, "program"),
  ],
};

/** Where the pack sees nothing run with a role, only a policy's name shows that a cluster needs it. */
function takenByName(plan: Plan, culprit: Resource): string[] {
  const { before, after } = snapshotsOf(plan);

  const old = before.asToday(culprit);
  const isItsDoing = ({ giver }: Grant): boolean =>
    giver === old || cascadeSourceOf(plan, plan.latest(giver)) === culprit;
  const policies = rolesOf(before, old)
    .filter((role) => !after.lacks(role))
    .filter((role) => nodesWithRole(before, role).length + before.users(role, Addon, Cluster).length === 0)
    .flatMap((role) => {
      const kept = new Set(grantsOf(after, role).map(({ arn }) => managedFamily(arn)));
      return grantsOf(before, role)
        .filter((grant) => isEksPolicy(grant.arn) && isItsDoing(grant) && !kept.has(managedFamily(grant.arn)))
        .flatMap(({ giver, arn }) =>
          giver.holdsSecret ? "one of the policies that AWS manages for EKS" : (managedName(arn) ?? []),
        );
    });
  return [...new Set(policies)];
}

const MAY_RUN = `A cluster, its nodes or an add-on may run with that role. ${OTHER_STACKS}`;

function detachedByName(loss: Loss, plan: Plan): Finding | undefined {
  const policies = takenByName(plan, loss.prior);
  if (policies.length === 0) return undefined;
  return {
    id: "policy",
    resource: loss.prior,
    consequence: `This update detaches ${listed(policies)} from a role. ${MAY_RUN}`,
    ...explainLoss(plan, loss),
    canBeDeliberate: true,
    onlyWarns: true,
  };
}

function unlistedByName(list: DesiredResource, plan: Plan): Finding | undefined {
  const policies = isChanged(plan, list) && !removalOf(plan, list) ? takenByName(plan, list) : [];
  if (policies.length === 0) return undefined;
  // A shared attachment lists roles, and the others list policies.
  const lists = list.kind.links?.exclusive?.inputs ?? ["roles"];
  const isInDoubt = lists.some((input) => valuesAlong(list.inputs, input).some(isOpaque));
  return {
    id: "policy",
    resource: list,
    consequence: isInDoubt
      ? `${editOf(plan, list)} may detach ${listed(policies)} from a role. Could not tell whether the list keeps it. ${MAY_RUN}`
      : `${editOf(plan, list)} detaches ${listed(policies)} from a role. ${MAY_RUN}`,
    cause: `${named(list)} has a list that ${isInDoubt ? "is not all known" : "now leaves it out"}.`,
    fix: "keep it in the list.",
    canBeDeliberate: true,
    ...(isInDoubt ? { couldNotTell: true } : { onlyWarns: true }),
  };
}

/** EKS makes an instance profile for each managed group, and deletes it with the group. Its name does not say which. */
function lostOwnProfile(loss: Loss<NodeGroup>, plan: Plan): Finding | undefined {
  const { before, after } = snapshotsOf(plan);
  const clusterId = before.clusterIdOf(loss.prior);
  const borrowers = after
    .at(clusterId, NodeClass)
    .filter(({ inputs }) =>
      /^eks-(?:.+-)?[0-9a-f-]{36}$/.test(textAt(inputs, "spec", "instanceProfile") ?? ""),
    );
  if (loss.retains || borrowers.length === 0) return undefined;
  const { cause } = explainLoss(plan, loss);
  return {
    id: "own-profile",
    resource: loss.prior,
    consequence: `${editOf(plan, loss.prior)} deletes the instance profile that EKS made for it. Karpenter's nodes may then lose their credentials, since ${allNamed(plan, borrowers)} names such a profile.`,
    cause,
    fix: "first give the node class a role in place of instanceProfile, and let its nodes roll. Until then, keep the node group as it is deployed.",
    canBeDeliberate: true,
    onlyWarns: after.at(clusterId, NodeGroup).some(after.isOfToday),
  };
}
