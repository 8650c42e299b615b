const SEGMENT = /\["((?:[^"\\]|\\.)*)"\]|\[([^\]]*)\]|([^.[]+)/g;

/** Whether an `ignoreChanges` or `replaceOnChanges` path, such as `data["mapRoles"]`, contains this property. */
export function pathCovers(option: string, property: readonly string[]): boolean {
  const segments = [...option.matchAll(SEGMENT)].map(
    ([, quoted, index, plain]) => quoted?.replaceAll('\\"', '"') ?? index ?? plain,
  );
  return (
    segments.length <= property.length &&
    segments.every((segment, at) => segment === "*" || segment === property[at])
  );
}
