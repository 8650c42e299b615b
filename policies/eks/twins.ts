// Two resources can stand for one AWS object. Creating the one then fails or does nothing, and deleting the other removes it.
import { type DesiredResource, isDefaultProvider, type Resource } from "../model/resource";
import type { Index } from "../model/resource-set";
import type { ResourceType } from "../model/resource-type";
import { contains, SEALED, textOf, UNKNOWN, type Value } from "../model/value";
import { perPlanState } from "../plan/memo";
import type { Plan } from "../plan/plan";
import { lossOf } from "../plan/predict";
import type { Loss } from "../plan/step";
import { AccessEntry, AccessPolicy, Addon, NodeGroup, PodIdentity } from "../providers/aws/eks";
import { Attachment, OidcProvider, Role, RolePolicy } from "../providers/aws/iam";
import { Route, RouteAssociation } from "../providers/aws/network";
import { withoutScheme } from "../providers/aws/replaces";
import { firewallRule } from "./security-groups";
import { goes } from "./usage";

/** What makes it that object, or undefined for a type of which AWS can hold two alike. */
function partsOf(resource: Resource): Value[] | undefined {
  if (Attachment.is(resource)) return [resource.inputs.role, resource.inputs.policyArn];
  if (RolePolicy.is(resource)) return [resource.inputs.role, resource.inputs.name];
  if (AccessPolicy.is(resource))
    return [resource.inputs.clusterName, resource.inputs.principalArn, resource.inputs.policyArn];
  if (AccessEntry.is(resource)) return [resource.inputs.clusterName, resource.inputs.principalArn];
  if (Addon.is(resource)) return [resource.inputs.clusterName, resource.inputs.addonName];
  if (PodIdentity.is(resource))
    return [resource.inputs.clusterName, resource.inputs.namespace, resource.inputs.serviceAccount];
  if (OidcProvider.is(resource)) return [withoutScheme(resource.inputs.url)];
  if (Role.is(resource)) return [resource.inputs.name ?? UNKNOWN];
  if (NodeGroup.is(resource)) return [resource.inputs.clusterName, resource.inputs.nodeGroupName ?? UNKNOWN];
  if (RouteAssociation.is(resource)) return [resource.inputs.subnetId, resource.inputs.gatewayId];
  if (Route.is(resource)) {
    const { routeTableId, destinationCidrBlock, destinationIpv6CidrBlock, destinationPrefixListId } =
      resource.inputs;
    return [routeTableId, destinationCidrBlock, destinationIpv6CidrBlock, destinationPrefixListId];
  }
  const rule = firewallRule(resource);
  return rule && [rule.group, rule.direction, rule.protocol, rule.from, rule.to, rule.peer, rule.addresses];
}

const BY_OBJECT: Index = (resource) => {
  const parts = partsOf(resource);
  const isKnown = parts && !contains(parts, UNKNOWN) && !contains(parts, SEALED);
  return isKnown ? JSON.stringify([resource.kind.noun, parts]) : undefined;
};

/** Providers for two accounts or regions may each have an object of one name. A default one's name holds its version. */
function shareAccount(plan: Plan, first: Resource, second: Resource): boolean {
  const [a, b] = [first, second].map((each) => plan.providerOf(each));
  return !a || !b || plan.latest(a) === plan.latest(b) || (isDefaultProvider(a) && isDefaultProvider(b));
}

/** An attachment's id may hold the time at which it was made, so two ids can stand for one object. */
export const areTwins = (plan: Plan, first: Resource, second: Resource): boolean =>
  BY_OBJECT(first) !== undefined &&
  BY_OBJECT(first) === BY_OBJECT(second) &&
  shareAccount(plan, first, second);

/** The declared resources that stand for the same object as this one, which may be among them. */
export const declaredTwins = (plan: Plan, resource: Resource): DesiredResource[] =>
  plan.program
    .find(BY_OBJECT, textOf(BY_OBJECT(resource) as Value))
    .filter((twin) => shareAccount(plan, resource, twin));

/** The declared resource whose object this loss removes, or stands in the way of. */
export function victimOf(plan: Plan, loss: Loss): DesiredResource | undefined {
  // One that is deleted and then created again is its own twin, and loses nothing.
  const comesBack = (twin: Resource): boolean =>
    loss.op === "replace" && loss.deletesFirst && twin === loss.desired;
  return loss.retains ? undefined : declaredTwins(plan, loss.prior).find((twin) => !comesBack(twin));
}

/** Whether the same object is there again after a replacement. */
export const isRecreated = (plan: Plan, loss: Loss): boolean =>
  loss.op === "replace" && loss.deletesFirst && declaredTwins(plan, loss.prior).includes(loss.desired);

/** Whether the object is gone after the update. */
export function vanishes(plan: Plan, resource: Resource): boolean {
  const loss = lossOf(plan, resource);
  return loss !== undefined && !loss.retains && !isRecreated(plan, loss);
}

const victims = perPlanState(
  (plan, type: ResourceType) =>
    new Set(
      plan.deployed.of(type).flatMap((prior) => {
        const loss = lossOf(plan, prior);
        return (loss && victimOf(plan, loss)) ?? [];
      }),
    ),
);

/** Whether a resource of either side has its object after the update. One that has not come yet is taken to. */
export function existsAfter(plan: Plan, resource: Resource): boolean {
  if (resource.side === "desired") return !victims(plan, resource.kind).has(resource);
  return plan.successorOf(resource) === undefined && !goes(plan, resource);
}
