// The releases that are not upgraded, and whose objects may answer a query. State's list of names tells.
import { inventoryOf } from "../../inventory/inventory";
import { groupBy } from "../../model/group-by";
import type { Query } from "../../model/query";
import type { Resource } from "../../model/resource";
import type { Plan } from "../../plan/plan";
import { ownLossOf } from "../../plan/predict";
import { Release } from "../../providers/kubernetes/cluster-wide";
import { identityOf, KubernetesObject } from "../../providers/kubernetes/object";
import { providerOfObject, rendersToYaml } from "../../providers/kubernetes/provider";
import { contentsOfRelease, listedType } from "../../providers/kubernetes/release-contents";
import { renderingsOf } from "./join";

/** Those of them, in any stack that has been read, that are not rendered yet. */
export function wantedReleases(plan: Plan, queries: readonly Query[]): Resource[] {
  // State lists the kinds and names of a release's objects, which is all that a query for any object asks.
  const typed = queries.filter(
    ({ type, isForIdentifier, isOnlyLive }) =>
      type?.within === KubernetesObject && type !== Release && !isForIdentifier && !isOnlyLive,
  );
  if (typed.length === 0) return [];
  const inventory = inventoryOf(plan);
  const placeOf = (clusterId = "*", namespace = "*"): string => `${clusterId} ${namespace}`;
  const byPlace = groupBy(
    typed,
    ({ type, clusterId, namespace }) => `${type?.noun ?? ""} ${placeOf(clusterId, namespace)}`,
  );
  const places = new Set(typed.map(({ clusterId, namespace }) => placeOf(clusterId, namespace)));

  const isWanted = (release: Resource): boolean => {
    const clusterId = inventory.clusterIdOf(release);
    const own = inventory.namespaceOf(release);
    const placesFor = (namespace: string): string[] => [placeOf(clusterId, namespace), placeOf(clusterId)];
    const { prior } = plan.pairOf(release);
    // A new one lists nothing yet, and may bring what takes over.
    if (!Release.is(prior)) return placesFor(own).some((place) => places.has(place));
    return contentsOfRelease(prior).some(({ kind, name: id }) => {
      const { namespace = own, name } = identityOf(id);
      const { noun } = listedType(plan.providers, kind, id);
      return [...placesFor(namespace), placeOf()].some((place) =>
        byPlace.get(`${noun} ${place}`)?.some(({ mayBeNamed }) => mayBeNamed?.(namespace, name) ?? true),
      );
    });
  };
  return plan
    .latestOf(Release)
    .filter((each) => !renderingsOf(plan).get(each.urn) && !ownLossOf(plan, each))
    .filter((each) => !rendersToYaml(providerOfObject(plan, each)) && isWanted(each));
}
