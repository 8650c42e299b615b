/** Which answers read which parts of the index. An answer that others share is a reader, and is read in its turn. */
export class Reads {
  private readonly readers = new Map<unknown, Set<unknown>>();
  private current: unknown;

  /** Runs `compute`, and puts what it reads down to `reader`. */
  by<Result>(reader: unknown, compute: () => Result): Result {
    const outer = this.current;
    this.current = reader;
    try {
      return compute();
    } finally {
      this.current = outer;
    }
  }

  note(read: unknown): void {
    this.readers.set(read, (this.readers.get(read) ?? new Set()).add(this.current));
  }

  /** All that read one of these, directly or through a shared answer. */
  readersOf(indexKeys: readonly string[]): Set<unknown> {
    const found = new Set(indexKeys.flatMap((indexKey) => [...(this.readers.get(indexKey) ?? [])]));
    for (const reader of found) for (const next of this.readers.get(reader) ?? []) found.add(next);
    return found;
  }
}
