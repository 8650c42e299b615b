// What a type's declaration says of the real objects behind its resources. `inventory/` makes two snapshots of that.
import type { Resource } from "./resource";
import { type Value, valueAt } from "./value";

/** A kind of real object that resources refer to. */
export interface ObjectKind {
  readonly name: string;
  /** Where a name stands for one object. An id that AWS makes up does so anywhere. */
  readonly scope: "anywhere" | "account" | "cluster" | "namespace";
  /** The key under which a map holds the reference, where that key has dots in it. */
  readonly within?: string;
  /** The names in one value that refers to such objects. By default, the value itself. */
  readonly namesIn?: (value: Value) => readonly Value[];
  /** It is known by an object of this kind, as an access entry is by its role. */
  readonly of?: ObjectKind;
  /** Its name is not the user's to choose, so what refers to one cannot move on to its replacement. */
  readonly hasFixedName?: boolean;
}

export interface Links {
  /** The object that it is. With no `namedBy`, its id names it. */
  readonly is?: ObjectKind;
  readonly namedBy?: string;
  /** The objects at each path of its inputs, or of its `outputs`. A path leads through lists. */
  readonly refers?: Readonly<Record<string, ObjectKind>>;
  /** What it gives its whole cluster, as a node group gives nodes. */
  readonly serves?: ObjectKind;
  /** The kinds that it picks by a selector, such as labels. */
  readonly selects?: readonly ObjectKind[];
  /**
   * For a type that is edited every day: all that others can rely on, besides its references. Only an edit that takes
   * one of these away makes the pack look for its users elsewhere. Without this, any edit of a declared input does.
   */
  readonly offers?: (resource: Resource) => readonly string[];
  /** New data replaces it, so its replacement under the same name is an edit like any other. */
  readonly isReplacedByEdits?: boolean;
  /** Whether a new one changes what holds for the objects that it refers to. */
  readonly takesOver?: (resource: Resource) => boolean;
  /** What really holds at one of those paths, where the input alone does not say. */
  readonly effectiveValues?: Readonly<Record<string, (resource: Resource, reported: Resource) => Value>>;
  /** It goes with the object of this kind that it refers to. */
  readonly partOf?: ObjectKind;
  /** Two resources with the same such values stand for one object. */
  readonly standsFor?: (resource: Resource) => Value[];
  /** The inputs that its provider leaves as they are if the program drops them. */
  readonly sticky?: readonly string[];
  /** Whether the real object stays when its resource is deleted. */
  readonly outlives?: (resource: Resource) => boolean;
  /** These inputs list all the parts of the object that it is, or is part of. Writing them removes the others. */
  readonly exclusive?: {
    readonly inputs: readonly string[];
    readonly leavesOut: (lister: Resource, part: Resource) => boolean;
  };
}

export const offersNothing = (): readonly string[] => [];

export const valuesOf =
  (...inputs: string[]) =>
  (resource: Resource): Value[] =>
    inputs.map((input) => valueAt(resource.inputs, [input]));
