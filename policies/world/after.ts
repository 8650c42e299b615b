// What is there after the update. This is the one place that works it out from the steps. What has not come yet stays.
import { clusterAt, type Site } from "../locate/site";
import type { DesiredResource, Resource } from "../model/resource";
import { differs, valueAt } from "../model/value";
import { perPlanState } from "../plan/memo";
import type { Plan } from "../plan/plan";
import { ownLossOf, stepOf } from "../plan/predict";
import { isLeftAlone, isPending, type Loss } from "../plan/step";
import { Cluster } from "../providers/aws/cluster";
import { KubernetesObject } from "../providers/kubernetes/object";
import { HEADINGS, thingsOf } from "./things";
import { deployedTwins, twinThatTakes } from "./twins";

/** The step by which the deployed thing goes. A cluster that only may be replaced is still there. */
export function fateOf(plan: Plan, resource: Resource): Loss | undefined {
  const loss = ownLossOf(plan, resource);
  if (!loss || isLeftAlone(loss) || loss.prior.kind.links?.outlives?.(loss.prior)) return undefined;
  return loss.op === "replace" && !loss.certain && Cluster.is(resource) ? undefined : loss;
}

/** Whether all that is on the cluster is left behind, even if the cluster itself is retained. */
export function isSiteLost(plan: Plan, site: Site | undefined): boolean {
  const cluster = clusterAt(plan, site);
  const loss = cluster && ownLossOf(plan, cluster);
  return loss?.op === "replace" ? loss.certain : loss !== undefined && !isLeftAlone(loss);
}

export const isThereAfter = perPlanState((plan, resource: Resource): boolean => {
  if (resource.side === "deployed") {
    const loss = ownLossOf(plan, resource);
    const isLeft = loss && (isLeftAlone(loss) || resource.kind.links?.outlives?.(resource));
    if (resource.pendingReplacement || (loss ? !isLeft : plan.successorOf(resource))) return false;
    if (Cluster.is(resource)) return true;
  }
  return !isSiteLost(plan, thingsOf(plan).siteOf(resource)) && !takerOf(plan, resource);
});

/** For a while, a replacement that deletes first leaves nothing. */
export function isThereThroughout(plan: Plan, resource: Resource): boolean {
  const fate = fateOf(plan, resource);
  return isThereAfter(plan, resource) && !(fate?.op === "replace" && fate.certain && fate.deletesFirst);
}

/** The resource whose step removes this one's thing, though this one stays: a twin, what it lies in, or a list that leaves it out. */
export function takerOf(plan: Plan, resource: Resource): Resource | undefined {
  const things = thingsOf(plan);
  const twin =
    resource.side === "desired"
      ? (twinThatTakes(plan, resource) ?? otherOwnerOf(plan, resource))
      : ownerHereOf(plan, resource);
  if (twin) return twin;
  const step = stepOf(plan, resource);
  const isMadeLater =
    isPending(step) || (resource.side === "desired" && (step.op === "create" || step.op === "replace"));
  for (const key of things.wholesOf(resource)) {
    const others = (heading: string): Resource[] =>
      things.under(heading).filter(({ urn }) => urn !== resource.urn);
    const wholes = others(HEADINGS.thing(key));
    const lost = wholes.find((whole) => whole.side === "deployed" && fateOf(plan, whole));
    if (lost && !(isMadeLater && wholes.some((whole) => isThereAfter(plan, whole)))) return lost;
    const list = others(HEADINGS.lists(key)).find(
      (lister) =>
        isWritten(plan, lister) && lister.kind.links?.exclusive?.leavesOut(lister, things.reported(resource)),
    );
    if (list) return list;
  }
  return undefined;
}

function otherOwnerOf(plan: Plan, desired: DesiredResource): Resource | undefined {
  const things = thingsOf(plan);
  return (KubernetesObject.is(desired) && desired.kind.links ? things.keysOf(desired) : [])
    .flatMap((key) => things.under(HEADINGS.thing(key)))
    .find(
      (owner) =>
        owner.side === "deployed" && owner.kind === desired.kind && fateOf(plan, owner)?.op === "delete",
    );
}

/** Two stacks may manage one thing, as when it is half-way from one to the other. */
function ownerHereOf(plan: Plan, resource: Resource): Resource | undefined {
  if (!resource.inStack) return undefined;
  const things = thingsOf(plan);
  const placeOf = (each: Resource): string => [things.siteOf(each), ...things.wholesOf(each)].join();
  return [
    ...things.keysOf(resource).flatMap((key) => things.under(HEADINGS.thing(key))),
    ...deployedTwins(plan, resource).filter((twin) => placeOf(twin) === placeOf(resource)),
  ].find((owner) => !owner.inStack && owner.kind === resource.kind && fateOf(plan, owner)?.op === "delete");
}

function isWritten(plan: Plan, lister: Resource): boolean {
  const { prior } = plan.pairOf(lister);
  const changes = (input: string): boolean =>
    differs(valueAt(prior?.inputs, [input]), valueAt(lister.inputs, [input]));
  return lister.side === "desired" && (lister.kind.links?.exclusive?.inputs ?? []).some(changes);
}
