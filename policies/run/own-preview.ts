// The preview that the pack runs for an update that has none. It is a preview, so it never runs another.
import { fork } from "node:child_process";
import { join } from "node:path";
import type { Problem } from "../model/explanation";
import { SHAPE_A_PREVIEW, spellFlags } from "./command-line";
import { environmentOf } from "./engine-process";
import { stackName } from "./export-command";
import { variableOf } from "./flags";
import { PACK_FOLDER } from "./pages";
import type { Run } from "./run";

export type OwnPreview =
  /** `remarks` are its advice, its warnings and the waivers that it used. */
  | { readonly result: "passed"; readonly remarks: readonly string[] }
  | { readonly result: "blocked"; readonly policies: readonly string[]; readonly lines: readonly string[] }
  /** `not-run`: this update cannot have one. `failed`: it could have had one, and that did not finish. */
  | { readonly result: "not-run" | "failed"; readonly problem: Problem };

export interface PreviewOrder {
  readonly executable: string;
  readonly directory: string;
  readonly flags: readonly string[];
  readonly env: NodeJS.ProcessEnv;
  readonly seconds: number;
  /** The update's process. */
  readonly pid: number;
}

const DEFAULT_SECONDS = 1800;
const PREVIEW_FIRST = "run a preview with the same packs just before the update";

/** How to preview what this update does, or why that cannot be done. */
export function orderFor({ engine, line, flags, env }: Run): PreviewOrder | OwnPreview {
  const cut = [...(line?.cutShort ?? [])].find((name) => SHAPE_A_PREVIEW.has(name));
  const doubt = flags.doubt ?? (cut && `this system does not show where the value of --${cut} ends`);
  if (doubt || engine?.pid === undefined || !line)
    return {
      result: "not-run",
      problem: {
        cause: `the update's flags are in doubt: ${doubt ?? ""}.`,
        fix: `${PREVIEW_FIRST}, as \`pulumi up\` does without --skip-preview.`,
      },
    };
  if (line.values.has("client") || env[variableOf("client")])
    return {
      result: "not-run",
      problem: {
        cause: "the program is an inline one, which must not run twice.",
        fix: `${PREVIEW_FIRST}: call stack.preview() before stack.up().`,
      },
    };
  const seconds = Number(env.EKS_GUARD_PREVIEW_TIMEOUT || DEFAULT_SECONDS);
  if (!(seconds > 0 && seconds <= 86_400))
    return {
      result: "failed",
      problem: {
        cause: "EKS_GUARD_PREVIEW_TIMEOUT is not a number between 0 and 86400.",
        fix: "set it to a number of seconds, such as 3600, or unset it.",
      },
    };
  // Someone may select another stack meanwhile.
  const stack = line.values.has("stack") ? [] : [`--stack=${stackName(env)}`];
  return {
    executable: engine.executable,
    directory: engine.directory,
    pid: engine.pid,
    seconds,
    flags: [...stack, ...spellFlags(line, (name) => SHAPE_A_PREVIEW.has(name))],
    env: without(environmentOf(engine.pid) ?? without(env, isForThePack), isIdleOption),
  };
}

const without = (env: NodeJS.ProcessEnv, isUnwanted: (name: string) => boolean): NodeJS.ProcessEnv =>
  Object.fromEntries(Object.entries(env).filter(([name]) => !isUnwanted(name)));

/** The engine sets these for a pack. The token may be another identity's, which the CLI would save over the login. */
const isForThePack = (name: string): boolean =>
  /^PULUMI_(?:(?:NODEJS_)?(?:ORGANIZATION|PROJECT|STACK|DRY_RUN)|CONFIG|CONFIG_SECRET_KEYS|ACCESS_TOKEN)$/.test(
    name,
  );

const SHAPING_VARIABLES = new Set([...SHAPE_A_PREVIEW].map(variableOf));
const isIdleOption = (name: string): boolean =>
  name.startsWith("PULUMI_OPTION_") && !SHAPING_VARIABLES.has(name);

const NO_ANSWER: OwnPreview = {
  result: "failed",
  problem: { cause: "the process that runs it ended with no answer.", fix: `${PREVIEW_FIRST}.` },
};

/** The engine kills a pack with no warning, so a process outside the pack's group runs the preview and clears up. */
export function runOwnPreview(order: PreviewOrder): Promise<OwnPreview> {
  return new Promise((resolve) => {
    const keeper = fork(join(PACK_FOLDER, "dist", "cli", "preview-keeper.js"), {
      detached: true,
      execArgv: [],
      env: { PATH: process.env.PATH, TMPDIR: order.env.TMPDIR },
      stdio: ["ignore", "ignore", "ignore", "ipc"],
    });
    keeper.on("message", resolve);
    for (const event of ["error", "disconnect"])
      keeper.on(event, () => {
        resolve(NO_ANSWER);
      });
    keeper.send(order);
  });
}
