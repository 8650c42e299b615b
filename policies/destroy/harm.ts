// Which findings of the other policies count in a destroy: those whose harm falls on something that stays.
import type { Evaluated } from "../evaluate/evaluate";
import { named } from "../explain/wording";
import { inventoryOf } from "../inventory/inventory";
import { isClusterLost, removalOf } from "../inventory/removals";
import type { Plan } from "../plan/plan";
import { isFailure } from "../report/failure";
import { type Finding, isWarning } from "../rule";
import { whatGoesFirst } from "./first";
import { isMeantToGo, runsNothingElse } from "./remains";
import { destroyIsSafe } from "./rule";

/** Unless they name something that stays, these say only that the stack's own resources go. */
const OF_OWN_LOSS = [
  "cluster-not-deleted",
  "stack-not-emptied",
  "k8s-data-not-lost",
  "traffic-not-interrupted",
];
const OF_PODS = ["core-addon-not-removed", "nodes-not-lost"];
/** Someone has asked that what it lists is never deleted. */
const OF_LISTED = "listed-resources-stay";

function harmsWhatStays(plan: Plan, policy: string, finding: Finding): boolean {
  const { id, resource, hits = [] } = finding;
  const clusterId = inventoryOf(plan).clusterIdOf(resource);
  if (OF_PODS.includes(policy) && runsNothingElse(plan, clusterId)) return false;
  if (hits.length > 0) return hits.some((hit) => !isMeantToGo(plan, hit));
  if (isClusterLost(plan, clusterId)) return false;
  // That warning says that others may have something in a Namespace or a CRD.
  return !OF_OWN_LOSS.includes(policy) || (id === "contents" && isWarning(finding));
}

export function asOfDestroy(plan: Plan, evaluated: readonly Evaluated[]): Evaluated[] {
  return evaluated.flatMap((each) => {
    const { policy, finding } = each.origin;
    if (isFailure(finding) || policy === destroyIsSafe.name) return each;
    if (policy !== OF_LISTED && !harmsWhatStays(plan, policy, finding)) return [];
    if (!removalOf(plan, finding.resource)) return each;
    const users = (finding.hits ?? []).filter((hit) => !isMeantToGo(plan, hit));
    return {
      ...each,
      finding: {
        ...each.finding,
        cause: `the destroy includes ${named(finding.resource)}.`,
        fix: whatGoesFirst(plan, users),
        canBeDeliberate: true,
      },
    };
  });
}
