import { BLINDED, isRecord } from "../formats/parsed";
import { pathSegments } from "../formats/property-path";
import { type Field, type Fields, free } from "./field";
import type { ResourceType, Spelling } from "./resource-type";
import { contains, isList, isOpaque, isProps, type Props, SEALED, UNKNOWN, type Value } from "./value";

export const UNKNOWN_TEXT = "04da6b54-80e4-46f7-96ec-b56ff0331ba9";
/** Pulumi's wire format spells an unknown as one of these strings, one for each type. */
const UNKNOWN_SENTINELS = new Set([
  UNKNOWN_TEXT,
  "1c4a061d-8072-4f0a-a4cb-0ff528b18fe7",
  "3eeb2bf0-c639-47a8-9e75-3b44932eb421",
  "6a19a0b0-7e62-4c92-b797-7f8e31da9cc2",
  "030794c1-ac77-496b-92df-f27374a8bd58",
  "e48ece36-62e2-4504-bad9-02848725956a",
  "dd056dcd-154b-4c76-9bd3-c8f88648b5ff",
]);
export const SIGNATURE_KEY = "4dabf18193072939515e22adb298388d";
export const SIGNATURES = {
  secret: "1b47061264138c4ac30d75fd1eb44270",
  asset: "c44067f5952c0a294b673a41bacd8c17",
  archive: "0def7320c3a5731c473e5ecbe6d01bc7",
};

/** The engine hides a provider's bookkeeping from policies, so state must not show it as a difference. */
const BOOKKEEPING = new Set(["__defaults", "__internal", "__meta"]);
const FREE = free();

/** Copies one resource's declared properties out of an export or the engine's message. Nulls go, as providers skip them. */
export class Decoder {
  holdsSecret = false;
  /** The top-level properties that hold a value of the wrong type. Such a value reads as `SEALED`. */
  readonly misshapen: string[] = [];
  private property = "";

  /** In an audit, `[secret]` stands for a secret that the CLI could not decrypt. Elsewhere it is only text. */
  constructor(private readonly isBlinded = false) {}

  /** Any input that `replaceOnChanges` names is kept as well. */
  inputs(raw: unknown, type: ResourceType, token: string, replaceOnChanges: readonly string[]): Props {
    const named = [...replaceOnChanges, ...(type.keptWhole?.(token) ?? [])].flatMap((option) =>
      pathSegments(option).slice(0, 1),
    );
    const keepsAll = type.keepsAll === true || named.includes("*");
    const whole = keepsAll && isRecord(raw) ? Object.keys(raw).filter((key) => !BOOKKEEPING.has(key)) : named;
    return this.props(raw, type.inputs, type.tokens?.[token], whole);
  }

  props(raw: unknown, fields: Fields, spelling: Spelling = {}, whole: readonly string[] = []): Props {
    if (!isRecord(raw)) return {};
    const decoded: [string, Value][] = [];
    for (const key of new Set([...Object.keys(fields), ...whole])) {
      this.property = (Object.hasOwn(spelling, key) && spelling[key]) || key;
      const field = (Object.hasOwn(fields, key) && fields[key]) || FREE;
      const value = this.value(ownValue(raw, this.property), field, whole.includes(this.property));
      if (value !== undefined) decoded.push([key, value]);
    }
    return Object.fromEntries(decoded);
  }

  private value(raw: unknown, field: Field, isWhole: boolean): Value {
    if (raw === undefined || raw === null) return undefined;
    if (raw === BLINDED && this.isBlinded) return SEALED;
    if (typeof raw === "string" && UNKNOWN_SENTINELS.has(raw)) return UNKNOWN;
    if (isOpaque(raw as Value)) return raw as Value;
    if (Array.isArray(raw)) {
      if (field.shape !== "list" && field.shape !== "free") return this.refuse();
      return raw.map((item) => this.value(item, field.shape === "list" ? field.item : FREE, isWhole));
    }
    if (!isRecord(raw)) return this.scalar(raw, field);
    if (ownValue(raw, SIGNATURE_KEY) !== SIGNATURES.secret) return this.record(raw, field, isWhole);
    this.holdsSecret = true;
    if (typeof raw.plaintext === "string") return this.value(JSON.parse(raw.plaintext), field, isWhole);
    return "ciphertext" in raw ? SEALED : this.value(ownValue(raw, "value"), field, isWhole);
  }

  private record(raw: object, field: Field, isWhole: boolean): Value {
    if (field.shape !== "block" && field.shape !== "free") return this.refuse();
    const fields = field.shape === "block" ? field.fields : {};
    const keys =
      isWhole || field.shape === "free"
        ? Object.keys(raw).filter((key) => !BOOKKEEPING.has(key))
        : Object.keys(fields);
    const entries = keys.map((key): [string, Value] => [
      key,
      this.value(ownValue(raw, key), (Object.hasOwn(fields, key) && fields[key]) || FREE, isWhole),
    ]);
    return Object.fromEntries(entries.filter(([, value]) => value !== undefined));
  }

  /** Providers take `"true"` for true and `"2"` for 2, and the other way round. */
  private scalar(raw: unknown, { shape }: Field): Value {
    if (typeof raw !== "string" && typeof raw !== "number" && typeof raw !== "boolean") return undefined;
    if (shape === "free") return raw;
    const written = `${raw}`;
    if (shape === "text") return written;
    if (written === "") return undefined;
    if (shape === "flag" && (written === "true" || written === "false")) return written === "true";
    return shape === "count" && Number.isFinite(Number(written)) ? Number(written) : this.refuse();
  }

  private refuse(): Value {
    if (!this.misshapen.includes(this.property)) this.misshapen.push(this.property);
    return SEALED;
  }
}

/** Whether a value that some verdict needs is still ciphertext. */
export function lacksSecret(value: Value, field: Field): boolean {
  if (field.staysSealed) return false;
  if (field.shape === "list" && isList(value)) return value.some((item) => lacksSecret(item, field.item));
  if (field.shape !== "block" || !isProps(value)) return contains(value, SEALED);
  return Object.entries(field.fields).some(([key, inner]) => lacksSecret(value[key], inner));
}

/** A plain read of an unknown throws in the policy SDK's proxy, and the SDK then lets the resource pass. */
export const ownValue = (record: object, key: string): unknown =>
  Object.getOwnPropertyDescriptor(record, key)?.value;
