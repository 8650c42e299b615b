import type { Resource } from "./resource";
import type { ResourceType } from "./resource-type";
import { parseUrn } from "./urn";

type Key = string | ResourceType;

/** The keys under which a resource is found. They must follow from the resource alone. */
export type Index = (resource: Resource) => Key | readonly (Key | undefined)[] | undefined;

const BY_KIND: Index = ({ kind }) => [kind, kind.within];
const BY_TYPE: Index = ({ urn }) => parseUrn(urn)?.qualifiedType;
const BY_PROVIDER: Index = ({ provider }) => provider;
const BY_ALIAS: Index = (resource) => (resource.side === "desired" ? resource.aliases : undefined);

/** The fields that a resource has if it is of one of these types. */
export type FieldsOf<Type> = Type extends ResourceType<infer Values> ? Values : never;

/** Resources in the order they came, indexed so that no rule has to scan the stack for each resource. */
export class ResourceSet<T extends Resource> {
  /** Each resource that was put, so that an index of another kind can catch up. */
  readonly history: T[] = [];
  /** Rises with each change. */
  revision = 0;
  private readonly byUrn = new Map<string, T>();
  private readonly positions = new Map<string, number>();
  private readonly indexes = new Map<Index, Map<Key, Set<string>>>();

  constructor(resources: Iterable<T> = []) {
    for (const resource of resources) this.put(resource);
  }

  get size(): number {
    return this.byUrn.size;
  }

  put(resource: T): void {
    this.revision++;
    this.history.push(resource);
    this.byUrn.set(resource.urn, resource);
    if (!this.positions.has(resource.urn)) this.positions.set(resource.urn, this.positions.size);
    for (const index of this.indexes.keys()) this.enter(index, resource);
  }

  remove(urn: string): void {
    this.revision++;
    this.byUrn.delete(urn);
  }

  get(urn: string | undefined): T | undefined {
    return urn === undefined ? undefined : this.byUrn.get(urn);
  }

  /** One that has not come yet is last. */
  positionOf({ urn }: Resource): number {
    return this.positions.get(urn) ?? Infinity;
  }

  all(): T[] {
    return [...this.byUrn.values()];
  }

  /** The resources that have this key. An index is built when it is first used, and kept up to date from then on. */
  find(index: Index, key: Key | undefined): T[] {
    return [...this.urnsOf(index, key)]
      .map((urn) => this.byUrn.get(urn))
      .filter((each) => each !== undefined);
  }

  first(index: Index, key: Key | undefined): T | undefined {
    for (const urn of this.urnsOf(index, key)) if (this.byUrn.has(urn)) return this.byUrn.get(urn);
    return undefined;
  }

  of<Types extends ResourceType[]>(...types: Types): (T & FieldsOf<Types[number]>)[] {
    return types.flatMap((type) => this.find(BY_KIND, type)) as (T & FieldsOf<Types[number]>)[];
  }

  has(type: ResourceType): boolean {
    return this.first(BY_KIND, type) !== undefined;
  }

  ofQualifiedType(qualifiedType: string): T[] {
    return this.find(BY_TYPE, qualifiedType);
  }

  onProvider(urn: string): T[] {
    return this.find(BY_PROVIDER, urn);
  }

  withAlias(urn: string): T[] {
    return this.find(BY_ALIAS, urn);
  }

  private urnsOf(index: Index, key: Key | undefined): Iterable<string> {
    if (!this.indexes.has(index)) {
      this.indexes.set(index, new Map());
      for (const resource of this.byUrn.values()) this.enter(index, resource);
    }
    return (key === undefined ? undefined : this.indexes.get(index)?.get(key)) ?? [];
  }

  private enter(index: Index, resource: T): void {
    const groups = this.indexes.get(index);
    for (const key of [index(resource)].flat())
      if (key !== undefined) groups?.set(key, (groups.get(key) ?? new Set<string>()).add(resource.urn));
  }
}
