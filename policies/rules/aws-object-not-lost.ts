import { isMember } from "../eks/clusters";
import { deployedRole } from "../eks/nodes";
import { nodesOfProfile, usersOfRole } from "../eks/role-users";
import { behindTable, inSubnet } from "../eks/routes";
import { endsWith, firewallRule } from "../eks/security-groups";
import { isDoomed, siteOf } from "../eks/site";
import { areTwins, victimOf } from "../eks/twins";
import { lossStory } from "../explain/loss-story";
import { oldCopyFinding } from "../explain/old-copy";
import { optionOn } from "../explain/option-fix";
import { renameStory } from "../explain/rename-story";
import { named } from "../explain/wording";
import { trustedIssuers, trustsService } from "../formats/trust-policy";
import type { DeployedResource, DesiredResource, Resource } from "../model/resource";
import { textOf } from "../model/value";
import { hasSameId, oldCopyOf } from "../plan/old-copies";
import type { Plan } from "../plan/plan";
import { stepOf } from "../plan/predict";
import type { Loss } from "../plan/step";
import { AwsResource } from "../providers/aws/aws-type";
import { AccessEntry, AccessPolicy, Addon, PodIdentity } from "../providers/aws/eks";
import { Attachment, InstanceProfile, OidcProvider, Role, RolePolicy } from "../providers/aws/iam";
import { GroupRule, Route, RouteAssociation, VpcRule } from "../providers/aws/network";
import { type Finding, onDeclared, onLost, type Rule } from "../rule";

export const awsObjectNotLost: Rule = {
  name: "aws-object-not-lost",
  displayName: "AWS object is not lost",
  description:
    "An update must not create an AWS object of a cluster under one name and delete it under another.",
  remediationSteps: "Add the alias that the finding prints.",
  protects: "The cluster, its key and its network",
  reports: "A rename with no alias that loses an attachment, entry, rule or route",
  stopsWithNoPreview: "partly",
  level: "advisory",
  recommended: "mandatory",
  severity: "critical",
  tags: ["foundations"],
  needsState: true,
  checks: [
    onLost(
      [
        Attachment,
        RolePolicy,
        AccessPolicy,
        AccessEntry,
        Addon,
        PodIdentity,
        GroupRule,
        VpcRule,
        Route,
        RouteAssociation,
      ],
      check,
      // Its twin may come before or after it.
      "preview or value",
    ),
    onDeclared([AwsResource], oldCopy),
  ],
};

function belongsToCluster(plan: Plan, prior: DeployedResource): boolean {
  if (isMember(prior)) return !isDoomed(plan, siteOf(plan, prior));
  if (Attachment.is(prior) || RolePolicy.is(prior)) {
    const name = textOf(prior.inputs.role) ?? "";
    const trust = deployedRole(plan, name)?.inputs.assumeRolePolicy;
    const isForPods =
      trustsService(trust, "pods.eks.amazonaws.com") ||
      trustedIssuers(trust).some((issuer) => /^oidc[.-]eks\./.test(issuer));
    return isForPods || usersOfRole(plan, name).length > 0;
  }
  if (Route.is(prior)) return behindTable(plan, textOf(prior.inputs.routeTableId) ?? "").length > 0;
  if (RouteAssociation.is(prior)) return inSubnet(plan, textOf(prior.inputs.subnetId) ?? "").length > 0;
  if (Role.is(prior)) return usersOfRole(plan, prior.id).length > 0;
  if (InstanceProfile.is(prior)) return nodesOfProfile(plan, prior).length > 0;
  if (OidcProvider.is(prior)) return /^https:\/\/oidc[.-]eks\./.test(textOf(prior.inputs.url) ?? "");
  return endsWith(plan, firewallRule(prior)?.group).length > 0;
}

function oldCopy(resource: DesiredResource, plan: Plan): Finding | undefined {
  const copy = oldCopyOf(plan, resource, (old, live) => hasSameId(old, live) || areTwins(plan, old, live));
  return copy && belongsToCluster(plan, copy) ? oldCopyFinding(resource) : undefined;
}

/** AWS takes a second create of these for no change. It refuses one of the others. */
const createsQuietly = ({ kind }: Resource): boolean =>
  [Attachment, RolePolicy, AccessPolicy].some((type) => type === kind);

function check(loss: Loss, plan: Plan): Finding | undefined {
  const { prior } = loss;
  const victim = victimOf(plan, loss);
  if (!victim || !belongsToCluster(plan, prior)) return undefined;
  const consequence =
    createsQuietly(prior) || stepOf(plan, victim).op === "keep"
      ? `This update ends by deleting the object of ${named(victim)}. It ends green, and state says that the object exists.`
      : `This update creates ${named(victim)} while the same object still exists. AWS refuses that, and the update stops half done.`;
  const found = { resource: prior, consequence };
  if (loss.op === "replace" && victim === loss.desired)
    return {
      ...found,
      id: "over-itself",
      cause: lossStory(plan, loss).cause,
      fix: `set ${optionOn(plan, victim, "deleteBeforeReplace", "it")}.`,
    };
  if (loss.op === "delete" && !plan.priorOf(victim))
    return { ...found, id: "renamed", ...renameStory(plan, prior, victim) };
  return {
    ...found,
    id: "two-owners",
    cause: `${named(prior)} stands for the same object today, and ${loss.op === "delete" ? "leaves the program" : "is replaced"}.`,
    fix: `first deploy ${optionOn(plan, prior, "retainOnDelete")}. If these come from a list, name each after what it holds and not after its position.`,
  };
}
