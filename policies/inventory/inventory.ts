// Finds the resources of both sides by the objects that they are, refer to and lie in. It grows as the program is shown.
import type { ClusterId } from "../locate/cluster-id";
import type { Resource } from "../model/resource";
import type { ResourceType } from "../model/resource-type";
import { isOpaque } from "../model/value";
import type { Plan } from "../plan/plan";
import { CloudFormationStack, ScalingGroup } from "../providers/aws/compute";
import { isPatch, KubernetesObject } from "../providers/kubernetes/object";
import { NAMESPACE } from "../providers/kubernetes/object-kinds";
import { rendersToYaml } from "../providers/kubernetes/provider";
import { Identities, type Key } from "./identity";

/** What the index is asked for. */
export const INDEX_KEYS = {
  object: (key: Key): string => `is ${key}`,
  users: (key: Key, { noun }: ResourceType): string => `${noun} uses ${key}`,
  unresolved: (clusterId: ClusterId, { noun }: ResourceType): string =>
    `${noun} at ${clusterId} is unresolved`,
  lists: (key: Key): string => `lists ${key}`,
  at: (clusterId: ClusterId, { noun }: ResourceType): string => `${noun} at ${clusterId}`,
};

export class Inventory extends Identities {
  private readonly byIndexKey = new Map<string, Resource[]>();
  private readonly entered = [0, 0];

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
      ...(kind.links?.exclusive ? [...own, ...this.containersOf(resource)].map(INDEX_KEYS.lists) : []),
      ...(clusterId !== undefined && used.some(isOpaque) ? [INDEX_KEYS.unresolved(clusterId, kind)] : []),
      ...(clusterId === undefined
        ? []
        : [kind, kind.within ?? kind].map((type) => INDEX_KEYS.at(clusterId, type))),
    ];
  }

  /** The objects that it goes with. */
  containersOf(resource: Resource): Key[] {
    if (KubernetesObject.is(resource))
      return isPatch(resource) ? [] : [this.key(NAMESPACE, this.namespaceOf(resource), resource)];
    const whole = resource.kind.links?.partOf;
    return whole ? this.refs(resource, whole).filter((key) => typeof key === "string") : [];
  }
}

const known = new WeakMap<Plan, Inventory>();

export function inventoryOf(plan: Plan): Inventory {
  const inventory = known.get(plan) ?? new Inventory(plan);
  known.set(plan, inventory);
  return inventory;
}
