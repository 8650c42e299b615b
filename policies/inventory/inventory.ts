// Finds the resources of both sides by the objects that they are, refer to and lie in. It grows as the program is shown.
import type { Resource } from "../model/resource";
import type { ResourceType } from "../model/resource-type";
import { isOpaque } from "../model/value";
import type { Plan } from "../plan/plan";
import { CloudFormationStack, ScalingGroup } from "../providers/aws/compute";
import { Release } from "../providers/kubernetes/cluster-wide";
import { groupAndKind, identityOf, isPatch, KubernetesObject } from "../providers/kubernetes/object";
import { CRD, NAMESPACE } from "../providers/kubernetes/object-kinds";
import { rendersToYaml } from "../providers/kubernetes/provider";
import { contentsOfRelease } from "../providers/kubernetes/release-contents";
import type { ClusterId } from "./cluster-id";
import { Identities, type Key, listingKey } from "./identity";

/** What the index is asked for. */
export const INDEX_KEYS = {
  object: (key: Key): string => `is ${key}`,
  users: (key: Key, { noun }: ResourceType): string => `${noun} uses ${key}`,
  unresolved: (clusterId: ClusterId, { noun }: ResourceType): string =>
    `${noun} at ${clusterId} is unresolved`,
  lists: (key: Key): string => `lists ${key}`,
  within: (key: Key): string => `within ${key}`,
  releasesWithin: (key: Key): string => `a release has objects within ${key}`,
  at: (clusterId: ClusterId, { noun }: ResourceType): string => `${noun} at ${clusterId}`,
};

export class Inventory extends Identities {
  private readonly byIndexKey = new Map<string, Resource[]>();
  private readonly entered = [0, 0];
  private readonly containers = new WeakMap<Resource, Key[]>();

  constructor(readonly of: Plan) {
    super(of);
  }

  /** Of both sides, whatever becomes of them. */
  under(indexKey: string): Resource[] {
    const { deployed, program } = this.of;
    return this.everUnder(indexKey).filter(
      (each) => (each.side === "deployed" ? deployed : program).get(each.urn) === each,
    );
  }

  everUnder(indexKey: string): readonly Resource[] {
    for (const [at, side] of [this.of.deployed, this.of.program].entries()) {
      if (this.entered[at] === side.history.length) continue;
      const fresh = side.history.slice(this.entered[at]);
      this.entered[at] = side.history.length;
      for (const resource of fresh.filter((each) => side.get(each.urn) === each))
        for (const each of new Set(this.indexKeysOf(resource))) {
          const listed = this.byIndexKey.get(each);
          if (listed) listed.push(resource);
          else this.byIndexKey.set(each, [resource]);
        }
    }
    return this.byIndexKey.get(indexKey) ?? [];
  }

  indexKeysOf(resource: Resource): string[] {
    const { kind } = resource;
    const clusterId = this.clusterIdOf(resource);
    if ((!kind.links && clusterId === undefined) || rendersToYaml(this.of.providerOf(resource))) return [];
    const own = this.keysOf(resource);
    const used = [...new Set(Object.values(kind.links?.refers ?? {}))].flatMap((each) =>
      this.refs(resource, each),
    );
    // A group may name its launch template in many ways, one of them inside a CloudFormation template.
    const launched =
      ScalingGroup.is(resource) || CloudFormationStack.is(resource) ? resource.dependencies : [];
    return [
      ...own.map(INDEX_KEYS.object),
      ...[...used, ...launched].flatMap((key) =>
        typeof key === "string" ? INDEX_KEYS.users(key, kind) : [],
      ),
      ...(KubernetesObject.is(resource) ? this.containersOf(resource).map(INDEX_KEYS.within) : []),
      ...(Release.is(resource) ? this.containersOfListed(resource).map(INDEX_KEYS.releasesWithin) : []),
      ...(kind.links?.exclusive ? [...own, ...this.containersOf(resource)].map(INDEX_KEYS.lists) : []),
      ...(clusterId !== undefined && used.some(isOpaque) ? [INDEX_KEYS.unresolved(clusterId, kind)] : []),
      ...(clusterId === undefined
        ? []
        : [kind, kind.within ?? kind].map((type) => INDEX_KEYS.at(clusterId, type))),
    ];
  }

  /** The objects that it goes with: its Namespace, its CRD and a release that lists it, or what it is a part of. */
  containersOf(resource: Resource): Key[] {
    const known = this.containers.get(resource) ?? this.findContainers(resource);
    this.containers.set(resource, known);
    return known;
  }

  private findContainers(resource: Resource): Key[] {
    if (!KubernetesObject.is(resource)) {
      const whole = resource.kind.links?.partOf;
      return whole ? this.refs(resource, whole).filter((key) => typeof key === "string") : [];
    }
    if (isPatch(resource)) return [];
    const kind = groupAndKind(resource.type);
    const id = this.idOf(resource);
    return [
      ...(this.isInNamespace(resource) ? [this.key(NAMESPACE, this.namespaceOf(resource), resource)] : []),
      ...this.crdKeysOf(kind, resource),
      ...(id === undefined ? [] : [listingKey(this.clusterIdOf(resource), kind, id)]),
    ];
  }

  private containersOfListed(release: Release): Key[] {
    return contentsOfRelease(release).flatMap(({ kind, name }) => {
      const { namespace } = identityOf(name);
      return [
        ...this.crdKeysOf(kind, release),
        ...(namespace ? [this.key(NAMESPACE, namespace, release)] : []),
      ];
    });
  }

  /** A CRD's name is `<plural>.<group>`, where the group has a dot, and nearly every plural is regular. */
  private crdKeysOf(kind: string, near: Resource): Key[] {
    const [group = "", name = ""] = kind.toLowerCase().split(":");
    if (!group.includes(".")) return [];
    const plural = name.replace(/(?<=[^aeiou])y$/, "ie").replace(/(?<=s|x|ch|sh)$/, "e");
    return [kind, `${plural}s.${group}`].map((each) => this.key(CRD, each, near));
  }

  /** The keys within which lie the contents of a Namespace, a CRD or a release. Helm often keeps a release's CRDs. */
  keysAsContainer = (container: Resource): Key[] =>
    this.keysOf(container).filter((key) => !Release.is(container) || this.placeOf(key)?.kind !== CRD);

  /** Of both sides. */
  contentsOf = (container: Resource): Resource[] => [
    ...new Set(this.keysAsContainer(container).flatMap((key) => this.under(INDEX_KEYS.within(key)))),
  ];
}

const known = new WeakMap<Plan, Inventory>();

export function inventoryOf(plan: Plan): Inventory {
  const inventory = known.get(plan) ?? new Inventory(plan);
  known.set(plan, inventory);
  return inventory;
}
