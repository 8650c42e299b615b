// The AWS Load Balancer Controller finds its subnets by a tag, one for each scheme.
import { OTHER_STACKS } from "../../explain/loss";
import type { ClusterId } from "../../inventory/cluster-id";
import type { Reference } from "../../inventory/identity";
import { perSnapshot, type Snapshot } from "../../inventory/snapshot";
import { groupBy } from "../../model/group-by";
import type { Resource } from "../../model/resource";
import { contains, isOpaque, UNKNOWN } from "../../model/value";
import { Cluster } from "../../providers/aws/cluster";
import { Subnet, Tag } from "../../providers/aws/network";
import { SUBNET, TAG } from "../../providers/aws/object-kinds";
import { Ingress, Service } from "../../providers/kubernetes/traffic";
import { defineCheck, fail, NOT_VISIBLE, pass } from "../check";
import { balancedIn, settingOf } from "../traffic/load-balancers";
import { taggingsBySubnet, vpcOf } from "./subnet-tags";

const TAGS = { "internet-facing": "kubernetes.io/role/elb", internal: "kubernetes.io/role/internal-elb" };
type Scheme = keyof typeof TAGS;

interface Subject {
  readonly scheme: Scheme;
  readonly vpc: Reference | undefined;
}

const taggedByVpc = perSnapshot((snapshot, scheme: Scheme) => {
  const tagged = [...taggingsBySubnet(snapshot).values()].flat().filter(({ giver, tags }) => {
    const [wanted] = snapshot.inventory.keysIn(TAG, { [TAGS[scheme]]: "*" }, giver);
    return tags.includes(String(wanted));
  });
  return groupBy(tagged, ({ subnet }) => vpcOf(snapshot, subnet));
});

/** A cluster whose VPC is not seen counts only if it is this stack's. */
function clustersIn(snapshot: Snapshot, vpc: Reference | undefined): ClusterId[] {
  const isIn = (cluster: Resource): boolean => {
    const vpcs = snapshot.refs(cluster, SUBNET).flatMap((subnet) => vpcOf(snapshot, subnet) ?? []);
    return vpc !== undefined && vpcs.length > 0 ? vpcs.includes(vpc) : !cluster.inStack;
  };
  return snapshot
    .all(Cluster)
    .filter(isIn)
    .flatMap((cluster) => snapshot.clusterIdOf(cluster) ?? []);
}

export const balancersFindSubnets = defineCheck<Subject>({
  subjects: (today) =>
    (["internet-facing", "internal"] as const).flatMap((scheme) =>
      [...taggedByVpc(today, scheme).keys()].map((vpc) => ({ scheme, vpc })),
    ),
  evaluate({ scheme, vpc }, snapshot) {
    const tagged = taggedByVpc(snapshot, scheme);
    if (tagged.has(vpc)) return { tag: pass() };
    // The loss of a subnet has a finding of its own.
    const lost = (taggedByVpc(snapshot.today, scheme).get(vpc) ?? []).filter(
      ({ subnet }) => !snapshot.lacks(subnet),
    );
    const isOpen =
      [...tagged.keys()].some((each) => each === undefined || isOpaque(each)) ||
      snapshot.all(Subnet).some(({ inputs }) => contains(inputs.tags, UNKNOWN)) ||
      snapshot.all(Tag).some(({ inputs }) => contains(inputs, UNKNOWN));
    if (lost.length === 0 || isOpen) return { tag: NOT_VISIBLE };
    const clusterIds = clustersIn(snapshot, vpc);
    const users = clusterIds
      .flatMap((clusterId) => balancedIn(snapshot, clusterId))
      .filter((each) => (settingOf(each, "scheme") ?? "internal") === scheme && !settingOf(each, "subnets"));
    const isRead = clusterIds.map((clusterId) => snapshot.hasSeenAll(clusterId, Ingress, Service));
    if (users.length === 0 && isRead.length > 0 && isRead.every(Boolean)) return {};
    return {
      tag: fail({
        id: "subnet-tag",
        by: lost.map(({ giver }) => giver),
        affected: users,
        blamesOne: true,
        onlyWarns: users.length === 0,
        consequence: (who, edit) =>
          `${edit} leaves no subnet with the tag ${TAGS[scheme]}. ${
            users.length > 0
              ? `The load balancer controller finds the subnets of ${who} by that tag.`
              : `Could not tell whether a load balancer finds its subnets by that tag. ${OTHER_STACKS}`
          }`,
        cause: "the last subnets with that tag lose it.",
        fix: "keep the tag, or first name the subnets in an annotation of each Ingress and Service.",
      }),
    };
  },
});
