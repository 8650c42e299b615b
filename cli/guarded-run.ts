// Runs Pulumi on one stack, with the pack and one config.
import { existsSync, realpathSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import type { Problem } from "../policies/model/explanation";
import { type CommandLine, readCommandLine } from "../policies/run/command-line";
import { describingEngine } from "../policies/run/engine-process";
import type { Cli } from "../policies/run/export-command";
import { firstCsvRecord, variableOf } from "../policies/run/flags";
import { PACK_FOLDER } from "../policies/run/pages";
import { checkedIn } from "./checked";
import { type Config, engineFileOf, layConfig, type Stage } from "./config";
import { type EventLog, loggingTo, readEventLog } from "./event-log";
import { findConfig } from "./find-config";
import { withScratch } from "./interrupts";
import { Refusal } from "./refusal";
import type { Checked } from "./report";
import { nameOfRun } from "./stack-name";
import { type Job, supervise } from "./supervise";

export interface GuardOptions {
  readonly stage: Stage;
  readonly stack?: string;
  readonly config?: string;
  /** Leave the command's own copy of the pack out, and go by the policy group's. */
  readonly groupOnly?: boolean;
  /** The folder of a user's own pack, to run in place of the command's. */
  readonly pack?: string;
  /** Where Pulumi's own output goes, if not to standard error. */
  readonly stream?: NodeJS.WriteStream;
}

export type Limit = Pick<Job, "seconds" | "ifLate">;

export interface Guard {
  readonly config: Config;
  readonly interrupted: AbortSignal;
  /** For a command that only reads, in the project's folder. */
  readonly cli: Cli;
  /** As the user named it. Undefined for the selected one. */
  readonly stack?: string;
  /** Runs a command with its events logged. */
  readonly pulumi: (
    command: "preview" | "up" | "destroy",
    flags: readonly string[],
    limit: Limit,
    env?: NodeJS.ProcessEnv,
  ) => Promise<{ readonly log: EventLog; readonly failure?: Problem }>;
  /** Runs one with the pack, under the guard's config or another. */
  readonly run: (
    command: "preview" | "up",
    flags: readonly string[],
    limit: Limit,
    config?: Config,
  ) => Promise<Checked>;
}

const REFUSED_FLAGS: Readonly<Record<string, Problem>> = {
  "event-log": { cause: "eks-guard needs --event-log for itself.", fix: "leave that flag out." },
  "show-secrets": {
    cause: "--show-secrets would put secrets in the event log that eks-guard reads.",
    fix: "leave that flag out.",
  },
};

function packFolder(given: string): string {
  if (existsSync(join(given, "PulumiPolicy.yaml"))) return realpathSync(given);
  throw new Refusal({
    cause: `${given} has no PulumiPolicy.yaml.`,
    fix: "give the folder of a policy pack.",
  });
}

async function configFor(
  { stage, config, groupOnly, pack }: GuardOptions,
  directory: string,
): Promise<Config> {
  if (!groupOnly)
    return layConfig(
      stage,
      config ?? findConfig(directory),
      pack === undefined ? undefined : packFolder(pack),
    );
  if (pack !== undefined)
    throw new Refusal({
      cause: "group-only runs no pack from a folder.",
      fix: "leave out either the pack or group-only.",
    });
  if (config === undefined) return { policies: {}, forEngine: {} };
  throw new Refusal({
    cause: "a config has no effect on the policy group's copy of the pack.",
    fix: "leave out either the config or group-only.",
  });
}

function stackOf({ stack }: GuardOptions, { values }: CommandLine): string | undefined {
  const afterDashes = values.get("stack")?.at(-1);
  if (stack === undefined || (stack !== "" && (afterDashes ?? stack) === stack))
    return stack ?? afterDashes ?? (process.env[variableOf("stack")] || undefined);
  throw new Refusal({
    cause: stack === "" ? "--stack is empty." : "--stack names one stack before -- and another after it.",
    fix: "give it once, with the stack's name.",
  });
}

/** `given` are the user's flags for Pulumi. */
export async function withGuard<T>(
  options: GuardOptions,
  given: readonly string[],
  work: (guard: Guard) => Promise<T>,
): Promise<T> {
  const line = readCommandLine(["preview", ...given]);
  for (const [flag, explanation] of Object.entries(REFUSED_FLAGS))
    if (line.values.has(flag)) throw new Refusal(explanation);
  const stack = stackOf(options, line);
  const directory = resolve(line.values.get("cwd")?.at(-1) ?? (process.env[variableOf("cwd")] || "."));
  const config = await configFor(options, directory);
  const { stream = process.stderr } = options;
  return withScratch(async (scratch, interrupted) => {
    const cli = { executable: "pulumi", directory, env: process.env, signal: interrupted };
    let runs = 0;
    const pulumi: Guard["pulumi"] = async (command, flags, limit, env) => {
      const logFile = join(scratch, `events-${runs++}.jsonl`);
      const logging = loggingTo(logFile);
      const args = [command, logging.flag, ...(options.stack ? [`--stack=${options.stack}`] : []), ...flags];
      const failure = await supervise(
        {
          title: `\`pulumi ${command}\``,
          isUpdate: command !== "preview" && !flags.includes("--preview-only"),
          ...limit,
          args,
          env: {
            ...process.env,
            ...logging.env,
            ...describingEngine(directory, args),
            ...env,
            [variableOf("skip-preview")]: undefined,
          },
          stdio: ["inherit", stream, stream],
        },
        interrupted,
      );
      return { log: await readEventLog(logFile), failure };
    };
    const run: Guard["run"] = async (command, flags, limit, forEngine = config) => {
      const files = { own: join(scratch, "config.json"), empty: join(scratch, "empty.json") };
      await writeFile(files.own, JSON.stringify(engineFileOf(forEngine)));
      await writeFile(files.empty, "{}");
      const packs = options.groupOnly
        ? { flags: [], env: {} }
        : packsFor(line, files, config.own?.folder ?? PACK_FOLDER);
      const { log, failure } = await pulumi(command, [...packs.flags, ...flags], limit, packs.env);
      return checkedIn(log, forEngine, failure, await nameOfRun(log, cli, stack));
    };
    return work({ config, interrupted, cli, stack, pulumi, run });
  });
}

const PACK_FLAGS = ["policy-pack", "policy-pack-config"] as const;

/** The CLI reads these two flags as CSV. */
const asField = (path: string): string => (/[",\r\n]/.test(path) ? `"${path.replaceAll('"', '""')}"` : path);

/** The CLI pairs packs and configs by position, and wants one for each or none. The user's own come after these. */
function packsFor(
  { values }: CommandLine,
  files: { readonly own: string; readonly empty: string },
  folder: string,
): { flags: string[]; env: NodeJS.ProcessEnv } {
  const fromVariable = (flag: string): string[] => firstCsvRecord(process.env[variableOf(flag)] ?? "");
  const [packs = 0, configs = 0] = PACK_FLAGS.map(
    (flag) => [...fromVariable(flag), ...(values.get(flag) ?? []).flatMap(firstCsvRecord)].length,
  );
  if (configs > 0 && configs !== packs)
    throw new Refusal({
      cause: `there are ${packs} of --policy-pack and ${configs} of --policy-pack-config.`,
      fix: "give each of your own packs a config, or none of them. That of eks-guard goes in --config.",
    });
  const paths = {
    "policy-pack": [folder],
    "policy-pack-config": [files.own, ...new Array<string>(packs - configs).fill(files.empty)],
  };
  return {
    flags: PACK_FLAGS.flatMap((flag) =>
      [...paths[flag], ...fromVariable(flag)].map((path) => `--${flag}=${asField(path)}`),
    ),
    env: Object.fromEntries(PACK_FLAGS.map((flag) => [variableOf(flag), undefined])),
  };
}
