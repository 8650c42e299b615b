import { isAbsolute, resolve } from "node:path";
import isBefore from "semver/functions/lt";
import { type CommandLine, readCommandLine } from "./command-line";
import { type EngineProcess, versionOfCli } from "./engine-process";
import { type Flags, flagsOf, hasFlagVariables, UNSEEN_FLAGS } from "./flags";
import { findProject, type Project } from "./project";

/** The `pulumi` command that the pack is serving. */
export interface Run {
  /**
   * An audit, such as `pulumi policy analyze`, shows deployed resources, and there is no change to judge. Upkeep is a
   * refresh or a destroy that runs the program, and shows a policy none of its custom resources.
   */
  readonly mode: "preview" | "update" | "audit" | "upkeep";
  readonly env: NodeJS.ProcessEnv;
  readonly flags: Flags;
  readonly executable: string;
  readonly directory: string;
  /** The folder came from `PWD`, because neither the engine's process nor the user gave one. */
  readonly directoryIsGuess: boolean;
  /** The project's folder is not known, and the backend is. So a stack is exported by its full name. */
  readonly isOutsideProject?: boolean;
  readonly project?: Project;
  readonly engine?: EngineProcess;
  readonly line?: CommandLine;
  /** Starts the CLI, so is asked only where a verdict needs it. Undefined if the CLI does not say. */
  readonly cliVersion: () => string | undefined;
}

const FIRST_WITH_FLAG_VARIABLES = "3.208.0";

export function describeRun(env: NodeJS.ProcessEnv, engine: EngineProcess | undefined): Run {
  const given = env.EKS_GUARD_PROJECT_DIR;
  const start = engine?.directory ?? env.PWD ?? process.cwd();
  const directory = given ? resolve(start, given) : start;
  const project = findProject(directory);
  const line = engine && readCommandLine(engine.args, engine.areArgsSplitAtSpaces);
  const executable = engine?.executable ?? "pulumi";
  let asked: { readonly version?: string } | undefined;
  const cliVersion = (): string | undefined => (asked ??= { version: versionOfCli(executable, env) }).version;
  const backend = given || engine || project ? undefined : backendIn(env);
  return {
    mode: modeOf(line, env),
    env: backend ? { ...env, PULUMI_BACKEND_URL: backend } : env,
    isOutsideProject: backend !== undefined,
    executable,
    cliVersion,
    engine,
    line,
    flags: line ? engineFlags(cliVersion, line, env, project?.alwaysRefreshes ?? false) : UNSEEN_FLAGS,
    directory,
    directoryIsGuess: !given && !engine,
    project,
  };
}

/** The variable overrules a project's own backend. From 3.247 the CLI also gives a pack the address of Pulumi Cloud. */
function backendIn(env: NodeJS.ProcessEnv): string | undefined {
  const { PULUMI_BACKEND_URL: url, PULUMI_API: api, PULUMI_NODEJS_ORGANIZATION: organization } = env;
  if (!url) return organization && organization !== "organization" ? api || undefined : undefined;
  const folder = /^file:\/\/(.*)/.exec(url)?.[1];
  return folder === undefined || folder.startsWith("~") || isAbsolute(folder) ? url : undefined;
}

/** For an audit of an export, or a test of a rule. */
export const runWithNoEngine = (mode: "audit" | "preview"): Run => ({
  mode,
  env: process.env,
  cliVersion: () => undefined,
  flags: flagsOf({ command: mode, values: new Map() }, {}, false),
  executable: "pulumi",
  directory: process.cwd(),
  directoryIsGuess: false,
});

function modeOf(line: CommandLine | undefined, env: NodeJS.ProcessEnv): Run["mode"] {
  if (line?.command === "audit" || line?.command === "upkeep") return line.command;
  // The engine names the stack of every preview and update. So with neither a stack nor a command, this is neither.
  if (!line?.command && (!env.PULUMI_NODEJS_STACK || env.EKS_GUARD_AUDIT === "true")) return "audit";
  return line?.command === "preview" || env.PULUMI_NODEJS_DRY_RUN === "true" ? "preview" : "update";
}

/** An older CLI ignores `PULUMI_OPTION_*`, so there a target given that way spares nothing. */
function engineFlags(
  cliVersion: Run["cliVersion"],
  line: CommandLine,
  env: NodeJS.ProcessEnv,
  refreshByDefault: boolean,
): Flags {
  if (!hasFlagVariables(env)) return flagsOf(line, {}, refreshByDefault);
  const version = cliVersion();
  if (version)
    return flagsOf(line, isBefore(version, FIRST_WITH_FLAG_VARIABLES) ? {} : env, refreshByDefault);
  const doubt = "PULUMI_OPTION_ variables are set, and the CLI did not say whether its version reads them";
  return flagsOf({ ...line, doubt }, env, refreshByDefault);
}

/** Undefined if the CLI does not say. */
export function isCliBefore({ cliVersion }: Run, version: string): boolean | undefined {
  const running = cliVersion();
  return running === undefined ? undefined : isBefore(running, version);
}
