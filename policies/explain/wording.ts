import { parsePrincipalArn } from "../formats/arn";
import { joined, phrase, quote, type Text } from "../formats/phrase";
import type { ClusterId } from "../inventory/cluster-id";
import { clusterOfObject, componentOf } from "../inventory/clusters";
import type { Snapshot } from "../inventory/snapshot";
import type { Resource } from "../model/resource";
import type { Plan } from "../plan/plan";
import { stepOf } from "../plan/predict";
import { type ResourceType, Undeclared } from "../model/resource-type";
import { AwsResource } from "../providers/aws/aws-type";
import { Cluster } from "../providers/aws/cluster";
import { identityOf, kindOf, KubernetesObject } from "../providers/kubernetes/object";
import { providerOfObject } from "../providers/kubernetes/provider";

const MOST_LISTED = 5;

export function quoted(resource: Resource): string {
  const { name, inRelease, inStack, observed } = resource;
  if (!resource.isOnlyLive || resource.side !== "deployed")
    return `"${name}"${inRelease ? ` of release "${inRelease}"` : ""}${inStack ? ` in ${inStack}` : ""}`;
  const { namespace } = identityOf(resource.id);
  const deployer = observed?.deployedBy ? `deployed by ${observed.deployedBy}` : "found on the cluster";
  return `"${name}"${namespace ? ` in namespace "${namespace}"` : ""} (${deployer})`;
}

/** These stand for many types, so a resource's own token says what it is. */
const GENERAL: readonly ResourceType[] = [KubernetesObject, AwsResource, Undeclared];
export const named = (resource: Resource): string =>
  `${GENERAL.includes(resource.kind) ? kindOf(resource) : resource.kind.noun} ${quoted(resource)}`;

/** For a sentence that has opened with the edit of `culprit`. */
export const itOr = (who: string, subject: Resource, culprit: Resource): string =>
  subject.urn === culprit.urn ? "it" : who;
export const counted = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? "" : "s"}`;

export const sentences = (...texts: readonly (Text | false | undefined)[]): Text =>
  joined(
    texts.flatMap((text) => text || []),
    " ",
  );

export function listed(items: readonly string[], separator = ", "): string {
  const rest = items.length - MOST_LISTED;
  return items.slice(0, MOST_LISTED).join(separator) + (rest > 0 ? ` and ${rest} more` : "");
}

/** The same, for phrases. */
export function listedPhrases(items: readonly Text[]): Text {
  const rest = items.length - MOST_LISTED;
  return phrase`${joined(items.slice(0, MOST_LISTED), ", ")}${rest > 0 ? ` and ${rest} more` : ""}`;
}

/** Such as `Deleting route "nat"`, to open a sentence with. */
export function editOf(plan: Plan, resource: Resource): string {
  const step = stepOf(plan, resource);
  const verb =
    step.op === "delete"
      ? "Deleting"
      : step.op === "replace"
        ? "Replacing"
        : step.op === "create"
          ? "Adding"
          : "Changing";
  return `${verb} ${Cluster.is(resource) ? clusterName(plan, resource) : named(resource)}`;
}

/** Users know a cluster by the name they gave `eks.Cluster`, not by that of its child. */
export const clusterName = (plan: Plan, cluster: Cluster): string =>
  `cluster ${quoted(componentOf(plan, cluster) ?? cluster)}`;

export function nameOfCluster(snapshot: Snapshot, clusterId: ClusterId | undefined): string {
  const cluster = snapshot.declarerOf(clusterId);
  return cluster ? `cluster ${quoted(cluster)}` : "a cluster of another stack";
}

export function whereIs(plan: Plan, object: Resource): string {
  const cluster = clusterOfObject(plan, object);
  const provider = providerOfObject(plan, object);
  if (cluster) return `on ${clusterName(plan, cluster)}`;
  return provider ? `on the cluster of provider ${quoted(provider)}` : "on its cluster";
}

export const holdsSecret = (plan: Plan, resource: Resource): boolean =>
  resource.holdsSecret || (plan.pairOf(resource).prior?.holdsSecret ?? false);

/** Only what is plainly an IAM ARN is printed, and not even that if it comes from a secret. */
export function principals(arns: readonly string[], secret: boolean): Text {
  const isPrintable = !secret && arns.every((arn) => parsePrincipalArn(arn));
  return isPrintable
    ? listedPhrases(arns.map(quote))
    : `${counted(arns.length, "principal")}${secret ? " held in a secret" : ""}`;
}

export const ENTRY_ELSEWHERE = "If its access entry lives outside this stack, a waiver is right.";
