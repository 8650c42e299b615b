// Does something that stays still use what goes? Users are found by value, since Pulumi cannot see an id typed as text.
import { roleName } from "../formats/arn";
import { trustedIssuers } from "../formats/trust-policy";
import type { DeployedResource, DesiredResource, Resource } from "../model/resource";
import type { Index } from "../model/resource-set";
import { at, isList, itemsOf, textOf, textsOf, type Value } from "../model/value";
import type { Plan } from "../plan/plan";
import { lossOf, ownLossOf } from "../plan/predict";
import { AwsResource } from "../providers/aws/aws-type";
import { Cluster } from "../providers/aws/cluster";
import { Launcher, LaunchTemplate, ScalingGroup } from "../providers/aws/compute";
import { AccessEntry, FargateProfile, NodeGroup } from "../providers/aws/eks";
import { Attachment, InstanceProfile, OidcProvider, Role, RolePolicy } from "../providers/aws/iam";
import {
  GroupRule,
  NatGateway,
  Route,
  RouteAssociation,
  RouteTable,
  VpcRule,
} from "../providers/aws/network";
import { withoutScheme } from "../providers/aws/replaces";
import { NodeClass } from "../providers/kubernetes/cluster-wide";
import { clusterOfObject, isMember } from "./clusters";
import { roleIn } from "./nodes";
import { isDoomed, siteOf } from "./site";

/** A name by which one AWS resource refers to another: an id, or a word and a name. */
export type Handle = string;

const handle = (kind: string, value: Value): Handle[] =>
  typeof value === "string" && value !== "" ? [`${kind} ${roleName(value)}`] : [];
export const roleHandle = (role: string): Handle => `role ${roleName(role)}`;
const ids = (...values: Value[]): Handle[] =>
  values.flatMap((value) => (typeof value === "string" ? [value] : textsOf(value)));

export function handleOf(resource: DeployedResource): Handle {
  if (Role.is(resource)) return roleHandle(resource.id);
  if (InstanceProfile.is(resource)) return `profile ${roleName(resource.id)}`;
  if (OidcProvider.is(resource)) return `issuer ${textOf(withoutScheme(resource.inputs.url)) ?? ""}`;
  return resource.id;
}

export function keyArnOf({ encryptionConfig }: Pick<Cluster["inputs"], "encryptionConfig">): Value {
  return at(isList(encryptionConfig) ? encryptionConfig[0] : encryptionConfig, "provider", "keyArn");
}

/** The key that a cluster really uses. A later change of its input does nothing. */
export const keyInUse = ({ inputs, outputs }: Cluster): string | undefined =>
  textOf(keyArnOf(outputs) ?? keyArnOf(inputs));
export const keyIdOf = (arn: string): string => arn.slice(arn.lastIndexOf("/") + 1);

export function groupsOfLauncher(launcher: Resource): Handle[] {
  if (Launcher.is(launcher)) return ids(launcher.inputs.securityGroups);
  if (!LaunchTemplate.is(launcher)) return [];
  const { vpcSecurityGroupIds, networkInterfaces } = launcher.inputs;
  return ids(vpcSecurityGroupIds, ...itemsOf(networkInterfaces).map((each) => at(each, "securityGroups")));
}

function referencesOf(user: Resource): Handle[] {
  if (Cluster.is(user)) {
    const { roleArn, computeConfig, vpcConfig } = user.inputs;
    const roles = [...handle("role", roleArn), ...handle("role", at(computeConfig, "nodeRoleArn"))];
    return [...roles, ...ids(at(vpcConfig, "subnetIds"), at(vpcConfig, "securityGroupIds"))];
  }
  if (NodeGroup.is(user))
    return [
      ...handle("role", user.inputs.nodeRoleArn),
      ...ids(user.inputs.subnetIds, at(user.inputs, "launchTemplate", "id")),
    ];
  if (FargateProfile.is(user))
    return [...handle("role", user.inputs.podExecutionRoleArn), ...ids(user.inputs.subnetIds)];
  if (InstanceProfile.is(user)) return handle("role", roleIn(user));
  if (NodeClass.is(user))
    return [
      ...handle("role", roleIn(user)),
      ...handle("profile", at(user.inputs, "spec", "instanceProfile")),
    ];
  if (AccessEntry.is(user)) return handle("role", user.inputs.principalArn);
  if (Attachment.is(user) || RolePolicy.is(user)) return handle("role", user.inputs.role);
  if (Role.is(user)) return trustedIssuers(user.inputs.assumeRolePolicy).map((issuer) => `issuer ${issuer}`);
  if (ScalingGroup.is(user)) return ids(user.inputs.vpcZoneIdentifiers);
  if (Launcher.is(user))
    return [...handle("profile", user.inputs.iamInstanceProfile), ...groupsOfLauncher(user)];
  if (LaunchTemplate.is(user)) {
    const profile = user.inputs.iamInstanceProfile;
    return [...handle("profile", at(profile, "arn") ?? at(profile, "name")), ...groupsOfLauncher(user)];
  }
  if (Route.is(user)) return ids(user.inputs.routeTableId, user.inputs.gatewayId, user.inputs.natGatewayId);
  if (RouteTable.is(user))
    return itemsOf(user.inputs.routes).flatMap((route) =>
      ids(at(route, "gatewayId"), at(route, "natGatewayId")),
    );
  if (RouteAssociation.is(user)) return ids(user.inputs.subnetId, user.inputs.routeTableId);
  if (NatGateway.is(user)) return ids(user.inputs.subnetId);
  return GroupRule.is(user) || VpcRule.is(user) ? ids(user.inputs.securityGroupId) : [];
}

const BY_REFERENCE: Index = referencesOf;

const BY_ID: Index = (resource) =>
  resource.side === "deployed" && AwsResource.is(resource) ? resource.id : undefined;

/** For an id that AWS made up. A name may belong to several types. */
export const deployedWithId = (plan: Plan, id: string): DeployedResource | undefined =>
  plan.deployed.first(BY_ID, id);

export const deployedUsers = (plan: Plan, used: Handle): DeployedResource[] =>
  plan.deployed.find(BY_REFERENCE, used);
export const declaredUsers = (plan: Plan, used: Handle): DesiredResource[] =>
  plan.program.find(BY_REFERENCE, used);

/** Whether the real thing is deleted, or replaced in a way that loses it. */
export function goes(plan: Plan, resource: Resource): boolean {
  const loss = ownLossOf(plan, resource);
  return loss !== undefined && !loss.retains;
}

function belongsToDoomed(plan: Plan, user: Resource): boolean {
  if (Cluster.is(user)) return isDoomed(plan, user);
  return isDoomed(
    plan,
    isMember(user) ? siteOf(plan, user) : NodeClass.is(user) ? clusterOfObject(plan, user) : undefined,
  );
}

/** The deployed users that are still there after the update and still refer to it. One that has not come yet counts. */
export function lastingUsers(plan: Plan, used: Handle): DeployedResource[] {
  return deployedUsers(plan, used).filter((user) => {
    const loss = lossOf(plan, user);
    if (belongsToDoomed(plan, user) || user.pendingReplacement) return false;
    return (
      loss?.retains === true || (loss?.op !== "delete" && referencesOf(plan.latest(user)).includes(used))
    );
  });
}
