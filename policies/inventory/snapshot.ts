// A snapshot is the real objects at one time. It knows nothing of steps, and neither does what is asked of it.
import type { Mapping } from "../formats/aws-auth";
import { awsIdentityOf } from "../formats/exec-plugin";
import { groupBy } from "../model/group-by";
import type { ObjectKind } from "../model/links";
import { covers, type Query } from "../model/query";
import type { Either, Resource } from "../model/resource";
import type { FieldsOf } from "../model/resource-set";
import type { Instance, ResourceType } from "../model/resource-type";
import type { Value } from "../model/value";
import { perDeployedState, perPlanState } from "../plan/memo";
import type { Plan } from "../plan/plan";
import type { Cluster } from "../providers/aws/cluster";
import type { NodeGroup } from "../providers/aws/eks";
import { Release } from "../providers/kubernetes/cluster-wide";
import type { AwsAuth } from "../providers/kubernetes/config";
import { activeUser, KubernetesProvider } from "../providers/kubernetes/provider";
import { awsAuthWrite, liveMappings } from "./aws-auth/write";
import { clusterAt, type ClusterId, idOfCluster, isElsewhere } from "./cluster-id";
import { clusterOfProvider, componentOf } from "./clusters";
import type { Key, Reference } from "./identity";
import { INDEX_KEYS, type Inventory, inventoryOf } from "./inventory";
import { rolledBy } from "./node-rolls";
import { queryForObject, queryForUsers } from "./queries";
import { currentReads, queriesIn, type Reads, recording } from "./reads";
import {
  deletedOwnerOf,
  isClusterLost,
  isThereAfter,
  isThereThroughout,
  removalOf,
  removalOnCluster,
} from "./removals";

type OneOf<Types extends readonly ResourceType[]> = Resource & FieldsOf<Types[number]>;

const mappingsAfterStep = perPlanState(
  (plan, map: AwsAuth): readonly Mapping[] =>
    (map.side === "desired" ? awsAuthWrite(plan, map)?.after : undefined) ??
    liveMappings(plan.pairOf(map).prior ?? map),
);

const providersByCluster = perPlanState((plan) =>
  groupBy(plan.latestOf(KubernetesProvider), (provider) => {
    const cluster = clusterOfProvider(plan, provider);
    return cluster && idOfCluster(plan, cluster);
  }),
);

export class Snapshot {
  /** The snapshot before the update. Pods and nodes that run today were started in it. */
  readonly today: Snapshot;
  readonly inventory: Inventory;
  private readonly answers = new Map<unknown, Map<unknown, [unknown, Reads]>>();

  constructor(
    private readonly plan: Plan,
    readonly has: (resource: Resource) => boolean,
    today?: Snapshot,
    private readonly isAudited = false,
  ) {
    this.today = today ?? this;
    this.inventory = inventoryOf(plan);
  }

  /** Computes once for each key: hundreds of subjects may ask the same of one role. */
  once<Key, Result>(compute: (snapshot: Snapshot, key: Key) => Result, key: Key): Result {
    const known = this.answers.get(compute) ?? new Map<unknown, [unknown, Reads]>();
    const [answer, reads] = known.get(key) ?? recording(() => compute(this, key));
    this.answers.set(compute, known.set(key, [answer, reads]));
    currentReads()?.shared.add(reads);
    return answer as Result;
  }

  /** `queryFor` says what to ask the sources, given what was found. */
  private under(indexKey: string, queryFor: (found: Resource[]) => Query | undefined): Resource[] {
    const found = this.inventory.under(indexKey).filter(this.has);
    const reads = currentReads();
    if (!reads) return found;
    if (!reads.lookUps.get(indexKey)) reads.lookUps.set(indexKey, queryFor(found));
    for (const each of found) this.noteRead(each);
    return found;
  }

  private noteRead(resource: Resource): void {
    const reads = currentReads();
    if (!reads || reads.resources.has(resource)) return;
    reads.resources.add(resource);
    for (const key of this.inventory.containersOf(resource))
      for (const indexKey of [INDEX_KEYS.object(key), INDEX_KEYS.lists(key)])
        if (!reads.lookUps.has(indexKey)) reads.lookUps.set(indexKey, undefined);
  }

  /** Whether a source has read all that could answer this. */
  isComplete = (query: Query): boolean => this.plan.coverage.some((coverage) => covers(coverage, query));

  /** What `compute` finds, and whether the sources have read in full all that it looked for. */
  prove<Result>(compute: () => Result): { readonly found: Result; readonly isComplete: boolean } {
    const [found, reads] = recording(compute);
    currentReads()?.shared.add(reads);
    // A cluster shows the objects of every release.
    return {
      found,
      isComplete: queriesIn([reads]).every((query) => query.type === Release || this.isComplete(query)),
    };
  }

  /** Whether a cluster has shown all its objects of these types. If not, it is asked to. */
  hasSeenAll(clusterId: ClusterId | undefined, ...types: ResourceType[]): boolean {
    for (const type of types)
      currentReads()?.lookUps.set(`all of ${INDEX_KEYS.at(clusterId ?? "", type)}`, { type, clusterId });
    return types.every((type) => this.isComplete({ type, clusterId }));
  }

  /** Whether the cluster has no such object today, and this snapshot declares none. An operator may yet make one. */
  isKnownAbsent = (key: Reference | undefined): boolean =>
    typeof key === "string" && !this.get(key) && this.isComplete(queryForObject(this.inventory, key));

  /** The same in an audit, which has no update that could bring one about. */
  isProvenAbsent = (key: Reference | undefined): boolean => this.isAudited && this.isKnownAbsent(key);

  /** Whether this input came from another stack, and that stack has been read. */
  isFromReadStack(resource: Resource, input: string): boolean {
    const read = new Set(
      this.plan.coverage.flatMap((coverage) => ("stack" in coverage ? coverage.stack : [])),
    );
    return this.resolve(resource, resource.sources[input]).some(({ referredStack }) =>
      read.has(referredStack ?? ""),
    );
  }

  all<const Types extends readonly ResourceType[]>(...types: Types): OneOf<Types>[] {
    for (const type of types) currentReads()?.lookUps.set(`any ${type.noun}`, { type });
    const { deployed, program } = this.plan;
    return [...deployed.of(...types), ...program.of(...types)].filter(this.has);
  }

  /** What this snapshot has in the place of one of today's resources. */
  now<R extends Resource>(resource: R): R | undefined {
    this.noteRead(resource);
    if (this.has(resource)) return resource;
    const { desired } = this.plan.pairOf(resource);
    const isSame = desired?.kind === resource.kind && this.hasCluster(this.inventory.clusterIdOf(resource));
    return desired && isSame && this.has(desired) ? (desired as Resource as R) : undefined;
  }

  /** Today's version of one of this snapshot's resources, if it has one. */
  asToday = <R extends Resource>(resource: R): R =>
    (this.plan.pairOf(resource).prior as R | undefined) ?? resource;

  /** Whether it has no version in today's snapshot. A resource under a new name, with no alias, has none. */
  isNew = (resource: Resource): boolean => !this.today.has(this.asToday(resource));

  /** Whether one of this snapshot's resources is a real object that is there today. */
  isOfToday = (resource: Resource): boolean =>
    this.has(resource) &&
    (this.today.has(resource) ||
      (this.plan.pairOf(resource).prior !== undefined && !removalOf(this.plan, resource)));

  /** Whether the update has removed one of today's objects by its own step, from a cluster that stays. */
  hasDeleted(resource: Resource): boolean {
    this.noteRead(resource);
    return this !== this.today && removalOnCluster(this.plan, resource) !== undefined;
  }

  /** The resource that this update deletes, and with which Kubernetes deletes one of today's live objects. */
  deletedOwnerOf = (resource: Resource): Resource | undefined =>
    this === this.today ? undefined : deletedOwnerOf(this.plan, resource);

  /** What lies in a Namespace, a CRD or a release, and the releases that have objects there. */
  contentsOf(container: Resource): Resource[] {
    const query = { container, clusterId: this.clusterIdOf(container) };
    const indexKeys = this.inventory
      .keysAsContainer(container)
      .flatMap((key) => [INDEX_KEYS.within(key), INDEX_KEYS.releasesWithin(key)]);
    return [...new Set(indexKeys.flatMap((indexKey) => this.under(indexKey, () => query)))].filter(
      (each) => each !== container,
    );
  }

  /** Whether one of today's objects is meant to stay in this container: the update neither removes it nor moves it out. */
  isMeantToStayIn(container: Resource, resource: Resource): boolean {
    const removal = removalOf(this.plan, resource);
    if (removal?.op !== "replace") return removal === undefined && !deletedOwnerOf(this.plan, resource);
    const keys = new Set(this.inventory.keysAsContainer(container));
    return this.inventory.containersOf(removal.desired).some((key) => keys.has(key));
  }

  /** As the program declares it or, failing that, as it is deployed. */
  latest = <R extends Resource>(resource: R): Either<R> => this.plan.latest(resource);

  /** What the cluster reads in this aws-auth, with the entries that a write leaves alone. */
  mappingsOf = (map: AwsAuth): readonly Mapping[] => mappingsAfterStep(this.plan, map);

  clusterAt = (clusterId: ClusterId | undefined): Cluster | undefined => clusterAt(this.plan, clusterId);

  hasCluster = (clusterId: ClusterId | undefined): boolean =>
    this === this.today || !isClusterLost(this.plan, clusterId);

  /** Undefined if it is gone, or if no stack that was read declares it. */
  get = (key: Reference | undefined): Resource | undefined =>
    typeof key === "string"
      ? this.under(INDEX_KEYS.object(key), (found) =>
          found.length > 0 ? undefined : queryForObject(this.inventory, key),
        )[0]
      : undefined;

  /** The resource that an object was, if this snapshot lacks it. An object that nothing declares may well exist. */
  lacks = (key: Reference | undefined): Resource | undefined =>
    typeof key === "string" && !this.get(key) ? this.today.get(key) : undefined;

  users<const Types extends readonly ResourceType[]>(
    key: Reference | undefined,
    ...types: Types
  ): OneOf<Types>[] {
    if (typeof key !== "string") return [];
    return types.flatMap((type) =>
      this.under(INDEX_KEYS.users(key, type), () => queryForUsers(this.inventory, key, type)).filter(type.is),
    );
  }

  /** Those that refer to all of these objects. It starts from the rarest, since thousands may share a label. */
  usersOfAll<const Types extends readonly ResourceType[]>(
    keys: readonly Key[],
    kind: ObjectKind,
    ...types: Types
  ): OneOf<Types>[] {
    const countOf = (key: Key): number =>
      types.reduce((sum, type) => sum + this.inventory.everUnder(INDEX_KEYS.users(key, type)).length, 0);
    const [rarest] = [...keys].sort((a, b) => countOf(a) - countOf(b));
    return this.users(rarest, ...types).filter((user) =>
      keys.every((key) => this.refs(user, kind).includes(key)),
    );
  }

  at<const Types extends readonly ResourceType[]>(
    clusterId: ClusterId | undefined,
    ...types: Types
  ): OneOf<Types>[] {
    if (clusterId === undefined) return [];
    return types.flatMap((type) =>
      this.under(INDEX_KEYS.at(clusterId, type), () => ({ type, clusterId })).filter(type.is),
    );
  }

  /** Those on a cluster that have a reference which is unknown or secret. */
  unresolvedAt<Type extends ResourceType>(clusterId: ClusterId, type: Type): OneOf<[Type]>[] {
    return this.under(INDEX_KEYS.unresolved(clusterId, type), () => ({ type, clusterId })).filter(type.is);
  }

  /** The clusters on which one of these lies. */
  clusterIdsOf = (...types: ResourceType[]): ClusterId[] => [
    ...new Set(this.all(...types).flatMap((each) => this.clusterIdOf(each) ?? [])),
  ];

  /** Whether the rest of the cluster may well be in a stack that was not read. */
  isElsewhere = (clusterId: ClusterId): boolean => isElsewhere(this.plan, clusterId);

  /** What the user declared: the cluster, or the `eks.Cluster` that made it. */
  declarerOf(clusterId: ClusterId | undefined): Resource | undefined {
    const cluster = clusterAt(this.plan, clusterId);
    return cluster && (componentOf(this.plan, cluster) ?? cluster);
  }

  providersOf = (clusterId: ClusterId): Instance<typeof KubernetesProvider>[] =>
    providersByCluster(this.plan, undefined).get(clusterId) ?? [];

  /** The role that a provider's kubeconfig signs in with. */
  roleOf = (provider: Instance<typeof KubernetesProvider>): Value =>
    awsIdentityOf(activeUser(this.plan, provider)).role;

  /** Whether EKS replaces the nodes that the group runs today. */
  isRolled = (group: NodeGroup): boolean => rolledBy(this.plan, group) !== undefined;

  /** The resources with these URNs, on the side of `near`. */
  resolve = (near: Resource, urns: readonly string[] = []): Resource[] =>
    urns.flatMap((urn) => this.plan.resolve(near, urn) ?? []);

  clusterIdOf = (resource: Resource): ClusterId | undefined => this.inventory.clusterIdOf(resource);
  keyOf = (resource: Resource): Key | undefined => this.inventory.keysOf(resource)[0];
  refs = (resource: Resource, kind: ObjectKind): Reference[] => this.inventory.refs(resource, kind);
  ref = (resource: Resource | undefined, kind: ObjectKind): Reference | undefined =>
    resource && this.refs(resource, kind)[0];
  inputs = <R extends Resource>(resource: R): R["inputs"] => this.inventory.inputs(resource);
  reported = <R extends Resource>(resource: R): R => this.inventory.reported(resource) as R;
}

export interface Snapshots {
  readonly before: Snapshot;
  readonly after: Snapshot;
  /** The worst moment: the snapshot after, less all that is deleted before it is replaced. */
  readonly midway: Snapshot;
}

export const perSnapshot =
  <Key, Result>(compute: (snapshot: Snapshot, key: Key) => Result) =>
  (snapshot: Snapshot, key: Key): Result =>
    snapshot.once(compute, key);

export const oncePerSnapshot =
  <Result>(compute: (snapshot: Snapshot) => Result) =>
  (snapshot: Snapshot): Result =>
    snapshot.once(compute, undefined);

const snapshotBefore = perDeployedState(
  (plan) => new Snapshot(plan, (each) => each.side === "deployed" && !each.pendingReplacement),
);

const snapshots = perPlanState((plan): Snapshots => {
  const before = snapshotBefore(plan, undefined);
  return {
    before,
    after: new Snapshot(plan, (each) => isThereAfter(plan, each), before),
    midway: new Snapshot(plan, (each) => isThereThroughout(plan, each), before),
  };
});
export const snapshotsOf = (plan: Plan): Snapshots => snapshots(plan, undefined);

/** An audit shows what is deployed as if a program declared it. An audit of many has only other stacks. */
export const auditedSnapshot = (plan: Plan): Snapshot =>
  new Snapshot(
    plan,
    (each) => each.side === "desired" || each.inStack !== undefined || each.isOnlyLive === true,
    undefined,
    true,
  );
