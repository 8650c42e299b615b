// A resource's inputs, as a user's rule gets them.
import { isRecord } from "../formats/parsed";
import { Decoder, SIGNATURE_KEY, SIGNATURES } from "../model/decode";
import { free } from "../model/field";
import type { Resource } from "../model/resource";
import { isOpaque, isProps, type Opaque, type Props, SEALED, type Value } from "../model/value";
import type { Pair } from "../plan/plan";

export function inputsOf(resource: Resource | undefined): Props {
  const { inputs } = new Decoder().props({ inputs: resource?.raw?.inputs }, { inputs: free() });
  return isProps(inputs) ? inputs : {};
}

export function pathsOf(value: Value, marker: Opaque, above: readonly string[] = []): string[] {
  if (value === marker) return [above.join(".")];
  if (typeof value !== "object") return [];
  return Object.entries(value).flatMap(([key, child]: [string, Value]) =>
    pathsOf(child, marker, [...above, key]),
  );
}

const describe = (path: readonly string[], marker: Opaque): string =>
  `${path.join(".")} is ${marker === SEALED ? "a secret that could not be decrypted" : "not known until the update"}.`;

/** Thrown through a user's rule, which cannot go on without the value. */
export class Unreadable extends Error {
  constructor(
    private readonly path: readonly string[],
    private readonly marker: Opaque,
  ) {
    super(describe(path, marker));
  }

  /** The keys inside an input may come from a secret. */
  get withoutKeys(): string {
    return describe(this.path.slice(0, 1), this.marker);
  }
}

/** A copy, in which reading an unknown or sealed value tells `onRead` and throws. The rule may catch that. */
export function guarded(
  value: Value,
  onRead: (error: Unreadable) => void,
  above: readonly string[] = [],
): unknown {
  if (typeof value !== "object") return value;
  const copy: object = Array.isArray(value) ? [] : {};
  for (const [key, child] of Object.entries<Value>(value as Props)) {
    const path = [...above, key];
    const refuse = (marker: Opaque) => (): never => {
      const error = new Unreadable(path, marker);
      onRead(error);
      throw error;
    };
    const access = isOpaque(child)
      ? { get: refuse(child) }
      : { value: guarded(child, onRead, path), writable: true };
    Object.defineProperty(copy, key, { ...access, enumerable: true, configurable: true });
  }
  return copy;
}

const leavesOf = (value: unknown): string[] =>
  typeof value === "object" && value !== null
    ? Object.values(value).flatMap(leavesOf)
    : typeof value === "string" || typeof value === "number"
      ? [`${value}`]
      : [];

function secretsIn(raw: unknown): string[] {
  if (!isRecord(raw)) return Array.isArray(raw) ? raw.flatMap(secretsIn) : [];
  if (raw[SIGNATURE_KEY] !== SIGNATURES.secret) return Object.values(raw).flatMap(secretsIn);
  return leavesOf(typeof raw.plaintext === "string" ? JSON.parse(raw.plaintext) : raw.value);
}

export const hasSecrets = (resource: Resource | undefined): boolean =>
  resource !== undefined && (resource.holdsSecret || secretsIn(resource.raw?.inputs).length > 0);

/** A rule's message may quote an input, also as JSON. */
export function withoutSecrets(text: string, resources: readonly (Resource | undefined)[]): string {
  return resources
    .flatMap((resource) => secretsIn(resource?.raw?.inputs))
    .flatMap((secret) => (secret === "" ? [] : [secret, JSON.stringify(secret).slice(1, -1)]))
    .sort((a, b) => b.length - a.length)
    .reduce((safe, secret) => safe.replaceAll(secret, "[secret]"), text);
}

export const inputsQuotedBy = (message: string, { prior, desired }: Pair): string[] =>
  leavesOf([prior?.raw?.inputs, desired?.raw?.inputs]).filter((value) => message.includes(value));
