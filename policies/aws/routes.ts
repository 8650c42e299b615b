// The way from a subnet to the outside: association, table, default route and gateway, and on from a NAT gateway's subnet.
import type { Resource } from "../model/resource";
import { at, isOpaque, itemsOf, keysOf, textAt } from "../model/value";
import { Cluster } from "../providers/aws/cluster";
import { ScalingGroup } from "../providers/aws/compute";
import { FargateProfile, NodeGroup } from "../providers/aws/eks";
import { NatGateway, Route, RouteAssociation, RouteTable, Subnet } from "../providers/aws/network";
import { GATEWAY, SUBNET, TABLE } from "../providers/aws/things";
import type { Reference } from "../world/identity";
import type { World } from "../world/world";

export const ANYWHERE = "0.0.0.0/0";
export const IN_SUBNETS = [Cluster, NodeGroup, FargateProfile, ScalingGroup] as const;

export interface Way {
  /** `unseen`: it leads through something that no stack declares. `unknown`: through a value that is not known yet. */
  readonly ends: "outside" | "unseen" | "unknown" | "no table" | "no route" | "gone";
  /** What it leads through, and last what it lacks. */
  readonly links: readonly Resource[];
  readonly gateway?: Resource;
}

function defaultRouteOf(
  world: World,
  key: Reference | undefined,
): { giver: Resource; gateway?: Reference } | undefined {
  const route = world
    .users(key, Route)
    .find(({ inputs }) => inputs.destinationCidrBlock === ANYWHERE || isOpaque(inputs.destinationCidrBlock));
  if (route) return { giver: route, gateway: world.ref(route, GATEWAY) };
  const table = world.thing(key);
  if (!RouteTable.is(table)) return undefined;
  const { routes } = world.inputs(table);
  const inline = isOpaque(routes)
    ? routes
    : itemsOf(routes).find((each) => at(each, "cidrBlock") === ANYWHERE || isOpaque(at(each, "cidrBlock")));
  const [gateway] = world.things.keysIn(
    GATEWAY,
    at(inline, "natGatewayId") || at(inline, "gatewayId"),
    table,
  );
  return inline && { giver: table, gateway: isOpaque(gateway) ? undefined : gateway };
}

export function wayOut(world: World, subnet: Reference, isOfNat = false): Way {
  const links: Resource[] = [];
  const end = (ends: Way["ends"], ...last: (Resource | undefined)[]): Way => ({
    ends,
    links: [...links, ...last.filter((each) => each !== undefined)],
  });
  if (isOpaque(subnet)) return end("unknown");
  if (world.lacks(subnet)) return end("gone", world.lacks(subnet));
  const [association] = world.users(subnet, RouteAssociation);
  if (!association)
    return end(
      world.thing(subnet) || world.today.users(subnet, RouteAssociation).length > 0 ? "no table" : "unseen",
    );
  links.push(association);
  const table = world.ref(association, TABLE);
  if (isOpaque(table)) return end("unknown");
  if (world.lacks(table)) return end("gone", world.lacks(table));
  const route = defaultRouteOf(world, table);
  if (!route) return end(world.thing(table) || defaultRouteOf(world.today, table) ? "no route" : "unseen");
  links.push(route.giver);
  if (world.lacks(route.gateway)) return end("gone", world.lacks(route.gateway));
  const gateway = world.thing(route.gateway);
  const onward = NatGateway.is(gateway) ? world.ref(gateway, SUBNET) : undefined;
  if (!onward) return { ...end("outside", gateway), gateway };
  if (isOfNat) return end("no route");
  const rest = wayOut(world, onward, true);
  return { ...end(rest.ends === "unseen" ? "outside" : rest.ends, gateway, ...rest.links), gateway };
}

/** A subnet's tags may be all that shows that a cluster uses it. */
export function isMarkedForCluster(subnet: Resource | undefined): boolean {
  const tags = Subnet.is(subnet) ? subnet.inputs.tags : undefined;
  return [...keysOf(tags), ...itemsOf(tags).map((tag) => textAt(tag, "key") ?? "")].some((key) =>
    /^(?:kubernetes\.io|karpenter\.sh)\//.test(key),
  );
}

/** Whether a cluster's traffic goes through this subnet. One with a NAT gateway is taken to carry that of the others. */
export const servesCluster = (world: World, subnet: Reference | undefined): boolean =>
  world.users(subnet, ...IN_SUBNETS).some(world.siteOf) ||
  (world.users(subnet, NatGateway).length > 0 && world.all(Cluster).length > 0);
