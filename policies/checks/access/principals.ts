// The one model of who gets into a cluster, and who is its admin.
import { principalKey, roleName } from "../../formats/arn";
import { isAdminMapping, type Mapping } from "../../formats/aws-auth";
import type { ClusterId } from "../../inventory/cluster-id";
import { type Key, keyAt } from "../../inventory/identity";
import { oncePerSnapshot, perSnapshot, type Snapshot } from "../../inventory/snapshot";
import { groupBy } from "../../model/group-by";
import type { Resource } from "../../model/resource";
import { at, isOpaque, itemsOf, textOf, type Value } from "../../model/value";
import { type AuthMode, declaredMode, deployedMode } from "../../providers/aws/auth-mode";
import { isNative } from "../../providers/aws/aws-type";
import { Cluster } from "../../providers/aws/cluster";
import { AccessEntry, AccessPolicy } from "../../providers/aws/eks";
import { ENTRY, ROLE } from "../../providers/aws/object-kinds";
import { isSet } from "../../providers/aws/replaces";
import { AwsAuth } from "../../providers/kubernetes/config";
import { isNodeEntry, nodesNear } from "../nodes/nodes";

/** How one principal gets into a cluster. */
export interface Access {
  readonly role: Key;
  readonly isAdmin: boolean;
  /** The entry and its admin policies, or aws-auth. */
  readonly through: readonly Resource[];
  /** Where it gets in through aws-auth. */
  readonly mapping?: Mapping;
}

export interface Entry extends Access {
  readonly resource: AccessEntry;
  /** See `principalKey`. Empty while it is unknown. */
  readonly principal: string;
  readonly isForNodes: boolean;
  /** A standard entry with no policy and no group lets its principal in, and lets it do nothing. */
  readonly grantsNothing: boolean;
}

/** What is unknown may turn out so. `AmazonEKSAdminPolicy` falls short, and so does the scope of a namespace. */
function isAdminGrant(grant: Value): boolean {
  const policy: Value = at(grant, "policyArn");
  const scope: Value = at(grant, "accessScope", "type");
  return (
    (isOpaque(policy) || textOf(policy)?.endsWith("/AmazonEKSClusterAdminPolicy") === true) &&
    (isOpaque(scope) || scope === "cluster")
  );
}

/** A policy whose principal is unknown may be anyone's. One of each kind is enough to show that. */
const anyonesPolicies = perSnapshot((snapshot, clusterId: ClusterId) => {
  const unresolved = snapshot
    .unresolvedAt(clusterId, AccessPolicy)
    .filter((policy) => isOpaque(snapshot.ref(policy, ENTRY)));
  return [...groupBy(unresolved, ({ inputs }) => isAdminGrant(inputs)).values()].flatMap((same) =>
    same.slice(0, 1),
  );
});

function entryOf(snapshot: Snapshot, clusterId: ClusterId, resource: AccessEntry): Entry {
  const { principalArn, accessPolicies, kubernetesGroups } = resource.inputs;
  const own = [
    ...snapshot.users(snapshot.keyOf(resource), AccessPolicy),
    ...anyonesPolicies(snapshot, clusterId),
  ];
  const grants = own.filter(({ inputs }) => isAdminGrant(inputs));
  const isForNodes = isNodeEntry(resource);
  return {
    resource,
    isForNodes,
    through: [resource, ...grants],
    role: textOf(snapshot.ref(resource, ROLE)) ?? resource.urn,
    principal: principalKey(textOf(principalArn) ?? ""),
    isAdmin: grants.length > 0 || isOpaque(accessPolicies) || itemsOf(accessPolicies).some(isAdminGrant),
    grantsNothing: !isForNodes && own.length === 0 && !isSet(kubernetesGroups) && !isSet(accessPolicies),
  };
}

export const entriesIn = (snapshot: Snapshot, clusterId: ClusterId): Entry[] =>
  snapshot.at(clusterId, AccessEntry).map((resource) => entryOf(snapshot, clusterId, resource));

const clusterIdsWithEntries = oncePerSnapshot((snapshot) =>
  groupBy(snapshot.clusterIdsOf(AccessEntry), snapshot.clusterAt),
);

/** With no cluster, those of the clusters in other stacks. */
export const entriesOn = perSnapshot((snapshot, cluster: Cluster | undefined): Entry[] =>
  (clusterIdsWithEntries(snapshot).get(cluster) ?? []).flatMap((clusterId) => entriesIn(snapshot, clusterId)),
);

/** The names of the roles whose nodes get in through access entries, once the cluster takes those. */
export function rolesWithNodeEntries(snapshot: Snapshot, cluster: Cluster | undefined): Set<string> {
  const entries = entriesOn(snapshot, cluster).filter(({ isForNodes }) => isForNodes);
  const managed = nodesNear(snapshot.today, cluster).filter(({ managedAs }) => managedAs);
  return new Set(
    [...entries.map(({ principal }) => principal), ...managed.map(({ roleArn }) => roleArn)].map(roleName),
  );
}

/** Undefined for a cluster of another stack. */
export function modeIn(snapshot: Snapshot, clusterId: ClusterId): AuthMode | undefined {
  const [cluster] = snapshot.at(clusterId, Cluster);
  return (
    cluster &&
    ((cluster.side === "desired" ? declaredMode(cluster) : undefined) ??
      deployedMode(snapshot.reported(cluster)))
  );
}

export interface Mapped {
  readonly role: Key;
  readonly mapping: Mapping;
  readonly map: AwsAuth;
}

const byRole = new WeakMap<readonly Mapping[], Map<Key, Mapped[]>>();

/** For each aws-auth that the cluster reads, its mappings by their roles. */
export function mapsIn(snapshot: Snapshot, clusterId: ClusterId): Map<Key, Mapped[]>[] {
  return (modeIn(snapshot, clusterId) === "API" ? [] : snapshot.at(clusterId, AwsAuth)).map((map) => {
    const mappings = snapshot.mappingsOf(map);
    const mapped = (mapping: Mapping): Mapped => ({
      mapping,
      map,
      role: textOf(snapshot.inventory.keysIn(ROLE, mapping.arn, map)[0]) ?? "",
    });
    const known = byRole.get(mappings) ?? groupBy(mappings.map(mapped), ({ role }) => role);
    byRole.set(mappings, known);
    return known;
  });
}

const asAccess = ({ role, mapping, map }: Mapped): Access => ({
  role,
  isAdmin: isAdminMapping(mapping),
  through: [map],
  mapping,
});

/** By role. An entry wins over a mapping. */
export const accessIn = perSnapshot((snapshot, clusterId: ClusterId): ReadonlyMap<Key, Access> => {
  const mapped = mapsIn(snapshot, clusterId)
    .flatMap((map) => [...map.values()].flat())
    .filter(({ role }) => !snapshot.lacks(role))
    .map(asAccess);
  return new Map([...mapped, ...entriesIn(snapshot, clusterId)].map((access) => [access.role, access]));
});

export const adminsIn = perSnapshot((snapshot, clusterId: ClusterId): readonly Access[] =>
  [...accessIn(snapshot, clusterId).values()].filter(({ isAdmin }) => isAdmin),
);

/** What a principal that has access today has in this snapshot. It looks at no other principal. */
export function accessOf(
  snapshot: Snapshot,
  clusterId: ClusterId,
  { role, through: [first] }: Access,
): Access | undefined {
  // An entry whose principal is a secret is known by its URN.
  const entry = first?.urn === role ? snapshot.now(first) : snapshot.get(keyAt(clusterId, ENTRY, role));
  if (AccessEntry.is(entry)) return entryOf(snapshot, clusterId, entry);
  const mapped = mapsIn(snapshot, clusterId)
    .flatMap((map) => map.get(role) ?? [])
    .at(-1);
  return mapped && !snapshot.lacks(role) ? asAccess(mapped) : undefined;
}

/** AWS never reports this flag, so state has what the cluster was made with. The aws provider sends false for a block without it. */
export function creatorMayHaveAccess(cluster: Cluster): boolean {
  const { inputs, outputs } = cluster;
  const flag =
    at(outputs, "accessConfig", "bootstrapClusterCreatorAdminPermissions") ??
    at(inputs, "accessConfig", "bootstrapClusterCreatorAdminPermissions");
  return flag === undefined
    ? cluster.side === "deployed" || inputs.accessConfig === undefined || isNative(cluster)
    : flag !== false;
}
