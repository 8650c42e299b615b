import { isRecord } from "../formats/parsed";
import { ownValue, SIGNATURE_KEY, SIGNATURES } from "../model/decode";

interface Struct {
  toJavaScript(): unknown;
}
interface Deserialiser {
  deserializeProperties: (struct: Struct, proxySecrets: boolean) => object;
}

const WIRE = "__eksGuardWire";

/**
 * The SDK's public interface can do neither of these things, and a test shows when it can:
 *
 * - It throws on an empty asset, such as an empty `__init__.py`, before it calls any policy. The engine then waits for ever.
 * - It strips the marks from secrets, which the pack needs in order not to print them.
 */
export function patchDeserialiser(): void {
  // eslint-disable-next-line @typescript-eslint/no-require-imports -- an import cannot be assigned to
  const sdk = require("@pulumi/policy/deserialize") as Deserialiser;
  const deserialise = sdk.deserializeProperties;
  sdk.deserializeProperties = (struct, proxySecrets): object => {
    let props: object;
    try {
      props = deserialise(struct, proxySecrets);
    } catch {
      props = deserialise({ toJavaScript: () => acceptable(struct.toJavaScript()) }, proxySecrets);
    }
    return proxySecrets ? props : Object.defineProperty(props, WIRE, { value: struct });
  };
}

/** A resource's properties as the engine sent them, with their secrets marked. Another copy of the SDK keeps none. */
export const markedProps = (props: object): unknown =>
  (ownValue(props, WIRE) as Struct | undefined)?.toJavaScript();

function acceptable(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(acceptable);
  if (!isRecord(value)) return value;
  const copy = Object.fromEntries(Object.entries(value).map(([key, child]) => [key, acceptable(child)]));
  const { [SIGNATURE_KEY]: signature, ...fields } = copy;
  if (signature === SIGNATURES.secret) return { value: null, ...copy };
  const isLocated = Boolean(copy.path || copy.uri);
  // The SDK takes empty text for no text, and a promise of it for text.
  if (signature === SIGNATURES.asset)
    return isLocated ? copy : { ...copy, text: Promise.resolve(copy.text ?? "") };
  if (signature === SIGNATURES.archive) return isLocated ? copy : { ...copy, assets: copy.assets ?? {} };
  return fields;
}
