// The way from a subnet to the outside: association, table, default route and gateway, and on from a NAT gateway's subnet.
import type { Reference } from "../../inventory/identity";
import type { Snapshot } from "../../inventory/snapshot";
import type { Resource } from "../../model/resource";
import { at, isOpaque, itemsOf, keysOf, textAt } from "../../model/value";
import { Cluster } from "../../providers/aws/cluster";
import { ScalingGroup } from "../../providers/aws/compute";
import { FargateProfile, NodeGroup } from "../../providers/aws/eks";
import { NatGateway, Route, RouteAssociation, RouteTable, Subnet } from "../../providers/aws/network";
import { GATEWAY, SUBNET, TABLE } from "../../providers/aws/object-kinds";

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
  snapshot: Snapshot,
  key: Reference | undefined,
): { giver: Resource; gateway?: Reference } | undefined {
  const route = snapshot
    .users(key, Route)
    .find(({ inputs }) => inputs.destinationCidrBlock === ANYWHERE || isOpaque(inputs.destinationCidrBlock));
  if (route) return { giver: route, gateway: snapshot.ref(route, GATEWAY) };
  const table = snapshot.get(key);
  if (!RouteTable.is(table)) return undefined;
  const { routes } = snapshot.inputs(table);
  const inline = isOpaque(routes)
    ? routes
    : itemsOf(routes).find((each) => at(each, "cidrBlock") === ANYWHERE || isOpaque(at(each, "cidrBlock")));
  const [gateway] = snapshot.inventory.keysIn(
    GATEWAY,
    at(inline, "natGatewayId") || at(inline, "gatewayId"),
    table,
  );
  return inline && { giver: table, gateway: isOpaque(gateway) ? undefined : gateway };
}

export function internetRouteOf(snapshot: Snapshot, subnet: Reference, isOfNat = false): Way {
  const links: Resource[] = [];
  const end = (ends: Way["ends"], ...last: (Resource | undefined)[]): Way => ({
    ends,
    links: [...links, ...last.filter((each) => each !== undefined)],
  });
  if (isOpaque(subnet)) return end("unknown");
  if (snapshot.lacks(subnet)) return end("gone", snapshot.lacks(subnet));
  const [association] = snapshot.users(subnet, RouteAssociation);
  if (!association)
    return end(
      snapshot.get(subnet) || snapshot.today.users(subnet, RouteAssociation).length > 0
        ? "no table"
        : "unseen",
    );
  links.push(association);
  const table = snapshot.ref(association, TABLE);
  if (isOpaque(table)) return end("unknown");
  if (snapshot.lacks(table)) return end("gone", snapshot.lacks(table));
  const route = defaultRouteOf(snapshot, table);
  if (!route)
    return end(snapshot.get(table) || defaultRouteOf(snapshot.today, table) ? "no route" : "unseen");
  links.push(route.giver);
  if (snapshot.lacks(route.gateway)) return end("gone", snapshot.lacks(route.gateway));
  const gateway = snapshot.get(route.gateway);
  const onward = NatGateway.is(gateway) ? snapshot.ref(gateway, SUBNET) : undefined;
  if (!onward) return { ...end("outside", gateway), gateway };
  if (isOfNat) return end("no route");
  const rest = internetRouteOf(snapshot, onward, true);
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
export const servesCluster = (snapshot: Snapshot, subnet: Reference | undefined): boolean =>
  snapshot.users(subnet, ...IN_SUBNETS).some(snapshot.clusterIdOf) ||
  (snapshot.users(subnet, NatGateway).length > 0 && snapshot.all(Cluster).length > 0);
