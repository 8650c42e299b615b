import { Struct } from "google-protobuf/google/protobuf/struct_pb";

/**
 * google-protobuf builds several objects for each value of each resource, which is most of what any pack spends on a
 * large stack. This keeps the bytes, and makes plain values of them when asked. The policy SDK reads a Struct through
 * `toJavaScript` alone, but other code may not, so only the pack that is served by itself does this.
 */
export function decodeStructsDirectly(): void {
  Struct.deserializeBinaryFromReader = (struct, reader): Struct => {
    const entries: Uint8Array[] = [];
    while (reader.nextField()) entries.push(reader.readBytes());
    return Object.assign(struct, {
      toJavaScript: () => inKeyOrder(entries.map((bytes) => new WireReader(bytes).entry(bytes.length))),
    });
  };
}

type Entry = readonly [key: string, value: unknown];

/** Go sends a map's entries in any order. */
function inKeyOrder(entries: Entry[]): Record<string, unknown> {
  return Object.fromEntries(entries.sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** The fields of google.protobuf.Value. Each of the other messages has field 1 alone, or a key as 1 and a value as 2. */
const NUMBER = 2;
const STRING = 3;
const BOOLEAN = 4;
const STRUCT = 5;
const LIST = 6;

class WireReader {
  private readonly bytes: Buffer;
  private at = 0;

  constructor({ buffer, byteOffset, length }: Uint8Array) {
    this.bytes = Buffer.from(buffer, byteOffset, length);
  }

  entry(end: number): Entry {
    let key: string = "";
    let value: unknown = null;
    while (this.at < end) {
      if (this.field() === 1) key = this.text();
      else value = this.value(this.endOfPart());
    }
    return [key, value];
  }

  private value(end: number): unknown {
    const field = this.at < end ? this.field() : undefined;
    if (field === STRING) return this.text();
    if (field === BOOLEAN) return this.varint() !== 0;
    if (field === STRUCT) return inKeyOrder(this.repeated((itemEnd) => this.entry(itemEnd)));
    if (field === LIST) return this.repeated((itemEnd) => this.value(itemEnd));
    const value = field === NUMBER ? this.bytes.readDoubleLE(this.at) : null;
    this.at = end;
    return value;
  }

  private repeated<T>(read: (end: number) => T): T[] {
    const items: T[] = [];
    for (const end = this.endOfPart(); this.at < end;) {
      this.field();
      items.push(read(this.endOfPart()));
    }
    return items;
  }

  private text(): string {
    const end = this.endOfPart();
    return this.bytes.toString("utf8", this.at, (this.at = end));
  }

  private field(): number {
    return this.varint() >>> 3;
  }

  private endOfPart(): number {
    const length = this.varint();
    return this.at + length;
  }

  private varint(): number {
    let value = 0;
    for (let shift = 0; ; shift += 7) {
      const byte = this.bytes[this.at++] ?? 0;
      value |= (byte & 0x7f) << shift;
      if (byte < 0x80) return value;
    }
  }
}
