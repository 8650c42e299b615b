import { groupBy } from "../model/group-by";
import type { Query } from "../model/query";
import type { Resource } from "../model/resource";

/** What one answer has read of a snapshot. That tells which steps can change it, and which sources could. */
export class Reads {
  readonly resources = new Set<Resource>();
  /** By index key. The query is absent where no source could add to the answer. */
  readonly lookUps = new Map<string, Query | undefined>();
  /** Those of the answers that it shares with others. */
  readonly shared = new Set<Reads>();
}

/** Checks are synchronous, so one answer is worked out at a time. */
let current: Reads | undefined;

/** Undefined while nobody records. */
export const currentReads = (): Reads | undefined => current;

export function recording<Result>(compute: () => Result): [Result, Reads] {
  const outer = current;
  const reads = (current = new Reads());
  try {
    return [compute(), reads];
  } finally {
    current = outer;
  }
}

/** What `compute` reads is no reason to load a source. */
export const unrecorded = <Result>(compute: () => Result): Result => recording(compute)[0];

/** These, and those that they share, each once. */
export function withShared(some: Iterable<Reads>): Reads[] {
  const all = new Set(some);
  for (const reads of all) for (const shared of reads.shared) all.add(shared);
  return [...all];
}

export const queriesIn = (some: Iterable<Reads>): Query[] =>
  withShared(some).flatMap(({ lookUps }) => [...lookUps.values()].filter((query) => query !== undefined));

/** The result finds the readers of some index keys or URNs, also those that read one through a shared answer. */
export function indexOfReaders<Reader>(
  readers: ReadonlyMap<Reads, Reader>,
): (keys: readonly string[]) => Reader[] {
  const edges = withShared(readers.keys()).flatMap((reads) =>
    [...reads.lookUps.keys(), ...[...reads.resources].map(({ urn }) => urn), ...reads.shared].map((read) => ({
      read,
      reads,
    })),
  );
  const byRead = groupBy(edges, ({ read }) => read);
  return (keys) => {
    const found = new Set<string | Reads>(keys);
    for (const read of found) for (const { reads } of byRead.get(read) ?? []) found.add(reads);
    return [...found].flatMap((each) => (typeof each === "string" ? [] : (readers.get(each) ?? [])));
  };
}
