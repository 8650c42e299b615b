// Which stack stands on which, and through what.
import { clusterAt } from "../../inventory/cluster-id";
import { INDEX_KEYS, inventoryOf } from "../../inventory/inventory";
import { groupBy } from "../../model/group-by";
import type { DeployedResource } from "../../model/resource";
import type { Plan } from "../../plan/plan";
import type { Stack } from "../../run/other-stacks";
import { referredAmong } from "./references";

export interface Link {
  readonly stack: string;
  readonly standsOn: string;
  /** Kinds of objects, and `outputs` for a stack reference. */
  readonly through: readonly string[];
}

/** `estate` holds all of `stacks`. */
export function linksAmong(estate: Plan, stacks: readonly Stack[]): Link[] {
  const inventory = inventoryOf(estate);
  const referred = referredAmong(stacks);
  const used = (user: DeployedResource): [string?, string?, string?][] => {
    const owners = [...new Set(Object.values(user.kind.links?.refers ?? {}))]
      .flatMap((kind) => inventory.refs(user, kind))
      .map((key) => (typeof key === "string" ? inventory.everUnder(INDEX_KEYS.object(key)) : []))
      .flatMap((all) => (all.some(({ inStack }) => inStack === user.inStack) ? [] : all.slice(0, 1)));
    return [...owners, clusterAt(estate, inventory.clusterIdOf(user))].map((owner) => [
      user.inStack,
      owner?.inStack,
      owner?.kind.noun,
    ]);
  };
  const edges = [
    ...estate.deployed.all().flatMap(used),
    ...stacks.flatMap((stack) =>
      stack.resources.map((each) => [stack.name, referred(stack, each)?.name, "outputs"]),
    ),
  ].flatMap(([stack, standsOn, noun]) =>
    stack && standsOn && noun && stack !== standsOn ? { stack, standsOn, noun } : [],
  );
  return [...groupBy(edges, ({ stack, standsOn }) => JSON.stringify([stack, standsOn]))]
    .sort(([a], [b]) => a.localeCompare(b))
    .flatMap(([, some]) =>
      some.slice(0, 1).map(({ stack, standsOn }) => ({
        stack,
        standsOn,
        through: [...new Set(some.map(({ noun }) => noun))].sort(),
      })),
    );
}
