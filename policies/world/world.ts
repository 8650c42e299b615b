// A world is the real things at one time. It knows nothing of steps, and neither does what is asked of it.
import type { Site } from "../locate/site";
import type { ThingKind } from "../model/links";
import type { Resource } from "../model/resource";
import type { FieldsOf } from "../model/resource-set";
import type { ResourceType } from "../model/resource-type";
import { perPlanState } from "../plan/memo";
import type { Plan } from "../plan/plan";
import { fateOf, isSiteLost, isThereAfter, isThereThroughout } from "./after";
import type { Key, Reference } from "./identity";
import { HEADINGS, type Things, thingsOf } from "./things";

type OneOf<Types extends readonly ResourceType[]> = Resource & FieldsOf<Types[number]>;

export class World {
  /** The world before the update. Pods and nodes that run today were started in it. */
  readonly today: World;
  readonly things: Things;

  constructor(
    private readonly plan: Plan,
    readonly has: (resource: Resource) => boolean,
    today?: World,
    /** Is told of each heading that an answer rests on. */
    private readonly onRead?: (heading: string) => void,
  ) {
    this.today = today ?? this;
    this.things = thingsOf(plan);
  }

  watchedBy = (onRead: (heading: string) => void): World => new World(this.plan, this.has, undefined, onRead);

  private under(heading: string): Resource[] {
    const found = this.things.under(heading).filter(this.has);
    this.onRead?.(heading);
    for (const each of this.onRead ? found : []) this.noteRead(each);
    return found;
  }

  private noteRead(resource: Resource): void {
    this.onRead?.(resource.urn);
    for (const key of this.things.wholesOf(resource))
      for (const heading of [HEADINGS.thing, HEADINGS.lists]) this.onRead?.(heading(key));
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

  /** The clusters on which one of these lies. */
  sitesOf = (...types: ResourceType[]): Site[] => [
    ...new Set(this.all(...types).flatMap((each) => this.siteOf(each) ?? [])),
  ];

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

const worlds = perPlanState((plan): Worlds => {
  const before = new World(plan, (each) => each.side === "deployed" && !each.pendingReplacement);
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
