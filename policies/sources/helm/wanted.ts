// The releases that are not upgraded, and whose objects may use what this update takes away. State's list of names tells.
import { CAPABILITIES, does } from "../../checks/add-ons/capabilities";
import { trustsAccount } from "../../formats/trust-policy";
import { snapshotsOf, type Snapshot } from "../../inventory/snapshot";
import type { ClusterId } from "../../locate/cluster-id";
import type { Resource } from "../../model/resource";
import type { Plan } from "../../plan/plan";
import { ownLossOf } from "../../plan/predict";
import { PodIdentity } from "../../providers/aws/eks";
import { Role } from "../../providers/aws/iam";
import { TRUSTED_ISSUER } from "../../providers/aws/object-kinds";
import { Release } from "../../providers/kubernetes/cluster-wide";
import { ServiceAccount } from "../../providers/kubernetes/config";
import { NodePool, NodeClass } from "../../providers/kubernetes/karpenter";
import { identityOf, KubernetesObject } from "../../providers/kubernetes/object";
import { rendersToYaml, providerOfObject } from "../../providers/kubernetes/provider";
import { contentsOfRelease, listedType } from "../../providers/kubernetes/release-contents";
import { IngressClass, Service, Ingress, Gateway } from "../../providers/kubernetes/traffic";
import { sharedChanges } from "../shared-changes";
import { renderingsOf } from "./join";

/** Those of them, in any stack that has been read, that are not rendered yet. */
export function wantedReleases(plan: Plan): Resource[] {
  const known = renderingsOf(plan);
  const waiting = plan
    .latestOf(Release)
    .filter(
      (each) =>
        !known.get(each.urn) && !ownLossOf(plan, each) && !rendersToYaml(providerOfObject(plan, each)),
    );
  const changes = waiting.length > 0 ? sharedChanges(plan) : [];
  if (changes.length === 0) return [];
  const { before } = snapshotsOf(plan);
  const roles = changes.filter(Role.is);
  // Pods use a role through a service account, and that may be declared while they are rendered.
  const touched = [
    ...changes,
    ...roles.flatMap((role) => before.users(before.keyOf(role), ServiceAccount, PodIdentity)),
  ];
  const placeOf = (clusterId: ClusterId | undefined, namespace: string): string =>
    `${clusterId ?? ""} ${namespace}`;
  const namespaces = new Set(
    touched
      .filter((each) => PodIdentity.is(each) || isNamespacedLink(each))
      .map((each) => placeOf(before.clusterIdOf(each), before.inventory.namespaceOf(each))),
  );
  const losesController = new Set(changes.filter((each) => hasUsers(before, each)).map(before.clusterIdOf));
  const clusterWide = new Set(
    changes.map((each) =>
      placeOf(
        before.clusterIdOf(each),
        each.kind.links?.is?.scope === "cluster" ? each.kind.links.is.name : "",
      ),
    ),
  );
  const trusts = new Map<string, boolean>();
  const isTrusted = (namespace: string, name: string): boolean => {
    const account = `${namespace}/${name}`;
    if (!trusts.has(account))
      trusts.set(
        account,
        roles.some((role) => mayBeAssumedBy(before, role, namespace, name)),
      );
    return trusts.get(account) === true;
  };

  return waiting.filter((release) => {
    const clusterId = before.clusterIdOf(release);
    const own = before.inventory.namespaceOf(release);
    const { prior } = plan.pairOf(release);
    // A new one lists nothing yet, and may bring what takes over.
    if (!prior) return namespaces.has(placeOf(clusterId, own)) || losesController.has(clusterId);
    return contentsOfRelease(prior).some(({ kind, name: id }) => {
      const { namespace = own, name } = identityOf(id);
      const type = listedType(plan.providers, kind, id);
      if (type === NodePool || type === NodeClass) return true;
      const used = Object.values(type.links?.refers ?? {});
      if (used.some((each) => clusterWide.has(placeOf(clusterId, each.name)))) return true;
      if (type === ServiceAccount) return isTrusted(namespace, name);
      const isUser = type === Service || type.links?.refers !== undefined;
      const isServed = [Service, Ingress, IngressClass, Gateway].some((each) => each === type);
      return (
        (isUser && namespaces.has(placeOf(clusterId, namespace))) ||
        (isServed && losesController.has(clusterId))
      );
    });
  });
}

const isNamespacedLink = (resource: Resource): boolean =>
  KubernetesObject.is(resource) &&
  resource.kind.links !== undefined &&
  resource.kind.links.is?.scope !== "cluster";

/** A controller whose users the pack can tell from their settings. */
const hasUsers = (snapshot: Snapshot, resource: Resource): boolean =>
  CAPABILITIES.some((capability) => capability.users && does(snapshot, resource, capability));

const mayBeAssumedBy = (
  snapshot: Snapshot,
  role: Role & Resource,
  namespace: string,
  name: string,
): boolean =>
  snapshot.refs(role, TRUSTED_ISSUER).length > 0 &&
  trustsAccount(role.inputs.assumeRolePolicy, namespace, name);
