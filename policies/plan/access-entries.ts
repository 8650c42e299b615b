import { principalKey } from "../formats/arn";
import type { Kind } from "../stack/kinds";
import type { Resource } from "../stack/resource";
import { at, isOpaque, itemsOf, textAt, type Value } from "../stack/value";
import { clusterOfMember, latestOfKind } from "./clusters";
import type { Plan } from "./plan";
import { isDeleted } from "./targets";

export interface AccessEntry {
  readonly resource: Resource;
  /** See `principalKey`. */
  readonly principal: string;
  readonly isForNodes: boolean;
  /** A standard entry with no policy and no group lets its principal in, and lets it do nothing. */
  readonly grantsNothing: boolean;
  readonly isAdmin: boolean;
}

/** The members of a cluster that exist after the update, as far as the program has shown. */
export function membersAfter(plan: Plan, kind: Kind, cluster: Resource | undefined): Resource[] {
  return latestOfKind(plan, kind).filter(
    (member) =>
      !(member.side === "deployed" && isDeleted(plan, member)) && clusterOfMember(plan, member) === cluster,
  );
}

/** With no cluster given, the entries for clusters outside this stack. */
export function accessEntriesOf(plan: Plan, cluster: Resource | undefined): AccessEntry[] {
  const associations = membersAfter(plan, "accessPolicy", cluster);
  return membersAfter(plan, "accessEntry", cluster).flatMap((resource) => {
    const { inputs } = resource;
    const arn = textAt(inputs, "principalArn");
    if (!arn) return [];
    const principal = principalKey(arn);
    const mayBeFor = ({ inputs: { principalArn } }: Resource): boolean =>
      typeof principalArn !== "string" || principalKey(principalArn) === principal;
    const policies: Value[] = [
      ...itemsOf(inputs.accessPolicies),
      ...associations.filter(mayBeFor).map((association) => association.inputs),
    ];
    const isForNodes = (inputs.type ?? "STANDARD") !== "STANDARD";
    const hasGroups =
      itemsOf(inputs.kubernetesGroups).length > 0 ||
      isOpaque(inputs.kubernetesGroups) ||
      isOpaque(inputs.accessPolicies);
    const isAdmin = policies
      .map((policy) => at(policy, "policyArn"))
      .some((policy) => typeof policy !== "string" || policy.endsWith("/AmazonEKSClusterAdminPolicy"));
    return [
      {
        resource,
        principal,
        isForNodes,
        isAdmin,
        grantsNothing: !isForNodes && !hasGroups && policies.length === 0,
      },
    ];
  });
}
