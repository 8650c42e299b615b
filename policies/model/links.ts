// What a type's declaration says of the real things behind its resources. `world/` makes two worlds of that.
import type { Resource } from "./resource";
import { type Value, valueAt } from "./value";

/** A kind of real thing that resources refer to. */
export interface ThingKind {
  readonly name: string;
  /** Where a name stands for one thing. An id that AWS makes up does so anywhere. */
  readonly scope: "anywhere" | "account" | "cluster" | "namespace";
  /** The key under which a map holds the reference, where that key has dots in it. */
  readonly within?: string;
  /** The names in one value that refers to such things. By default, the value itself. */
  readonly namesIn?: (value: Value) => readonly Value[];
  /** It is known by a thing of this kind, as an access entry is by its role. */
  readonly of?: ThingKind;
}

export interface Links {
  /** The thing that it is. With no `namedBy`, its id names it. */
  readonly is?: ThingKind;
  readonly namedBy?: string;
  /** The things at each path of its inputs, or of its `outputs`. A path leads through lists. */
  readonly refers?: Readonly<Record<string, ThingKind>>;
  /** What really holds at one of those paths, where the input alone does not say. */
  readonly settles?: Readonly<Record<string, (resource: Resource, reported: Resource) => Value>>;
  /** It goes with the thing of this kind that it refers to. */
  readonly partOf?: ThingKind;
  /** Two resources with the same such values stand for one thing. */
  readonly standsFor?: (resource: Resource) => Value[];
  /** The inputs that its provider leaves as they are if the program drops them. */
  readonly sticky?: readonly string[];
  /** Whether the real thing stays when its resource is deleted. */
  readonly outlives?: (resource: Resource) => boolean;
  /** These inputs list all the parts of the thing that it is, or is part of. Writing them removes the others. */
  readonly exclusive?: {
    readonly inputs: readonly string[];
    readonly leavesOut: (lister: Resource, part: Resource) => boolean;
  };
}

export const valuesOf =
  (...inputs: string[]) =>
  (resource: Resource): Value[] =>
    inputs.map((input) => valueAt(resource.inputs, [input]));
