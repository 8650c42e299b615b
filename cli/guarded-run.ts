// Runs `pulumi preview` or `pulumi up` with the pack and one config.
import { existsSync, realpathSync } from "node:fs";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import type { Problem } from "../policies/model/explanation";
import { type CommandLine, readCommandLine } from "../policies/run/command-line";
import { firstCsvRecord, variableOf } from "../policies/run/flags";
import { PACK_FOLDER } from "../policies/run/pages";
import { checkedIn } from "./checked";
import { type Config, engineFileOf, layConfig, type Stage } from "./config";
import { loggingTo, readEventLog } from "./event-log";
import { withScratch } from "./interrupts";
import { Refusal } from "./refusal";
import type { Checked } from "./report";
import { type Job, supervise } from "./supervise";

export interface GuardOptions {
  readonly stage: Stage;
  readonly config?: string;
  /** Leave the command's own copy of the pack out, and go by the policy group's. */
  readonly groupOnly?: boolean;
  /** The folder of a user's own pack, to run in place of the command's. */
  readonly pack?: string;
  /** Where Pulumi's own output goes, if not to standard error. */
  readonly output?: NodeJS.WriteStream;
}

export interface Guard {
  readonly config: Config;
  readonly interrupted: AbortSignal;
  readonly run: (
    command: "preview" | "up",
    flags: readonly string[],
    limit: Pick<Job, "seconds" | "ifLate">,
  ) => Promise<Checked & { readonly hasFailed: boolean }>;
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

async function configFor({ stage, config, groupOnly, pack }: GuardOptions): Promise<Config> {
  if (!groupOnly) return layConfig(stage, config, pack === undefined ? undefined : packFolder(pack));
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

export async function withGuard<T>(options: GuardOptions, work: (guard: Guard) => Promise<T>): Promise<T> {
  const config = await configFor(options);
  const { output = process.stderr } = options;
  return withScratch(async (scratch, interrupted) => {
    const files = { own: join(scratch, "config.json"), empty: join(scratch, "empty.json") };
    await writeFile(files.own, JSON.stringify(engineFileOf(config)));
    await writeFile(files.empty, "{}");
    const run: Guard["run"] = async (command, flags, limit) => {
      const line = readCommandLine([command, ...flags]);
      for (const [flag, explanation] of Object.entries(REFUSED_FLAGS))
        if (line.values.has(flag)) throw new Refusal(explanation);
      const logFile = join(scratch, `${command}.jsonl`);
      const logging = loggingTo(logFile);
      const packs = options.groupOnly
        ? { flags: [], env: {} }
        : packsFor(line, files, config.own?.folder ?? PACK_FOLDER);
      const failure = await supervise(
        {
          title: `\`pulumi ${command}\``,
          isUpdate: command === "up",
          ...limit,
          args: [command, logging.flag, ...packs.flags, ...flags],
          env: { ...process.env, ...logging.env, ...packs.env, [variableOf("skip-preview")]: undefined },
          stdio: ["inherit", output, output],
        },
        interrupted,
      );
      const checked = checkedIn(
        await readEventLog(logFile),
        config,
        failure,
        line.values.get("stack")?.at(-1),
      );
      return { ...checked, hasFailed: failure !== undefined };
    };
    return work({ config, interrupted, run });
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
