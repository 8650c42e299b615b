// A world is the real things at one time. It knows nothing of steps, and neither does what is asked of it.
import { awsIdentityOf } from "../formats/exec-plugin";
import { clusterOfProvider, componentOf } from "../locate/clusters";
import { clusterAt, isElsewhere, siteOfCluster, type Site } from "../locate/site";
import { groupBy } from "../model/group-by";
import type { ThingKind } from "../model/links";
import type { Resource } from "../model/resource";
import type { FieldsOf } from "../model/resource-set";
import type { Instance, ResourceType } from "../model/resource-type";
import { Value } from "../model/value";
import { perDeployedState, perPlanState } from "../plan/memo";
import type { Plan } from "../plan/plan";
import { NodeGroup } from "../providers/aws/eks";
import { KubernetesProvider, activeUser } from "../providers/kubernetes/provider";
import { fateOf, isSiteLost, isThereAfter, isThereThroughout } from "./after";
import type { Key, Reference } from "./identity";
import { rolledBy } from "./node-rolls";
import { Reads } from "./reads";
import { HEADINGS, type Things, thingsOf } from "./things";

type OneOf<Types extends readonly ResourceType[]> = Resource & FieldsOf<Types[number]>;

const providersBySite = perPlanState((plan) =>
  groupBy(plan.latestOf(KubernetesProvider), (provider) => {
    const cluster = clusterOfProvider(plan, provider);
    return cluster && siteOfCluster(plan, cluster);
  }),
);

export class World {
  /** The world before the update. Pods and nodes that run today were started in it. */
  readonly today: World;
  readonly things: Things;
  private readonly answers = new Map<unknown, Map<unknown, { value?: unknown }>>();

  constructor(
    private readonly plan: Plan,
    readonly has: (resource: Resource) => boolean,
    today?: World,
    private readonly reads?: Reads,
  ) {
    this.today = today ?? this;
    this.things = thingsOf(plan);
  }

  /** The same world, which records what each answer reads. */
  recordedIn = (reads: Reads): World => new World(this.plan, this.has, undefined, reads);

  /** Computes once for each key: hundreds of subjects may ask the same of one role. */
  once<Key, Answer>(compute: (world: World, key: Key) => Answer, key: Key): Answer {
    const known = this.answers.get(compute) ?? new Map<unknown, { value?: unknown }>();
    const answer = known.get(key) ?? {};
    this.answers.set(compute, known.set(key, answer));
    this.reads?.note(answer);
    if (!("value" in answer))
      answer.value = this.reads ? this.reads.by(answer, () => compute(this, key)) : compute(this, key);
    return answer.value as Answer;
  }

  private under(heading: string): Resource[] {
    const found = this.things.under(heading).filter(this.has);
    this.reads?.note(heading);
    for (const each of found) this.noteRead(each);
    return found;
  }

  private noteRead(resource: Resource): void {
    if (!this.reads) return;
    this.reads.note(resource.urn);
    for (const key of this.things.wholesOf(resource))
      for (const heading of [HEADINGS.thing, HEADINGS.lists]) this.reads.note(heading(key));
  }

  all<const Types extends readonly ResourceType[]>(...types: Types): OneOf<Types>[] {
    const { deployed, program } = this.plan;
    return [...deployed.of(...types), ...program.of(...types)].filter(this.has);
  }

  /** What this world has in the place of one of today's resources. */
  now<R extends Resource>(resource: R): R | undefined {
    this.noteRead(resource);
    if (this.has(resource)) return resource;
    const { desired } = this.plan.pairOf(resource);
    const isSame = desired?.kind === resource.kind && this.hasSite(this.things.siteOf(resource));
    return desired && isSame && this.has(desired) ? (desired as Resource as R) : undefined;
  }

  /** Today's version of one of this world's resources, if it has one. */
  asToday = <R extends Resource>(resource: R): R =>
    (this.plan.pairOf(resource).prior as R | undefined) ?? resource;

  /** Whether it has no version in today's world. A resource under a new name, with no alias, has none. */
  isNew = (resource: Resource): boolean => !this.today.has(this.asToday(resource));

  /** Whether one of this world's resources is a real thing that is there today. */
  isOfToday = (resource: Resource): boolean =>
    this.has(resource) &&
    (this.today.has(resource) ||
      (this.plan.pairOf(resource).prior !== undefined && !fateOf(this.plan, resource)));

  hasSite = (site: Site | undefined): boolean => this === this.today || !isSiteLost(this.plan, site);

  /** Undefined if it is gone, or if no stack that was read declares it. */
  thing = (key: Reference | undefined): Resource | undefined =>
    typeof key === "string" ? this.under(HEADINGS.thing(key))[0] : undefined;

  /** The resource that a thing was, if this world lacks it. A thing that nothing declares may well exist. */
  lacks = (key: Reference | undefined): Resource | undefined =>
    typeof key === "string" && !this.thing(key) ? this.today.thing(key) : undefined;

  users<const Types extends readonly ResourceType[]>(
    key: Reference | undefined,
    ...types: Types
  ): OneOf<Types>[] {
    if (typeof key !== "string") return [];
    return types.flatMap((type) => this.under(HEADINGS.users(key, type)).filter(type.is));
  }

  /** Those that refer to all of these things. It starts from the rarest, since thousands may share a label. */
  usersOfAll<const Types extends readonly ResourceType[]>(
    keys: readonly Key[],
    kind: ThingKind,
    ...types: Types
  ): OneOf<Types>[] {
    const countOf = (key: Key): number =>
      types.reduce((sum, type) => sum + this.things.everUnder(HEADINGS.users(key, type)).length, 0);
    const [rarest] = [...keys].sort((a, b) => countOf(a) - countOf(b));
    return this.users(rarest, ...types).filter((user) =>
      keys.every((key) => this.refs(user, kind).includes(key)),
    );
  }

  at<const Types extends readonly ResourceType[]>(site: Site | undefined, ...types: Types): OneOf<Types>[] {
    if (site === undefined) return [];
    return types.flatMap((type) => this.under(HEADINGS.at(site, type)).filter(type.is));
  }

  /** Those on a cluster that have a reference which is unknown or secret. */
  unresolvedAt<Type extends ResourceType>(site: Site, type: Type): OneOf<[Type]>[] {
    return this.under(HEADINGS.unresolved(site, type)).filter(type.is) as OneOf<[Type]>[];
  }

  /** The clusters on which one of these lies. */
  sitesOf = (...types: ResourceType[]): Site[] => [
    ...new Set(this.all(...types).flatMap((each) => this.siteOf(each) ?? [])),
  ];

  /** Whether the rest of the cluster may well be in a stack that was not read. */
  isElsewhere = (site: Site): boolean => isElsewhere(this.plan, site);

  /** What the user declared: the cluster, or the `eks.Cluster` that made it. */
  declarerOf(site: Site | undefined): Resource | undefined {
    const cluster = clusterAt(this.plan, site);
    return cluster && (componentOf(this.plan, cluster) ?? cluster);
  }

  providersOf = (site: Site): Instance<typeof KubernetesProvider>[] =>
    providersBySite(this.plan, undefined).get(site) ?? [];

  /** The role that a provider's kubeconfig signs in with. */
  roleOf = (provider: Instance<typeof KubernetesProvider>): Value =>
    awsIdentityOf(activeUser(this.plan, provider)).role;

  /** Whether EKS replaces the nodes that the group runs today. */
  isRolled = (group: NodeGroup): boolean => rolledBy(this.plan, group) !== undefined;

  /** The resources with these URNs, on the side of `near`. */
  resolve = (near: Resource, urns: readonly string[] = []): Resource[] =>
    urns.flatMap((urn) => this.plan.resolve(near, urn) ?? []);

  siteOf = (resource: Resource): Site | undefined => this.things.siteOf(resource);
  keyOf = (resource: Resource): Key | undefined => this.things.keysOf(resource)[0];
  refs = (resource: Resource, kind: ThingKind): Reference[] => this.things.refs(resource, kind);
  ref = (resource: Resource | undefined, kind: ThingKind): Reference | undefined =>
    resource && this.refs(resource, kind)[0];
  inputs = <R extends Resource>(resource: R): R["inputs"] => this.things.inputs(resource);
  reported = <R extends Resource>(resource: R): R => this.things.reported(resource) as R;
}

export interface Worlds {
  readonly before: World;
  readonly after: World;
  /** The worst moment: the world after, less all that is deleted before it is replaced. */
  readonly midway: World;
}

export const perWorld =
  <Key, Answer>(compute: (world: World, key: Key) => Answer) =>
  (world: World, key: Key): Answer =>
    world.once(compute, key);

const worldBefore = perDeployedState(
  (plan) => new World(plan, (each) => each.side === "deployed" && !each.pendingReplacement),
);

const worlds = perPlanState((plan): Worlds => {
  const before = worldBefore(plan, undefined);
  return {
    before,
    after: new World(plan, (each) => isThereAfter(plan, each), before),
    midway: new World(plan, (each) => isThereThroughout(plan, each), before),
  };
});
export const worldsOf = (plan: Plan): Worlds => worlds(plan, undefined);

/** An audit shows what is deployed as if a program declared it. An audit of many has only other stacks. */
export const auditedWorld = (plan: Plan): World =>
  new World(plan, (each) => each.side === "desired" || each.inStack !== undefined);
