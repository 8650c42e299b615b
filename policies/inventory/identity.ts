// The real identity of what a resource is, and of what it refers to. Pulumi cannot see an id that is typed as text.
import type { ObjectKind } from "../model/links";
import { isDefaultProvider, isProviderResource, type Resource } from "../model/resource";
import {
  isOpaque,
  type Opaque,
  type Props,
  textAt,
  textOf,
  UNKNOWN,
  type Value,
  valueAt,
  valuesAlong,
} from "../model/value";
import type { Plan } from "../plan/plan";
import { ownLossOf } from "../plan/predict";
import { isNative } from "../providers/aws/aws-type";
import { Crd, Release } from "../providers/kubernetes/cluster-wide";
import { isAutoNamed } from "../providers/kubernetes/model";
import { identityOf, kindOf, KubernetesObject } from "../providers/kubernetes/object";
import { CRD, objectKind } from "../providers/kubernetes/object-kinds";
import { namespaceOf } from "../providers/kubernetes/provider";
import { contentsOfRelease, listedType } from "../providers/kubernetes/release-contents";
import { type ClusterId, clusterIdOf } from "./cluster-id";

/** Equal for two resources that mean the same real object. */
export type Key = string;
export type Reference = Key | Opaque;

/** What a key stands for. */
export interface Place {
  readonly kind: ObjectKind;
  readonly clusterId?: ClusterId;
  readonly namespace?: string;
}

const ACCOUNT = /^arn:[^:]*:[^:]*:[^:]*:(\d+):/;
export const accountIn = (value: Value): string | undefined => ACCOUNT.exec(textOf(value) ?? "")?.[1];

/** One for each plan, since what a declared resource is depends on its step. */
export class Identities {
  private accounts?: Map<string | undefined, string>;
  private readonly clusterIds = new WeakMap<Resource, { readonly clusterId?: ClusterId }>();
  private readonly references = new WeakMap<Resource, Map<ObjectKind, Reference[]>>();

  private readonly places = new Map<Key, Place>();

  constructor(private readonly plan: Plan) {}

  /** The resource as its provider last reported it, unless this update is certain to recreate it. */
  reported(resource: Resource): Resource {
    const loss = resource.side === "desired" ? ownLossOf(this.plan, resource) : undefined;
    return (
      (loss?.op === "replace" && loss.certain ? undefined : this.plan.pairOf(resource).prior) ?? resource
    );
  }

  /** Its inputs, with those that the program drops and the provider leaves as they are. */
  inputs(resource: Resource): Props {
    const dropped = resource.kind.links?.sticky?.filter(
      (input) => valueAt(resource.inputs, [input]) === undefined,
    );
    if (!dropped?.length || isNative(resource)) return resource.inputs;
    const { inputs } = this.reported(resource);
    return {
      ...resource.inputs,
      ...Object.fromEntries(dropped.map((input) => [input, valueAt(inputs, [input])])),
    };
  }

  clusterIdOf(resource: Resource): ClusterId | undefined {
    if (isProviderResource(resource)) return undefined;
    // All the objects of a provider are on one cluster.
    const holder = (KubernetesObject.is(resource) && this.plan.providerOf(resource)) || resource;
    if (!this.clusterIds.has(holder))
      this.clusterIds.set(holder, { clusterId: clusterIdOf(this.plan, resource) });
    return this.clusterIds.get(holder)?.clusterId;
  }

  /** The objects that it is. A Helm release is all that it holds. */
  keysOf(resource: Resource): Key[] {
    if (Release.is(resource)) return this.keysInRelease(this.reported(resource));
    const { is: kind, namedBy } = resource.kind.links ?? {};
    if (!kind) return [];
    const [key] = kind.of
      ? this.read(resource, namedBy ?? "", kind, kind.of)
      : this.keysIn(kind, this.nameOf(resource), resource);
    const own = typeof key === "string" ? key : `new ${resource.urn}`;
    // Of a chart that was edited in place, state has only the CRD's name.
    const defined = Crd.is(resource) && textAt(resource.inputs, "spec", "names", "kind");
    return defined
      ? [own, this.key(CRD, `${textAt(resource.inputs, "spec", "group") ?? ""}:${defined}`, resource)]
      : [own];
  }

  private keysInRelease(release: Resource): Key[] {
    return (Release.is(release) ? contentsOfRelease(release) : []).flatMap(({ kind, name }) => {
      const declared = listedType(this.plan.providers, kind, name).links?.is;
      const own =
        declared?.scope === "cluster" && declared.name === kind
          ? this.key(declared, identityOf(name).name, release)
          : this.key(objectKind(kind), name, release);
      // With no namespace, an object is in the release's own, or has none.
      const ids = name.includes("/") ? [name] : [name, `${this.namespaceOf(release)}/${name}`];
      return [own, ...ids.map((id) => listingKey(this.clusterIdOf(release), kind, id))];
    });
  }

  /** Its `<namespace>/<name>`, or its name if it has no namespace. Undefined while that is not known. */
  idOf(object: KubernetesObject): string | undefined {
    if (object.side === "deployed") return object.id;
    const name = textOf(valueAt(this.nameOf(object), ["name"]));
    return name && (this.isInNamespace(object) ? `${this.namespaceOf(object)}/${name}` : name);
  }

  /** The provider fills in the namespace of each object that has one. */
  isInNamespace(object: KubernetesObject): boolean {
    if (Release.is(object)) return true;
    if (object.side === "deployed") return identityOf(object.id).namespace !== undefined;
    const prior = this.plan.priorOf(object);
    return (
      valueAt(object.inputs, ["metadata", "namespace"]) !== undefined || prior?.id.includes("/") === true
    );
  }

  placeOf = (key: Key): Place | undefined => this.places.get(key);

  /** With no name that is known yet, the object is new, and only dependencies can lead to it. */
  private nameOf(resource: Resource): Value {
    const isObject = KubernetesObject.is(resource);
    const path = isObject ? ["metadata", "name"] : [resource.kind.links?.namedBy ?? "id"];
    const given: Value = valueAt(resource.inputs, path);
    const made: Value = valueAt(resource.outputs, path);
    if (resource.side === "deployed")
      return isObject
        ? { name: identityOf(resource.id).name, kind: kindOf(resource) }
        : (textOf(given) ?? resource.id);
    const prior = this.plan.priorOf(resource);
    const loss = ownLossOf(this.plan, resource);
    if (prior && !loss && !prior.pendingReplacement) return this.nameOf(prior);
    // A policy is shown a replacement with the old name, even where the provider makes up another.
    const isMadeUp =
      loss?.op === "replace" &&
      given === valueAt(loss.prior.inputs, path) &&
      (loss.prior.defaulted.includes(path[0] ?? "") || !loss.deletesFirst);
    // Where a fixed field changes, the provider makes its dry run under a name of its own.
    const own = isObject && !isAutoNamed(resource) ? textOf(given) : undefined;
    const name = own || textOf(made) || (isMadeUp && !isObject ? undefined : textOf(given));
    return name && isObject ? { name, kind: kindOf(resource) } : name;
  }

  /** The key of an object with this name, as `near` would mean it. */
  key(kind: ObjectKind, name: string, near: Resource, account?: string): Key {
    const placed = (key: Key, place: Place): Key => (this.places.set(key, place), key);
    if (kind.scope === "anywhere") return placed(`${kind.name} ${name}`, { kind });
    if (kind.scope === "account")
      return placed(`${kind.name} ${this.accountOf(near, account)} ${name}`, { kind });
    const id = kind.scope === "cluster" || name.includes("/") ? name : `${this.namespaceOf(near)}/${name}`;
    const clusterId = this.clusterIdOf(near);
    const namespace = kind.scope === "cluster" ? undefined : identityOf(id).namespace;
    return placed(keyAt(clusterId, kind, id), { kind, clusterId, namespace });
  }

  keysIn(kind: ObjectKind, given: Value, near: Resource): Reference[] {
    const value = kind.within ? valueAt(given, [kind.within]) : given;
    if (isOpaque(value)) return [value];
    const names = value === undefined ? [] : (kind.namesIn?.(value) ?? [valueAt(value, ["name"]) ?? value]);
    return names.flatMap((name) =>
      isOpaque(name)
        ? name
        : typeof name === "string" && name !== ""
          ? this.key(kind, name, near, accountIn(value))
          : [],
    );
  }

  /** The objects of one kind that a resource refers to. */
  refs(resource: Resource, kind: ObjectKind): Reference[] {
    const known = this.references.get(resource) ?? new Map<ObjectKind, Reference[]>();
    this.references.set(resource, known);
    if (!known.has(kind)) {
      const paths = Object.entries(resource.kind.links?.refers ?? {}).filter(([, each]) => each === kind);
      // In a cycle of dependencies, which damaged state may have, this is what the second look finds.
      known.set(kind, []);
      known.set(kind, [...new Set(paths.flatMap(([path]) => this.read(resource, path, kind, kind.of)))]);
    }
    return known.get(kind) ?? [];
  }

  private read(resource: Resource, path: string, kind: ObjectKind, inner = kind): Reference[] {
    const root = path.startsWith("outputs.")
      ? { outputs: this.reported(resource).outputs }
      : this.inputs(resource);
    const settle = resource.kind.links?.effectiveValues?.[path];
    const values: Value[] = settle ? [settle(resource, this.reported(resource))] : valuesAlong(root, path);
    return values
      .flatMap((value) => this.keysIn(inner, value, resource))
      .flatMap((key) => (key === UNKNOWN ? this.behindUnknown(resource, path, inner) : key))
      .map((key) => (inner === kind || isOpaque(key) ? key : keyAt(this.clusterIdOf(resource), kind, key)));
  }

  /** The end of a preview shows which resources an unknown input comes from. */
  behindUnknown(resource: Resource, path: string, kind: ObjectKind): Reference[] {
    const [input = ""] = path.split(".");
    const urns = resource.sources[resource.kind.tokens?.[resource.type]?.[input] ?? input] ?? [];
    const sources = urns.flatMap((urn) => this.plan.resolve(resource, urn) ?? []);
    const direct = sources
      .filter((each) => each.kind.links?.is?.name === kind.name)
      .flatMap((each) => this.keysOf(each));
    const found = direct.length > 0 ? direct : sources.flatMap((each) => this.refs(each, kind));
    return found.length > 0 ? found : [UNKNOWN];
  }

  /** A Pod Identity association and a release name theirs at the top. */
  namespaceOf(resource: Resource): string {
    if (!KubernetesObject.is(resource) || Release.is(resource)) {
      const inId =
        resource.side === "deployed" && Release.is(resource) ? identityOf(resource.id).namespace : undefined;
      return inId ?? (textOf(valueAt(resource.inputs, ["namespace"])) || "default");
    }
    if (resource.side === "deployed") return identityOf(resource.id).namespace ?? "";
    const prior = this.plan.priorOf(resource);
    const isKept = prior && !ownLossOf(this.plan, resource);
    return (
      (isKept ? undefined : textOf(namespaceOf(this.plan, resource))) ??
      (prior ? this.namespaceOf(prior) : "default")
    );
  }

  /** Only ARNs show a provider's account. With none in the stack, all accounts count as one. */
  private accountOf(near: Resource, given?: string): string {
    const providerOf = (resource: Resource): string | undefined => {
      const provider = this.plan.providerOf(resource);
      return (
        provider &&
        (isDefaultProvider(provider)
          ? provider.urn.replace(/::pulumi:providers:.*/s, "")
          : (this.plan.pairOf(provider).prior ?? provider).urn)
      );
    };
    const ownAccount = (resource: Resource): string | undefined =>
      accountIn(valueAt(resource.outputs, ["arn"]));
    if (!this.accounts) {
      const { deployed, program } = this.plan;
      this.accounts = new Map();
      for (const resource of (deployed.size > 0 ? deployed : program).all().reverse()) {
        const account = ownAccount(resource);
        if (account) this.accounts.set(providerOf(resource), account).set(undefined, account);
      }
    }
    if (this.accounts.size === 0) return "";
    return (
      given ??
      ownAccount(this.reported(near)) ??
      this.accounts.get(providerOf(near)) ??
      this.accounts.get(undefined) ??
      ""
    );
  }
}

export const keyAt = (clusterId: ClusterId | undefined, kind: ObjectKind, id: string): Key =>
  `${kind.name} ${clusterId ?? ""} ${id}`;

/** The key under which a Helm release lists an object of this `groupAndKind`. */
export const listingKey = (clusterId: ClusterId | undefined, kind: string, id: string): Key =>
  `listed ${kind} ${clusterId ?? ""} ${id}`;

/** The `<namespace>/<name>` in the key of a Kubernetes object. */
export const idIn = (key: Key): string => key.slice(key.lastIndexOf(" ") + 1);
