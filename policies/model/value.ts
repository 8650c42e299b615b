/** Not known until the update runs. */
export const UNKNOWN: unique symbol = Symbol("unknown");
/** A secret that could not be decrypted. */
export const SEALED: unique symbol = Symbol("sealed");

export type Opaque = typeof UNKNOWN | typeof SEALED;
export type Value = undefined | boolean | number | string | Opaque | readonly Value[] | Props;
export interface Props {
  readonly [key: string]: Value;
}

export const isOpaque = (value: Value): value is Opaque => typeof value === "symbol";
export const isList = (value: Value): value is readonly Value[] => Array.isArray(value);
export const isProps = (value: Value): value is Props => typeof value === "object" && !isList(value);

export type Path = readonly string[];

/** The value at a path. Whatever lies inside an unknown or sealed value is unknown or sealed too. */
export function valueAt(value: Value, path: Path): Value {
  let found = value;
  for (const key of path) {
    if (isOpaque(found)) return found;
    found = isProps(found) && Object.hasOwn(found, key) ? found[key] : undefined;
  }
  return found;
}

/** Every value at a dotted path that leads through lists. An unknown or sealed one stands for all that is in it. */
export function valuesAlong(value: Value, path: string): Value[] {
  const keys = path.split(".");
  const found: Value[] = [];
  // Every reference of every resource is read this way, so it builds no list on the way down.
  const visit = (at: Value, depth: number): void => {
    const key = keys[depth];
    const items: readonly Value[] = isList(at) ? at : [at];
    for (const each of items) {
      if (each === undefined) continue;
      if (key === undefined) found.push(each);
      else visit(valueAt(each, [key]), depth + 1);
    }
  };
  visit(value, 0);
  return found;
}

/** The paths that a value's type declares. Inside a free value there may be any. */
type PathIn<V> = V extends Props
  ? string extends keyof V
    ? string[]
    : { [Key in keyof V]: [Key] | [Key, ...PathIn<V[Key]>] }[keyof V]
  : never;
type Child<V, Key> = V extends Opaque
  ? V
  : V extends Props
    ? Key extends keyof V
      ? V[Key]
      : undefined
    : undefined;
type At<V, P> = P extends [infer Key, ...infer Rest] ? At<Child<V, Key>, Rest> : P extends [] ? V : Value;

/** The same, for rules: a path that is not declared does not compile. */
export const at = <V extends Value, P extends PathIn<V>>(value: V, ...path: P): At<V, P> =>
  valueAt(value, path) as At<V, P>;

export const textOf = (value: Value): string | undefined => (typeof value === "string" ? value : undefined);
export const textAt = <V extends Value>(value: V, ...path: PathIn<V>): string | undefined =>
  textOf(valueAt(value, path));

export const keysOf = (value: Value): string[] => (isProps(value) ? Object.keys(value) : []);
export type ItemOf<V> = V extends readonly (infer Item)[] ? Item : never;
export const itemsOf = <V extends Value>(value: V): readonly ItemOf<V>[] =>
  isList(value) ? (value as readonly ItemOf<V>[]) : [];
export const textsOf = (value: Value): string[] => itemsOf(value).filter((item) => typeof item === "string");

export function contains(value: Value, marker: Opaque): boolean {
  return (
    value === marker ||
    (typeof value === "object" && Object.values(value).some((child: Value) => contains(child, marker)))
  );
}

/** The paths at which two values differ. An unknown always differs; a sealed secret cannot be said to. */
export function differences(before: Value, after: Value, path: Path = []): Path[] {
  if (after === UNKNOWN) return [path];
  if (before === SEALED || after === SEALED) return [];
  if (isList(before) && isList(after)) {
    const longer = before.length > after.length ? before : after;
    return longer.flatMap((_, index) => differences(before[index], after[index], [...path, `${index}`]));
  }
  if (!isProps(before) || !isProps(after)) return before === after ? [] : [path];
  const keys = new Set([...Object.keys(before), ...Object.keys(after)]);
  return [...keys].flatMap((key) =>
    differences(valueAt(before, [key]), valueAt(after, [key]), [...path, key]),
  );
}

/** Whether there is any such path. It is asked of every resource, so it builds none. */
export function differs(before: Value, after: Value): boolean {
  if (after === UNKNOWN) return true;
  if (before === SEALED || after === SEALED) return false;
  if (isList(before) && isList(after)) {
    const longer = before.length > after.length ? before : after;
    return longer.some((_, index) => differs(before[index], after[index]));
  }
  if (!isProps(before) || !isProps(after)) return before !== after;
  return (
    Object.keys(after).some((key) =>
      differs(Object.hasOwn(before, key) ? before[key] : undefined, after[key]),
    ) || Object.keys(before).some((key) => !Object.hasOwn(after, key) && differs(before[key], undefined))
  );
}
