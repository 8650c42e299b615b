// What the Gateway API asks beyond a name: a listener to attach to, and a grant for a reference across namespaces.
import { itOr } from "../../explain/wording";
import type { ClusterId } from "../../inventory/cluster-id";
import { idIn, type Reference } from "../../inventory/identity";
import { perSnapshot, type Snapshot } from "../../inventory/snapshot";
import { groupBy } from "../../model/group-by";
import type { Resource } from "../../model/resource";
import { at, contains, isOpaque, SEALED, UNKNOWN, type Value, valuesAlong } from "../../model/value";
import { identityOf, kindOf } from "../../providers/kubernetes/object";
import { CERTIFICATE, GATEWAY, SERVICE } from "../../providers/kubernetes/object-kinds";
import { Gateway, HttpRoute, ReferenceGrant } from "../../providers/kubernetes/traffic";
import { defineCheck, fail, NOT_VISIBLE, ofEach, pass, type Result } from "../check";

function hasListener(snapshot: Snapshot, route: Resource, parent: Value): Result {
  const section = at(parent, "sectionName");
  const gateway = snapshot.get(snapshot.inventory.keysIn(GATEWAY, parent, route)[0]);
  const listeners = valuesAlong(gateway?.inputs, "spec.listeners.name");
  if (!Gateway.is(gateway) || typeof section !== "string" || listeners.some(isOpaque)) return NOT_VISIBLE;
  if (listeners.includes(section)) return pass(gateway);
  return fail({
    id: "listener",
    by: [gateway, route],
    blamesOne: true,
    consequence: (who, edit, culprit) =>
      `${edit} leaves ${itOr(who, route, culprit)} naming a listener that the Gateway does not have, so the route gets no requests.`,
    cause: "the route's sectionName and the names of the Gateway's listeners no longer match.",
    fix: "keep the listener's name, or change both in one update.",
  });
}

const grantsByNamespace = perSnapshot((snapshot, clusterId: ClusterId | undefined) =>
  groupBy(snapshot.at(clusterId, ReferenceGrant), (grant) => snapshot.inventory.namespaceOf(grant)),
);

function isGranted(snapshot: Snapshot, user: Resource, kind: string, key: Reference): Result | undefined {
  const own = snapshot.inventory.namespaceOf(user);
  const { namespace = own, name } = identityOf(idIn(String(key)));
  if (isOpaque(key) || namespace === own) return undefined;
  const grantsIn = (some: Snapshot): Resource[] =>
    grantsByNamespace(some, some.clusterIdOf(user)).get(namespace) ?? [];
  const allows = ({ inputs }: Resource): boolean =>
    valuesAlong(inputs, "spec.from").some(
      (from) => at(from, "kind") === kindOf(user) && at(from, "namespace") === own,
    ) &&
    valuesAlong(inputs, "spec.to").some((to) => at(to, "kind") === kind && (at(to, "name") ?? name) === name);
  const grants = grantsIn(snapshot);
  if (grants.some(allows)) return pass(...grants.filter(allows));
  const isHidden = grants.some(({ inputs }) => contains(inputs, UNKNOWN) || contains(inputs, SEALED));
  // With no grant in sight today either, one may well be deployed elsewhere.
  if (isHidden || !grantsIn(snapshot.today).some(allows)) return NOT_VISIBLE;
  return fail({
    id: "grant",
    consequence: (who, edit) =>
      `${edit} stops ${who} from using a ${kind} of another namespace, so its requests fail.`,
    cause: "no ReferenceGrant in that namespace allows it any more.",
    fix: "keep a grant for its kind and namespace.",
  });
}

export const gatewayRoutesAttach = defineCheck(
  ofEach([HttpRoute, Gateway], (user, snapshot) =>
    Object.fromEntries([
      ...valuesAlong(user.inputs, "spec.parentRefs").map(
        (parent) => [JSON.stringify(parent), hasListener(snapshot, user, parent)] as const,
      ),
      ...Object.entries({ Service: SERVICE, Secret: CERTIFICATE }).flatMap(([name, kind]) =>
        snapshot.refs(user, kind).map((key) => [String(key), isGranted(snapshot, user, name, key)] as const),
      ),
    ]),
  ),
);
