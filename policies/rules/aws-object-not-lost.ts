import { isEksIssuer } from "../checks/iam/issuers";
import { isEksPolicy, rolesOf } from "../checks/iam/role-policies";
import { isMarkedForCluster, servesCluster } from "../checks/network/routes";
import { guardsCluster } from "../checks/network/security-groups";
import { nodesOf, nodesWithRole } from "../checks/nodes/nodes";
import { explainLoss, OTHER_STACKS } from "../explain/loss";
import { oldCopyFinding } from "../explain/old-copy";
import { optionOn } from "../explain/option-fix";
import { explainRename } from "../explain/rename";
import { named } from "../explain/wording";
import { phrase } from "../formats/phrase";
import { POD_IDENTITY, trustsService } from "../formats/trust-policy";
import { isMember } from "../inventory/clusters";
import { cascadeSourceOf } from "../inventory/removals";
import { snapshotsOf } from "../inventory/snapshot";
import { areTwins, victimOf } from "../inventory/twins";
import type { DeployedResource, DesiredResource, Resource } from "../model/resource";
import { textOf } from "../model/value";
import { isChanged } from "../plan/changed";
import { hasSameId, oldCopyOf } from "../plan/old-copies";
import type { Plan } from "../plan/plan";
import { stepOf } from "../plan/predict";
import type { Loss } from "../plan/step";
import { AwsResource } from "../providers/aws/aws-type";
import { Cluster } from "../providers/aws/cluster";
import { LaunchConfiguration, LaunchTemplate } from "../providers/aws/compute";
import { AccessEntry, AccessPolicy, Addon, PodIdentity } from "../providers/aws/eks";
import { GroupRule, VpcRule } from "../providers/aws/firewall";
import {
  Attachment,
  InstanceProfile,
  OidcProvider,
  PolicyList,
  Role,
  RolePolicy,
} from "../providers/aws/iam";
import { Route, RouteAssociation, Subnet } from "../providers/aws/network";
import { GROUP, SUBNET, TABLE, TRUSTED_ISSUER } from "../providers/aws/object-kinds";
import { type Finding, onDeclared, onLost, type Rule } from "../rule";
import { overlappingRule } from "../steps/network/overlapping-rules";

export const awsObjectNotLost: Rule = {
  name: "aws-object-not-lost",
  displayName: "AWS object is not lost",
  description:
    "An update must not create an AWS object of a cluster under one name and delete it under another.",
  remediationSteps: "Add the alias that the finding prints.",
  protects: "The cluster, its key and its network",
  reports: "A rename with no alias that loses an attachment, entry, rule or route",
  stopsWithNoPreview: "partly",
  level: "mandatory",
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
        Subnet,
      ],
      check,
      // Its twin may come before or after it.
      "preview or value",
    ),
    onLost([GroupRule, VpcRule], overlappingRule, "program"),
    onDeclared([AwsResource], oldCopy),
    onDeclared([Role, PolicyList], leftOffList, "program"),
  ],
};

function belongsToCluster(plan: Plan, prior: DeployedResource): boolean {
  const { before, after } = snapshotsOf(plan);
  const clusterId = before.clusterIdOf(prior);
  if (clusterId !== undefined) return isMember(prior) && after.hasCluster(clusterId);
  if (Route.is(prior))
    return before
      .users(before.ref(prior, TABLE), RouteAssociation)
      .some((each) => belongsToCluster(plan, each as DeployedResource));
  if (RouteAssociation.is(prior)) return servesCluster(after, before.ref(prior, SUBNET));
  if (Subnet.is(prior)) return servesCluster(before, before.keyOf(prior));
  if (OidcProvider.is(prior)) return isEksIssuer(before, before.keyOf(prior) ?? "");
  if (InstanceProfile.is(prior))
    return after
      .users(before.keyOf(prior), LaunchTemplate, LaunchConfiguration)
      .some((each) => nodesOf(after, each)?.isMarked);
  const [key] = rolesOf(before, prior);
  if (key === undefined) return guardsCluster(after, before.ref(prior, GROUP));
  const role = before.get(key);
  const isForPods =
    Role.is(role) &&
    (trustsService(role.inputs.assumeRolePolicy, POD_IDENTITY) ||
      before.refs(role, TRUSTED_ISSUER).some((issuer) => isEksIssuer(before, String(issuer))));
  return isForPods || after.users(key, Cluster).length > 0 || nodesWithRole(after, key).length > 0;
}

/** A policy's name or a subnet's tags may be all that shows a cluster. */
function isNamedForCluster(plan: Plan, prior: DeployedResource): boolean {
  const { before } = snapshotsOf(plan);
  const associations = Route.is(prior) ? before.users(before.ref(prior, TABLE), RouteAssociation) : [prior];
  return Attachment.is(prior)
    ? isEksPolicy(prior.inputs.policyArn)
    : associations.some((each) =>
        isMarkedForCluster(before.get(before.ref(each, SUBNET) ?? before.keyOf(each))),
      );
}

/** Asked of the list, since the attachment does not change, and may be another stack's. */
function leftOffList(list: DesiredResource, plan: Plan): Finding[] {
  if (!isChanged(plan, list)) return [];
  const { before } = snapshotsOf(plan);
  return rolesOf(before, list)
    .flatMap((role) => before.users(role, Attachment))
    .filter((prior) => prior.inStack ?? plan.successorOf(prior as DeployedResource))
    .filter((prior) => cascadeSourceOf(plan, plan.latest(prior)) === list)
    .filter((prior) => belongsToCluster(plan, prior as DeployedResource))
    .map((prior) => ({
      id: "listed-out",
      resource: list,
      consequence: `This update detaches the policy of ${named(plan.latest(prior))}. The update will succeed, and Pulumi's state will still show it as attached.`,
      cause: `${named(list)} lists the role's policies, and leaves that one out.`,
      fix: "put it in the list, or remove the attachment.",
      hits: [prior],
      onlyWarns: true,
      foldsUnder: ["roles-keep-policies"],
    }));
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
  const isSure = victim !== undefined && belongsToCluster(plan, prior);
  if (!victim || (!isSure && !isNamedForCluster(plan, prior))) return undefined;
  const consequence =
    createsQuietly(prior) || stepOf(plan, victim).op === "keep"
      ? `The last step of this update deletes ${named(victim)} in AWS. The update will succeed, and Pulumi's state will still show the object.`
      : `This update creates ${named(victim)} while the same object still exists. AWS refuses that, and the update stops half done. Where it lets the create pass, the last step deletes the object instead.`;
  // Nothing goes down when someone can no longer look.
  const onlyShows = AccessPolicy.is(prior) && /ViewPolicy$/.test(textOf(prior.inputs.policyArn) ?? "");
  const isOverItself = loss.op === "replace" && victim === loss.desired;
  const found = {
    resource: prior,
    consequence: isSure ? consequence : `${consequence} ${OTHER_STACKS}`,
    onlyWarns: !isSure || (onlyShows && isOverItself),
  };
  if (isOverItself)
    return {
      ...found,
      id: "over-itself",
      cause: explainLoss(plan, loss).cause,
      fix: phrase`set ${optionOn(plan, victim, "deleteBeforeReplace", "it")}.`,
    };
  if (loss.op === "delete" && !plan.priorOf(victim))
    return { ...found, id: "renamed", ...explainRename(plan, prior, victim) };
  return {
    ...found,
    id: "two-owners",
    cause: `${named(prior)} stands for the same object today, and ${loss.op === "delete" ? "is removed from the program" : "is replaced"}.`,
    fix: phrase`first deploy ${optionOn(plan, prior, "retainOnDelete")}. If these come from a list, name each after what it holds and not after its position.`,
  };
}
