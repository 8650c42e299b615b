// A create-first replacement that fails leaves its old half in state, and the next update deletes that.
import { groupBy } from "../model/group-by";
import type { DeployedResource, Resource } from "../model/resource";
import { remembered } from "./memo";
import type { Plan } from "./plan";
import { isSpared } from "./targets";

const byType = remembered((_, pending: readonly DeployedResource[]) =>
  groupBy(
    pending.filter(({ retainOnDelete, external }) => !retainOnDelete && !external),
    ({ type }) => type,
  ),
);

/** The old half that this update deletes, and that `isSame` takes for the same real object as this resource. */
export function oldCopyOf(
  plan: Plan,
  resource: Resource,
  isSame: (copy: DeployedResource, live: DeployedResource) => boolean = hasSameId,
): DeployedResource | undefined {
  const live = plan.pendingDeletes.length > 0 ? plan.pairOf(resource).prior : undefined;
  if (!live || live.pendingReplacement) return undefined;
  return byType(plan, plan.pendingDeletes)
    .get(live.type)
    ?.find((copy) => isSame(copy, live) && !isSpared(plan, plan.deployed.get(copy.urn) ?? live));
}

/** On another provider, the same id may be another account's or another cluster's. */
export const hasSameId = (copy: DeployedResource, live: DeployedResource): boolean =>
  copy.id === live.id && copy.provider === live.provider;
