import { NODE_MAKERS } from "../aws/nodes";
import { grantsOf, managedName } from "../aws/role-policies";
import { allNamed, lossStory, OTHER_STACKS } from "../explain/loss-story";
import { named } from "../explain/wording";
import { textAt } from "../model/value";
import { rolesServe } from "../needs/roles";
import type { Plan } from "../plan/plan";
import type { Loss } from "../plan/step";
import { Cluster } from "../providers/aws/cluster";
import { Addon, NodeGroup } from "../providers/aws/eks";
import { Attachment, InstanceProfile } from "../providers/aws/iam";
import { ROLE } from "../providers/aws/things";
import { NodeClass } from "../providers/kubernetes/karpenter";
import { type Finding, onLost, type Rule } from "../rule";
import { worldsOf } from "../world/world";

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
  level: "advisory",
  recommended: "mandatory",
  severity: "critical",
  tags: ["nodes"],
  needsState: true,
  checks: [
    ...rolesServe,
    onLost([NodeGroup], lostOwnProfile, "program"),
    onLost([Attachment], detachedByName, "program"),
  ],
};

/** In a stack with no cluster, only a policy's name shows that a cluster needs it. */
function detachedByName(loss: Loss<Attachment>, plan: Plan): Finding | undefined {
  const { before, after } = worldsOf(plan);
  const role = before.ref(loss.prior, ROLE);
  const policy = managedName(loss.prior.inputs.policyArn) ?? "";
  const isUsedHere = before.users(role, ...NODE_MAKERS, InstanceProfile, Addon).length > 0;
  if (!policy.startsWith("AmazonEKS") || before.all(Cluster).length > 0 || isUsedHere) return undefined;
  if (after.lacks(role) || grantsOf(after, role).some(({ arn }) => managedName(arn) === policy))
    return undefined;
  const consequence = `This update takes ${policy} from a role. A cluster or its nodes may run with that role. ${OTHER_STACKS}`;
  return {
    id: "policy",
    resource: loss.prior,
    consequence,
    ...lossStory(plan, loss),
    canBeDeliberate: true,
    onlyWarns: true,
  };
}

/** EKS makes an instance profile for each managed group, and deletes it with the group. Its name does not say which. */
function lostOwnProfile(loss: Loss<NodeGroup>, plan: Plan): Finding | undefined {
  const { before, after } = worldsOf(plan);
  const site = before.siteOf(loss.prior);
  const borrowers = after
    .at(site, NodeClass)
    .filter(({ inputs }) =>
      /^eks-(?:.+-)?[0-9a-f-]{36}$/.test(textAt(inputs, "spec", "instanceProfile") ?? ""),
    );
  if (loss.retains || borrowers.length === 0) return undefined;
  const { cause, fix } = lossStory(plan, loss);
  return {
    id: "own-profile",
    resource: loss.prior,
    consequence: `This update deletes the instance profile that EKS made for ${named(loss.prior)}, and ${allNamed(plan, borrowers)} names such a profile. Karpenter's nodes then lose their credentials.`,
    cause,
    fix: `first give the node class a role in place of instanceProfile, and let its nodes roll. Until then, ${fix}`,
    canBeDeliberate: true,
    onlyWarns: after.at(site, NodeGroup).some(after.isOfToday),
  };
}
