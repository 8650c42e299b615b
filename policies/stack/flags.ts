import { parseArgs } from "node:util";

/** The options of the running `pulumi` command that change its plan. The engine tells a policy none of them. */
export interface Flags {
  readonly refresh: boolean;
  readonly skipPreview: boolean;
  readonly targets: readonly string[];
  readonly targetDependents: boolean;
  readonly excludes: readonly string[];
  readonly excludeDependents: boolean;
  readonly replaces: readonly string[];
}

const URN_LIST = { type: "string", multiple: true } as const;
const OPTIONS = {
  refresh: { type: "boolean", short: "r" },
  "skip-preview": { type: "boolean", short: "f" },
  target: { ...URN_LIST, short: "t" },
  exclude: URN_LIST,
  replace: URN_LIST,
  "target-replace": URN_LIST,
  // Listed so that their values are not taken for flags.
  message: { type: "string", short: "m" },
  stack: { type: "string", short: "s" },
  config: { type: "string", short: "c" },
  cwd: { type: "string", short: "C" },
} as const;

export function parseFlags(
  args: readonly string[],
  env: NodeJS.ProcessEnv,
  refreshByDefault: boolean,
): Flags {
  const values: Record<string, unknown> = parseArgs({
    args: [...args],
    options: OPTIONS,
    strict: false,
  }).values;
  const isOn = (name: string, byDefault = false): boolean => {
    const value =
      values[name] ?? env[`PULUMI_OPTION_${name.toUpperCase().replaceAll("-", "_")}`] ?? byDefault;
    return typeof value === "string" ? /^(?:1|t|true|yes)$/i.test(value) : value === true;
  };
  const urns = (...names: string[]): string[] =>
    names.flatMap((name) => values[name]).filter((urn) => typeof urn === "string");
  return {
    refresh: isOn("refresh", refreshByDefault),
    skipPreview: isOn("skip-preview"),
    targets: urns("target", "target-replace"),
    targetDependents: isOn("target-dependents"),
    excludes: urns("exclude"),
    excludeDependents: isOn("exclude-dependents"),
    replaces: urns("replace", "target-replace"),
  };
}
