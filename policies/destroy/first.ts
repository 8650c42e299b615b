// What has to go before this destroy, and in which order.
import { listed } from "../explain/wording";
import { groupBy } from "../model/group-by";
import type { Resource } from "../model/resource";
import { perPlanState } from "../plan/memo";
import type { Plan } from "../plan/plan";
import { linksAmong } from "../sources/stacks/links";
import { otherStacksOf } from "../sources/stacks/source";

const linksByBase = perPlanState((plan) =>
  groupBy(linksAmong(plan, otherStacksOf(plan)?.stacks ?? []), ({ standsOn }) => standsOn),
);

/** These stacks and all that stand on them, each before those that it stands on. */
function inOrder(plan: Plan, stacks: readonly string[]): string[] {
  const seen = new Set<string>();
  const from = (stack: string): string[] => {
    if (seen.size === seen.add(stack).size) return [];
    const above = linksByBase(plan, undefined).get(stack) ?? [];
    return [...above.flatMap((link) => from(link.stack)), stack];
  };
  return [...stacks].sort().flatMap(from);
}

/** The fix for a destroy that breaks `users`. */
export function whatGoesFirst(plan: Plan, users: readonly Resource[]): string {
  const stacks = inOrder(plan, [...new Set(users.flatMap(({ inStack }) => inStack ?? []))]);
  const live = users.filter(({ isOnlyLive }) => isOnlyLive);
  const deployers = [...new Set(live.flatMap(({ observed }) => observed?.deployedBy ?? []))];
  const steps = [
    live.length > 0 &&
      `remove what still runs on the cluster${deployers.length > 0 ? ` (${listed(deployers)})` : ""}`,
    stacks.length > 0 && `destroy ${listed(stacks, ", then ")}`,
    users.some(({ inStack, isOnlyLive }) => !inStack && !isOnlyLive) &&
      "destroy the resources of this stack that are named here",
  ].filter(Boolean);
  return steps.length > 0
    ? `first ${steps.join(", then ")}. Then run this again.`
    : "keep it with --exclude, or first move its users off it.";
}
