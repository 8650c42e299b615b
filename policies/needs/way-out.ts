import { IN_SUBNETS, isMarkedForCluster, wayOut } from "../aws/routes";
import { OTHER_STACKS } from "../explain/loss-story";
import { named } from "../explain/wording";
import type { Resource } from "../model/resource";
import { Cluster } from "../providers/aws/cluster";
import {
  InternetGateway,
  NatGateway,
  Route,
  RouteAssociation,
  RouteTable,
  Subnet,
} from "../providers/aws/network";
import { SUBNET } from "../providers/aws/things";
import type { Reference } from "../world/identity";
import type { World } from "../world/world";
import { type Answer, type Answers, broken, defineCheck, GONE, holds, ofEach, UNSEEN } from "./need";

const NO_WAY = "can then no longer pull images or reach AWS's services";

function leadsOut(world: World, subnet: Reference, user: Resource): Answer {
  const [{ ends, links, gateway }, old] = [wayOut(world, subnet), wayOut(world.today, subnet)];
  // Nodes behind a NAT gateway have no public address.
  const isStranded = NatGateway.is(old.gateway) && InternetGateway.is(gateway);
  if (ends === "outside" && !isStranded) return holds(...links);
  if (ends === "unknown" || (ends === "unseen" && old.ends !== "outside")) return UNSEEN;
  const isMark = Subnet.is(user);
  return broken({
    id: (culprit) => (Subnet.is(culprit) ? "subnet" : "route"),
    says: (who, culprit) =>
      ends === "unseen"
        ? `Could not tell whether ${who} keeps a way out. ${OTHER_STACKS}`
        : `This update takes ${culprit.side === "desired" ? "the default route" : named(culprit)} from the way out of ${who}, ${isMark ? "where a cluster of another stack" : "which"} ${NO_WAY}.`,
    foldsUnder: ["aws-object-not-lost"],
    // A private cluster needs none, and a subnet with no association has the VPC's main table.
    fault:
      ends === "no route" && !Cluster.is(user) && !isMark
        ? (who): string => `A subnet of ${who} has no way out, so it reaches only what has a VPC endpoint.`
        : undefined,
    ...{
      by: ends === "gone" ? links.slice(-1) : [],
      through: links,
      onlyWarns: isMark || ends === "unseen",
      couldNotTell: ends === "unseen",
    },
    cause: isStranded
      ? "its route leads to an internet gateway in place of a NAT gateway, and nodes there have no public address."
      : ends === "unseen"
        ? "its subnet moves to a route table that this stack does not declare."
        : "the subnet's route table, or that of its NAT gateway, no longer has 0.0.0.0/0.",
    fix: "keep a route to 0.0.0.0/0 through a gateway, in the table that the subnet is associated with.",
  });
}

/** A table with no default route may hold those to a cluster's VPC endpoints. */
function keepsTable(world: World, subnet: Reference, user: Resource): Answer {
  const associations = world.users(subnet, RouteAssociation);
  const isAssociated = associations.length > 0 || world.today.users(subnet, RouteAssociation).length === 0;
  return isAssociated ? holds(...associations) : leadsOut(world, subnet, user);
}

function partsOf(world: World, subnet: Reference, user: Resource): Answers {
  const [part, lost] = [String(subnet), world.lacks(subnet)];
  if (!lost)
    return {
      [part]: holds(),
      [`table of ${part}`]: keepsTable(world, subnet, user),
      [`way of ${part}`]: leadsOut(world, subnet, user),
    };
  const says = (who: string): string =>
    Subnet.is(user)
      ? `This update deletes ${who}, whose tags say that a cluster of another stack uses it.`
      : `This update deletes ${named(lost)}, which ${who} still uses. The delete hangs, or takes their addresses away.`;
  return {
    [part]: broken({
      id: "subnet",
      says,
      by: [lost],
      onlyWarns: Subnet.is(user),
      foldsUnder: ["aws-object-not-lost"],
      ...GONE,
    }),
  };
}

const stops = { "preview or value": [RouteTable], preview: [RouteAssociation, Route] };

export const subnetsHaveAWayOut = [
  defineCheck({
    ...ofEach(IN_SUBNETS, (user, world) => {
      // A control plane needs no way out. Its subnets stand for those of nodes in other stacks, so only today's count.
      if (Cluster.is(user) && world.isNew(user)) return {};
      const known = new Set(
        Cluster.is(user) ? world.refs(world.reported(user), SUBNET) : world.refs(user, SUBNET),
      );
      const subnets = world.siteOf(user)
        ? world.refs(user, SUBNET).filter((subnet) => known.has(subnet))
        : [];
      return Object.fromEntries(subnets.flatMap((subnet) => Object.entries(partsOf(world, subnet, user))));
    }),
    ...{ inGap: "blocks", stops, awaitsUsers: [RouteTable] },
  }),
  defineCheck<Resource>({
    subjects: (today) =>
      today.all(Cluster).some(({ inStack }) => !inStack) ? [] : today.all(Subnet).filter(isMarkedForCluster),
    ask: (subnet, world) => partsOf(world, world.keyOf(subnet) ?? "", subnet),
  }),
];
