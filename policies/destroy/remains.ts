// What a destroy leaves, and so may break.
import { claimTemplatesOf } from "../checks/storage/volumes";
import { hasBalancer } from "../checks/traffic/load-balancers";
import { WORKLOADS } from "../checks/workloads/pods";
import type { ClusterId } from "../inventory/cluster-id";
import { inventoryOf } from "../inventory/inventory";
import { deletedOwnerOf, removalOf } from "../inventory/removals";
import { snapshotsOf } from "../inventory/snapshot";
import type { Resource } from "../model/resource";
import { perPlanState } from "../plan/memo";
import type { Plan } from "../plan/plan";
import { identityOf } from "../providers/kubernetes/object";
import { PersistentVolumeClaim } from "../providers/kubernetes/storage";
import { Ingress, Service } from "../providers/kubernetes/traffic";
import { StatefulSet } from "../providers/kubernetes/workloads";

const placeOf = (plan: Plan, object: Resource, name: string): string =>
  JSON.stringify([inventoryOf(plan).clusterIdOf(object), inventoryOf(plan).namespaceOf(object), name]);

/** Kubernetes names a StatefulSet's claims `<template>-<set>-<ordinal>`. */
const deletedSetsByClaim = perPlanState(
  (plan) =>
    new Map(
      plan.deployed
        .of(StatefulSet)
        .filter((set) => removalOf(plan, set) ?? deletedOwnerOf(plan, set))
        .flatMap((set) =>
          claimTemplatesOf(set).map(
            (template) => [placeOf(plan, set, `${template}-${identityOf(set.id).name}`), set] as const,
          ),
        ),
    ),
);

/** The StatefulSet in this destroy that made a live claim. */
export const deletedSetOf = (plan: Plan, claim: Resource): StatefulSet | undefined =>
  claim.isOnlyLive && PersistentVolumeClaim.is(claim)
    ? deletedSetsByClaim(plan, undefined).get(placeOf(plan, claim, claim.name.replace(/-\d+$/, "")))
    : undefined;

/** Whether the destroy means to remove it. */
export const isMeantToGo = (plan: Plan, resource: Resource): boolean =>
  (removalOf(plan, resource) ?? deletedOwnerOf(plan, resource) ?? deletedSetOf(plan, resource)) !== undefined;

/** What EKS puts on every cluster, or installs as an add-on. */
const isOfEks = (plan: Plan, object: Resource): boolean =>
  object.isOnlyLive === true &&
  (object.observed?.isManagedByEks === true ||
    (inventoryOf(plan).namespaceOf(object) === "kube-system" && !object.observed?.deployedBy));

/** The workloads, claims and load balancers that someone else has on a cluster, or that this destroy leaves out. */
export function appsLeftOn(plan: Plan, clusterId: ClusterId | undefined): Resource[] {
  const { before } = snapshotsOf(plan);
  return [
    ...before.at(clusterId, ...WORKLOADS, PersistentVolumeClaim, Ingress),
    ...before.at(clusterId, Service).filter(hasBalancer),
  ].filter((each) => !isMeantToGo(plan, each) && !isOfEks(plan, each));
}

/** Only the cluster can show that. */
export const runsNothingElse = perPlanState(
  (plan, clusterId: ClusterId | undefined): boolean =>
    snapshotsOf(plan).before.hasSeenAll(clusterId, ...WORKLOADS) && appsLeftOn(plan, clusterId).length === 0,
);
