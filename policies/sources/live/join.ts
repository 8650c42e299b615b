// Puts live objects into a plan. One that a stack or a chart has too is not added, and updates what is known of that one.
import type { ClusterId } from "../../inventory/cluster-id";
import { listingKey } from "../../inventory/identity";
import { INDEX_KEYS, type Inventory, inventoryOf } from "../../inventory/inventory";
import type { Resource } from "../../model/resource";
import type { Plan } from "../../plan/plan";
import type { Found } from "./objects";
import { clusterReadings } from "./readings";

function twinsOf(inventory: Inventory, clusterId: ClusterId, { kind, ids }: Found): Resource[] {
  return ids
    .flatMap((id) => inventory.under(INDEX_KEYS.within(listingKey(clusterId, kind, id))))
    .filter(({ isOnlyLive }) => !isOnlyLive);
}

/** Whether a source that came later has brought one of its live objects too, or the stack that declares their cluster. */
export function isOutOfDate(plan: Plan): boolean {
  const covered = new Set(plan.coverage.map((each) => ("stack" in each ? undefined : each.clusterId)));
  return clusterReadings(plan).some(
    ({ cluster, found, coverage }) =>
      (coverage.length > 0 && !covered.has(cluster.clusterId)) ||
      [...found.values()].some(
        (each) =>
          plan.deployed.get(each.resource.urn) &&
          twinsOf(inventoryOf(plan), cluster.clusterId, each).length > 0,
      ),
  );
}

export function withLiveObjects(plan: Plan): Plan {
  const inventory = inventoryOf(plan);
  const readings = clusterReadings(plan);
  const resources = new Map(
    (plan.state.resources ?? [])
      .filter(({ pendingDelete }) => !pendingDelete)
      .map((each) => [each.urn, each]),
  );
  for (const { cluster, found } of readings) {
    if (!resources.has(cluster.provider.urn)) resources.set(cluster.provider.urn, cluster.provider);
    for (const each of found.values()) {
      const { urn, observed } = each.resource;
      const twins = twinsOf(inventory, cluster.clusterId, each);
      if (twins.length === 0) resources.set(urn, each.resource);
      else resources.delete(urn);
      for (const twin of twins) if (twin.side === "deployed") resources.set(twin.urn, { ...twin, observed });
    }
  }
  const coverage = [
    ...plan.coverage.filter((each) => "stack" in each),
    ...readings.flatMap(({ cluster, coverage: read }) =>
      read.map((each) => ({ ...each, clusterId: cluster.clusterId })),
    ),
  ];
  return Object.assign(plan.holding([...resources.values(), ...plan.pendingDeletes]), { coverage });
}
