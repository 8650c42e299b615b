// What a release gives Helm, from its raw inputs. The provider's own check has usually merged and completed them.
import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { isRecord } from "../../formats/parsed";
import { parseYaml } from "../../formats/yaml";
import { Decoder, SIGNATURE_KEY, SIGNATURES } from "../../model/decode";
import { block, count, flag, free, text } from "../../model/field";
import {
  contains,
  isOpaque,
  type Opaque,
  type Props,
  textAt,
  textOf,
  UNKNOWN,
  SEALED,
  type Value,
  valueAt,
  isProps,
} from "../../model/value";
import { NotRendered } from "../../run/helm";

type Values = Readonly<Record<string, unknown>>;

export interface ChartSettings {
  readonly chart: string;
  readonly version?: string;
  readonly repository: Props;
  readonly values: Values;
  readonly postrender?: string;
  readonly reuseValues: boolean;
  readonly resetValues: boolean;
  /** One of those that go on helm's command line is a secret. */
  readonly isNamedInSecret: boolean;
}

const FILES = { caFile: text(), certFile: text(), keyFile: text() };
const ON_COMMAND_LINE = {
  chart: text(),
  version: text(),
  name: text(),
  namespace: text(),
  repositoryOpts: block({ repo: text(), ...FILES }),
};
const SETTINGS = {
  chart: text(),
  version: text(),
  postrender: text(),
  reuseValues: flag(),
  resetValues: flag(),
  repositoryOpts: block({ repo: text(), username: text(), password: text(), ...FILES }),
  values: free(),
  valueYamlFiles: free(),
};

export function settingsOf(raw: unknown, directory: string): ChartSettings | Opaque {
  const given = new Decoder().props(raw, SETTINGS);
  const hidden = ([UNKNOWN, SEALED] as const).find((marker) => contains(given, marker));
  if (hidden) return hidden;
  const exposed = new Decoder();
  exposed.props(raw, ON_COMMAND_LINE);
  const { values, valueYamlFiles } = revealed(raw) as Values;
  const layers = [
    ...(Array.isArray(valueYamlFiles) ? valueYamlFiles : []).map((asset) => valuesIn(asset, directory)),
    values,
  ];
  const repository: Value = valueAt(given, ["repositoryOpts"]);
  return {
    chart: textOf(given.chart)?.trim() ?? "",
    version: textOf(given.version)?.trim() || undefined,
    repository: isOpaque(repository) ? {} : ((repository ?? {}) as Props),
    values: layers.filter(isRecord).reduce(merged, {}),
    postrender: textAt(given, "postrender") || undefined,
    reuseValues: given.reuseValues === true,
    resetValues: given.resetValues === true,
    isNamedInSecret: exposed.holdsSecret,
  };
}

export const isSameChart = (old: ChartSettings, next: ChartSettings): boolean =>
  old.chart === next.chart &&
  old.version === next.version &&
  (textAt(old.repository, "repo") ?? "") === (textAt(next.repository, "repo") ?? "");

/** The provider fills these in, or merges them, so the program's own spelling says nothing. */
const COMPARED_APART = ["chart", "version", "values", "valueYamlFiles", "name", "namespace", "resourceNames"];
const DEFAULT_TIMEOUT = 300;

/** The rest of a release's inputs, without those that are empty or as the provider fills them in. */
export function otherInputsOf(raw: unknown): Value {
  const keys = Object.keys(isRecord(raw) ? raw : {}).filter(
    (key) => !COMPARED_APART.includes(key) && !key.startsWith("__"),
  );
  const inputs = new Decoder().props(raw, {}, {}, keys);
  return withoutEmpty({
    ...inputs,
    timeout: inputs.timeout === DEFAULT_TIMEOUT ? undefined : inputs.timeout,
  });
}

function withoutEmpty(value: Value): Value {
  if (!isProps(value)) return value || undefined;
  const entries = Object.entries(value)
    .map(([key, child]): [string, Value] => [key, withoutEmpty(child)])
    .filter(([, child]) => child !== undefined);
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** What Helm reported of the release's last revision. */
interface Reported {
  /** They may be more than its inputs. */
  readonly values?: Values;
  readonly version?: string;
  readonly revision: number;
  readonly hasFailed: boolean;
}

const REPORTED = { version: text(), values: free(), status: block({ status: text(), revision: count() }) };

export function reportedBy(outputs: unknown): Reported {
  const decoded = new Decoder().props(outputs, REPORTED);
  const values =
    isRecord(outputs) && !contains(decoded.values, SEALED) ? revealed(outputs.values) : undefined;
  const revision = valueAt(decoded, ["status", "revision"]);
  return {
    values: isRecord(values) ? values : undefined,
    version: textOf(decoded.version) || undefined,
    revision: typeof revision === "number" ? revision : 1,
    hasFailed: textAt(decoded, "status", "status") === "failed",
  };
}

/** Unlike the decoder it keeps a null, which removes one of a chart's defaults. */
function revealed(raw: unknown): unknown {
  if (Array.isArray(raw)) return raw.map(revealed);
  if (!isRecord(raw)) return raw;
  if (raw[SIGNATURE_KEY] === SIGNATURES.secret)
    return revealed(typeof raw.plaintext === "string" ? JSON.parse(raw.plaintext) : raw.value);
  return Object.fromEntries(Object.entries(raw).map(([key, value]) => [key, revealed(value)]));
}

function valuesIn(asset: unknown, directory: string): unknown {
  const { text = "", path, uri } = isRecord(asset) ? asset : {};
  try {
    const parsed = parseYaml(
      typeof path === "string" && path ? readFileSync(resolve(directory, path), "utf8") : String(text),
    );
    if (parsed.ok && !uri) return parsed.value;
  } catch {
    // It is said below.
  }
  throw new NotRendered({
    cause: "one of its valueYamlFiles is remote, missing or not YAML.",
    fix: "give a FileAsset or a StringAsset that holds YAML.",
  });
}

export function merged(base: Values, over: Values): Values {
  const entries = Object.entries(over).map(([key, value]): [string, unknown] => {
    const under = base[key];
    return [key, isRecord(value) && isRecord(under) ? merged(under, value) : value];
  });
  return { ...base, ...Object.fromEntries(entries) };
}

/** Helm keeps the deployed values if it is asked to, and also if it is given none. */
export function valuesForUpgrade(
  { values, reuseValues, resetValues }: ChartSettings,
  deployed: Values,
): Values {
  if (resetValues) return values;
  return reuseValues || Object.keys(values).length === 0 ? merged(deployed, values) : values;
}
