import { parse } from "csv-parse/sync";
import type { CommandLine } from "./command-line";

/** The options of the running `pulumi` command that change its plan. The engine tells a policy none of them. */
export interface Flags {
  /** It is certain to refresh. Only this may lift a block. */
  readonly refresh: boolean;
  readonly mayRefresh: boolean;
  /** No preview is known to come before the update. */
  readonly skipPreview: boolean;
  readonly targets: readonly string[];
  readonly targetDependents: boolean;
  readonly excludes: readonly string[];
  readonly excludeDependents: boolean;
  readonly replaces: readonly string[];
  /** `pulumi do` runs no program. It deletes at most a resource that it made itself, and that has one of these names. */
  readonly deletesOnly?: readonly string[];
  /** Under `eks-guard destroy`. The engine's steps then say what goes. */
  readonly destroy?: { readonly runsProgram: boolean; readonly deletesAll: boolean };
  /** Why the others are the worst that they might be, and not what they are. */
  readonly doubt?: string;
}

const STRICTEST = {
  refresh: false,
  skipPreview: true,
  targets: [],
  targetDependents: false,
  excludes: [],
  excludeDependents: false,
};

export const UNSEEN_FLAGS: Flags = {
  ...STRICTEST,
  mayRefresh: true,
  replaces: [],
  doubt: "the pack cannot see the pulumi process on this system",
};

const NAMES =
  "refresh skip-preview target target-dependents exclude exclude-dependents replace target-replace";
export const variableOf = (flag: string): string =>
  `PULUMI_OPTION_${flag.toUpperCase().replaceAll("-", "_")}`;

export const hasFlagVariables = (env: NodeJS.ProcessEnv): boolean =>
  NAMES.split(" ").some((flag) => env[variableOf(flag)]);

/** The CLI applies its variables first, so a flag overrides a switch and adds to a list. */
export function flagsOf(line: CommandLine, env: NodeJS.ProcessEnv, refreshByDefault: boolean): Flags {
  if (line.operands) {
    const deletesOnly = line.operands.includes("delete") ? line.operands : [];
    return { ...STRICTEST, skipPreview: false, mayRefresh: false, replaces: [], deletesOnly };
  }
  const given = (flag: string): readonly string[] => line.values.get(flag) ?? [];
  const urns = (...flags: string[]): string[] =>
    flags.flatMap((flag) => [...firstCsvRecord(env[variableOf(flag)] ?? ""), ...given(flag)]);

  // Unlike the other switches this one is text, and an empty one leaves the choice to the project.
  const asked = given("refresh").at(-1) ?? env[variableOf("refresh")];
  const refresh = asked ? isTrue(asked) : refreshByDefault;
  const replaces = urns("replace", "target-replace");
  if (line.doubt) {
    const mayRefresh = refresh || refreshByDefault || given("refresh").length > 0;
    return { ...STRICTEST, mayRefresh, replaces, doubt: line.doubt };
  }
  return {
    refresh,
    mayRefresh: refresh,
    replaces,
    skipPreview: line.command === "watch" || isOn(line, env, "skip-preview"),
    targets: urns("target", "target-replace"),
    targetDependents: isOn(line, env, "target-dependents"),
    excludes: urns("exclude"),
    excludeDependents: isOn(line, env, "exclude-dependents"),
  };
}

export const isOn = ({ values }: CommandLine, env: NodeJS.ProcessEnv, flag: string): boolean =>
  values.has(flag) ? isTrue(values.get(flag)?.at(-1)) : /^(?:1|true)$/i.test(env[variableOf(flag)] ?? "");

const isTrue = (value = ""): boolean => /^(?:1|t|true)$/i.test(value);

/** As the CLI reads a list from a variable: text that is not CSV is one value. */
export function firstCsvRecord(text: string): string[] {
  if (text === "") return [];
  try {
    const [record = []] = parse(text, { to: 1, skip_empty_lines: true, record_delimiter: ["\r\n", "\n"] });
    return record.filter(Boolean);
  } catch {
    return [text];
  }
}
