import { pathCovers } from "../formats/property-path";
import type { ResourceType } from "./resource-type";
import type { Path } from "./value";

/** No property can be read from this until a type's `is`, or a set's `of`, has shown which ones it has. */
type Unread = Record<never, never>;

export interface Observed {
  /** Such as `Argo CD application "shop"`. */
  readonly deployedBy?: string;
  /** The object whose deletion takes it along, by its `groupAndKind` and its name. */
  readonly owner?: { readonly kind: string; readonly name: string };
  /** EKS has written it, as it does the objects of an add-on. */
  readonly isManagedByEks?: boolean;
  /** Its metadata may repeat its data, so only its name was read. */
  readonly hasOnlyName?: boolean;
  readonly replicas?: number;
  /** Of a claim. */
  readonly volumeName?: string;
  readonly size?: string;
  /** Of aws-auth. */
  readonly data?: Readonly<Record<string, string>>;
}

interface Common {
  readonly urn: string;
  /** Its type token. */
  readonly type: string;
  readonly name: string;
  readonly kind: ResourceType;
  readonly parent?: string;
  /** Its provider's URN. */
  readonly provider?: string;
  readonly inputs: Unread;
  readonly outputs: Unread;
  readonly dependencies: readonly string[];
  /** For each input, the resources that it came from. */
  readonly sources: Readonly<Record<string, readonly string[]>>;
  readonly protect: boolean;
  readonly ignoreChanges: readonly string[];
  /** Some of the kept properties are secret, so none of them may be printed. */
  readonly holdsSecret: boolean;
  /** The properties that hold a value of the wrong type. */
  readonly misshapen: readonly string[];
  /** The full name of its stack, if that is not the one being updated. The update leaves it as it is. */
  readonly inStack?: string;
  /** What its cluster shows of it today, if that has been read. */
  readonly observed?: Observed;
  /** No stack declares it and no chart renders it: only its cluster shows it. */
  readonly isOnlyLive?: boolean;
  /** Of a stack reference: the name of the stack that it refers to, if that has been read. */
  readonly referredStack?: string;
  /** The URN of the Helm release whose chart renders it. No engine knows of such an object. */
  readonly renderedBy?: string;
  /** The name of that release, if this update leaves it as it is. A finding then has nothing else that names it. */
  readonly inRelease?: string;
  /** Where its type asks for that: all its properties as they came, with their nulls and their secrets marked. */
  readonly raw?: { readonly inputs: unknown; readonly outputs?: unknown };
  /** Of the root: the names of the stack's outputs. */
  readonly outputNames?: readonly string[];
}

/** A resource in the last deployed state. */
export interface DeployedResource extends Common {
  readonly side: "deployed";
  readonly id: string;
  /** The ARN, id, URL and host name by which others may refer to it. No message prints one. */
  readonly identifiers: readonly string[];
  /** Read with `.get()`: the stack never deletes it. */
  readonly external: boolean;
  /** The old half of an unfinished replacement. The next update deletes it. */
  readonly pendingDelete: boolean;
  /** Already deleted by an unfinished replacement. The next update creates it. */
  readonly pendingReplacement: boolean;
  readonly retainOnDelete: boolean;
  readonly tainted: boolean;
  /** When Pulumi last changed it, in RFC 3339. */
  readonly modified?: string;
  readonly replaceOnChanges: readonly string[];
  /** The inputs that its provider filled in. */
  readonly defaulted: readonly string[];
  /** The resource whose deletion makes this one's needless. */
  readonly deletedWith?: string;
  /** The resources whose replacement replaces this one. */
  readonly replaceWith: readonly string[];
  /** `pulumi do` made it, and no program declares it. */
  readonly isFromSnippet: boolean;
  /** An update was killed while it deleted this. */
  readonly mayBeGone: boolean;
}

/** A resource that the program declares. Its outputs, dependencies and sources arrive only when the program has ended. */
export interface DesiredResource extends Common {
  readonly side: "desired";
  /** Absent until they arrive. Those of a preview come from dry runs, and an audit's are the deployed ones. */
  readonly outputsFrom?: "preview" | "update" | "audit" | "upkeep";
  readonly aliases: readonly string[];
  readonly deleteBeforeReplace?: boolean;
}

export type Resource = DeployedResource | DesiredResource;

type Values<R extends Resource> = R extends unknown ? Pick<R, "inputs" | "outputs"> : never;
export type Deployed<R extends Resource> = DeployedResource & Values<R>;
export type Desired<R extends Resource> = DesiredResource & Values<R>;
export type Either<R extends Resource> = Resource & Values<R>;

export const isProviderResource = ({ type }: Resource): boolean => type.startsWith("pulumi:providers:");
export const isDefaultProvider = ({ name }: Resource): boolean => /^default(?:_\d|$)/.test(name);

/** A declared path as this resource's own token spells it. */
export function spelt({ kind, type }: Resource, [first = "", ...rest]: Path): Path {
  return [kind.tokens?.[type]?.[first] ?? first, ...rest];
}

export const isIgnored = (resource: Resource, path: Path): boolean =>
  resource.ignoreChanges.some((option) => pathCovers(option, spelt(resource, path)));
