import { OTHER_STACKS } from "../../explain/loss";
import { named } from "../../explain/wording";
import type { Reference } from "../../inventory/identity";
import type { Snapshot } from "../../inventory/snapshot";
import type { Resource } from "../../model/resource";
import { Cluster } from "../../providers/aws/cluster";
import { InternetGateway, NatGateway, RouteAssociation, Subnet } from "../../providers/aws/network";
import { SUBNET } from "../../providers/aws/object-kinds";
import { defineCheck, fail, GONE, NOT_VISIBLE, ofEach, pass, type Result, type Results } from "../check";
import { IN_SUBNETS, internetRouteOf, isMarkedForCluster } from "./routes";

const WITHOUT_INTERNET = "can then no longer pull images or reach AWS's services";

function leadsOut(snapshot: Snapshot, subnet: Reference, user: Resource): Result {
  const { ends, links, gateway } = internetRouteOf(snapshot, subnet);
  const old = internetRouteOf(snapshot.today, subnet);
  // Nodes behind a NAT gateway have no public address.
  const isStranded = NatGateway.is(old.gateway) && InternetGateway.is(gateway);
  if (ends === "outside" && !isStranded) return pass(...links);
  if (ends === "unknown" || (ends === "unseen" && old.ends !== "outside")) return NOT_VISIBLE;
  const isMark = Subnet.is(user);
  return fail({
    id: (culprit) => (Subnet.is(culprit) ? "subnet" : "route"),
    consequence: (who, edit) =>
      ends === "unseen"
        ? `${edit} moves a subnet of ${who} to another route table. Could not tell whether it keeps outbound internet access. ${OTHER_STACKS}`
        : `${edit} removes outbound internet access for ${who}. ${isMark ? "The nodes of another stack" : "Nodes"} there ${WITHOUT_INTERNET}.`,
    foldsUnder: ["aws-object-not-lost"],
    // A private cluster needs none, and a subnet with no association has the VPC's main table.
    fault:
      ends === "no route" && !Cluster.is(user) && !isMark
        ? (who): string =>
            `A subnet of ${who} has no outbound internet access, so it reaches only what has a VPC endpoint.`
        : undefined,
    by: ends === "gone" ? links.slice(-1) : [],
    through: [...links, ...old.links],
    onlyWarns: isMark || ends === "unseen",
    couldNotTell: ends === "unseen",
    cause: isStranded
      ? "its route leads to an internet gateway in place of a NAT gateway, and nodes there have no public address."
      : ends === "unseen"
        ? "its subnet moves to a route table that this stack does not declare."
        : "the subnet's route table, or that of its NAT gateway, no longer has 0.0.0.0/0.",
    fix: "keep a route to 0.0.0.0/0 through a gateway, in the table that the subnet is associated with.",
  });
}

/** A table with no default route may hold those to a cluster's VPC endpoints. */
function keepsTable(snapshot: Snapshot, subnet: Reference, user: Resource): Result {
  const associations = snapshot.users(subnet, RouteAssociation);
  const isAssociated = associations.length > 0 || snapshot.today.users(subnet, RouteAssociation).length === 0;
  return isAssociated ? pass(...associations) : leadsOut(snapshot, subnet, user);
}

function partsOf(snapshot: Snapshot, subnet: Reference, user: Resource): Results {
  const part = String(subnet);
  const lost = snapshot.lacks(subnet);
  if (!lost)
    return {
      [part]: pass(),
      [`table of ${part}`]: keepsTable(snapshot, subnet, user),
      [`way of ${part}`]: leadsOut(snapshot, subnet, user),
    };
  const consequence = (who: string): string =>
    Subnet.is(user)
      ? `This update deletes ${who}, whose tags say that a cluster of another stack uses it.`
      : `This update deletes ${named(lost)}, which ${who} still uses. The delete will hang, or the nodes there will lose their addresses.`;
  return {
    [part]: fail({
      id: "subnet",
      consequence,
      by: [lost],
      onlyWarns: Subnet.is(user),
      foldsUnder: ["aws-object-not-lost"],
      ...GONE,
    }),
  };
}

export const subnetsReachInternet = [
  defineCheck({
    ...ofEach(IN_SUBNETS, (user, snapshot) => {
      // A control plane needs no internet access. Its subnets stand for those of nodes in other stacks, so only today's count.
      if (Cluster.is(user) && snapshot.isNew(user)) return {};
      const known = new Set(
        Cluster.is(user) ? snapshot.refs(snapshot.reported(user), SUBNET) : snapshot.refs(user, SUBNET),
      );
      const subnets = snapshot.clusterIdOf(user)
        ? snapshot.refs(user, SUBNET).filter((subnet) => known.has(subnet))
        : [];
      return Object.fromEntries(subnets.flatMap((subnet) => Object.entries(partsOf(snapshot, subnet, user))));
    }),
    inGap: "blocks",
    isUrgent: true,
  }),
  defineCheck<Resource>({
    subjects: (today) =>
      today.all(Cluster).some(({ inStack }) => !inStack) ? [] : today.all(Subnet).filter(isMarkedForCluster),
    evaluate: (subnet, snapshot) => partsOf(snapshot, snapshot.keyOf(subnet) ?? "", subnet),
  }),
];
