// What is there after the update. This is the one place that works it out from the steps. What has not come yet stays.
import type { DesiredResource, Resource } from "../model/resource";
import { differs, valueAt } from "../model/value";
import { perPlanState } from "../plan/memo";
import type { Plan } from "../plan/plan";
import { ownLossOf, stepOf } from "../plan/predict";
import { originOf } from "../plan/reasons";
import { isLeftAlone, isPending, type Loss } from "../plan/step";
import { Cluster } from "../providers/aws/cluster";
import { Release } from "../providers/kubernetes/cluster-wide";
import { KubernetesObject } from "../providers/kubernetes/object";
import { CRD } from "../providers/kubernetes/object-kinds";
import { rendersToYaml } from "../providers/kubernetes/provider";
import { survivingCluster } from "./cluster-fate";
import { clusterAt, type ClusterId } from "./cluster-id";
import { listingKey } from "./identity";
import { INDEX_KEYS, inventoryOf } from "./inventory";
import { deployedTwins, twinThatTakes } from "./twins";

/** The step by which the deployed object goes. A cluster that only may be replaced is still there. */
export function removalOf<R extends Resource>(plan: Plan, resource: R): Loss<R> | undefined {
  const loss = ownLossOf(plan, resource);
  if (!loss || isLeftAlone(loss) || loss.prior.kind.links?.outlives?.(loss.prior)) return undefined;
  return loss.op === "replace" && !loss.certain && Cluster.is(resource) ? undefined : loss;
}

/** Whether it is removed from the program, and its provider is told to delete it. */
export function isDeleted(plan: Plan, resource: Resource): boolean {
  const removal = removalOf(plan, resource);
  return removal?.op === "delete" && !removal.retains;
}

/** The same as `removalOf`, unless the object only goes because its whole cluster does. */
export function removalOnCluster<R extends Resource>(plan: Plan, resource: R): Loss<R> | undefined {
  const removal = removalOf(plan, resource);
  if (!removal || rendersToYaml(plan.providerOf(removal.prior))) return undefined;
  return goesWithCluster(plan, removal, inventoryOf(plan).clusterIdOf(removal.prior)) ? undefined : removal;
}

/** Whether the loss is a part of that of the cluster: that goes for sure, or the loss happens only if it does. */
export function goesWithCluster(plan: Plan, loss: Loss, clusterId: ClusterId | undefined): boolean {
  if (isClusterLost(plan, clusterId)) return true;
  const cluster = clusterAt(plan, clusterId);
  const mayBeLost =
    cluster !== undefined && plan.pairOf(cluster).prior !== undefined && !survivingCluster(plan, cluster);
  return mayBeLost && loss.op === "replace" && (!loss.certain || originOf(plan, loss.prior) === cluster);
}

/** Whether all that is on the cluster is left behind, even if the cluster itself is retained. */
export function isClusterLost(plan: Plan, clusterId: ClusterId | undefined): boolean {
  const cluster = clusterAt(plan, clusterId);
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
  return !isClusterLost(plan, inventoryOf(plan).clusterIdOf(resource)) && !cascadeSourceOf(plan, resource);
});

/** For a while, a replacement that deletes first leaves nothing. */
export function isThereThroughout(plan: Plan, resource: Resource): boolean {
  const removal = removalOf(plan, resource);
  return (
    isThereAfter(plan, resource) && !(removal?.op === "replace" && removal.certain && removal.deletesFirst)
  );
}

/** The resource whose step removes this one's object, though this one stays: a twin, what it lies in, or a list that leaves it out. */
export function cascadeSourceOf(plan: Plan, resource: Resource): Resource | undefined {
  const inventory = inventoryOf(plan);
  const twin =
    resource.side === "desired"
      ? (twinThatTakes(plan, resource) ?? otherOwnerOf(plan, resource))
      : ownerHereOf(plan, resource);
  const source = twin ?? deletedOwnerOf(plan, resource);
  if (source) return source;
  const step = stepOf(plan, resource);
  const isMadeLater =
    isPending(step) || (resource.side === "desired" && (step.op === "create" || step.op === "replace"));
  for (const key of inventory.containersOf(resource)) {
    const others = (indexKey: string): Resource[] =>
      inventory.under(indexKey).filter(({ urn }) => urn !== resource.urn);
    const containers = others(INDEX_KEYS.object(key)).filter(
      (whole) => !Release.is(whole) || inventory.placeOf(key)?.kind !== CRD,
    );
    const lost = containers.find((whole) => whole.side === "deployed" && removalOf(plan, whole));
    if (lost && !(isMadeLater && containers.some((whole) => isThereAfter(plan, whole)))) return lost;
    const list = others(INDEX_KEYS.lists(key)).find(
      (lister) =>
        isWritten(plan, lister) &&
        lister.kind.links?.exclusive?.leavesOut(lister, inventory.reported(resource)),
    );
    if (list) return list;
  }
  return undefined;
}

/** Kubernetes deletes a live object with its owner, and Helm with the release that lists that owner. */
export function deletedOwnerOf(plan: Plan, resource: Resource): Resource | undefined {
  if (!resource.isOnlyLive) return undefined;
  const inventory = inventoryOf(plan);
  const { owner } = resource.observed ?? {};
  const ids = owner ? [owner.name, `${inventory.namespaceOf(resource)}/${owner.name}`] : [];
  const keys = [
    ...ids.map((id) => listingKey(inventory.clusterIdOf(resource), owner?.kind ?? "", id)),
    ...inventory.containersOf(resource).filter((key) => !inventory.placeOf(key)),
  ];
  return keys
    .flatMap((key) => [INDEX_KEYS.within(key), INDEX_KEYS.object(key)])
    .flatMap((indexKey) => inventory.under(indexKey))
    .find((each) => each.side === "deployed" && removalOf(plan, each)?.op === "delete");
}

function otherOwnerOf(plan: Plan, desired: DesiredResource): Resource | undefined {
  const inventory = inventoryOf(plan);
  return (KubernetesObject.is(desired) && desired.kind.links ? inventory.keysOf(desired) : [])
    .flatMap((key) => inventory.under(INDEX_KEYS.object(key)))
    .find(
      (owner) =>
        owner.side === "deployed" && owner.kind === desired.kind && removalOf(plan, owner)?.op === "delete",
    );
}

/** Two stacks may manage one object, as when it is half-way from one to the other. */
function ownerHereOf(plan: Plan, resource: Resource): Resource | undefined {
  if (!resource.inStack) return undefined;
  const inventory = inventoryOf(plan);
  const placeOf = (each: Resource): string =>
    [inventory.clusterIdOf(each), ...inventory.containersOf(each)].join();
  return [
    ...inventory.keysOf(resource).flatMap((key) => inventory.under(INDEX_KEYS.object(key))),
    ...deployedTwins(plan, resource).filter((twin) => placeOf(twin) === placeOf(resource)),
  ].find(
    (owner) => !owner.inStack && owner.kind === resource.kind && removalOf(plan, owner)?.op === "delete",
  );
}

function isWritten(plan: Plan, lister: Resource): boolean {
  const { prior } = plan.pairOf(lister);
  const changes = (input: string): boolean =>
    differs(valueAt(prior?.inputs, [input]), valueAt(lister.inputs, [input]));
  return lister.side === "desired" && (lister.kind.links?.exclusive?.inputs ?? []).some(changes);
}
