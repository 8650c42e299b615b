import execa from "execa";
import type { Problem } from "../model/explanation";
import { endProcessTree } from "./end-process";
import { type Ended, printedTooMuch, QUIETLY } from "./execa-options";
import type { Run } from "./run";

export const MAX_EXPORT_MIB = 256;
const DEFAULT_TIMEOUT_SECONDS = 120;
const NOT_LOGGED_IN = /PULUMI_ACCESS_TOKEN must be set|logging in requires|invalid access token|\[401\]/i;

export type Exported =
  { readonly json: string } | { readonly problem: Problem; readonly isMissing?: boolean };

export interface Cli extends Pick<Run, "executable" | "directory" | "env" | "isOutsideProject"> {
  readonly signal?: AbortSignal;
  /** Its stored login is a scratch one, so `PULUMI_ACCESS_TOKEN` can be passed at once. */
  readonly hasOwnLogin?: boolean;
}

export const exportStack = (
  run: Cli,
  showSecrets: boolean,
  stack = run.isOutsideProject ? ownName(run.env) : stackName(run.env),
): Promise<Exported> => askCli(run, ["stack", "export"], [`--stack=${stack}`], showSecrets);

/** Runs a command that only reads. */
export async function askCli(
  run: Cli,
  command: string[],
  flags: string[],
  showSecrets = false,
): Promise<Exported> {
  const seconds = Number(run.env.EKS_GUARD_EXPORT_TIMEOUT || DEFAULT_TIMEOUT_SECONDS);
  if (!(seconds > 0 && seconds <= 86_400)) {
    const fix = "set it to a number of seconds, such as 300, or unset it.";
    return { problem: { cause: "EKS_GUARD_EXPORT_TIMEOUT is not a number between 0 and 86400.", fix } };
  }
  const args = [...command, ...flags, "--non-interactive", ...(showSecrets ? ["--show-secrets"] : [])];
  // The CLI saves this token over the user's login, and ESC may have put another identity's here.
  const { PULUMI_ACCESS_TOKEN: token, ...env } = childEnvironment(run.env);
  const withToken = { ...env, PULUMI_ACCESS_TOKEN: token };
  let outcome = await execute(run, args, run.hasOwnLogin ? withToken : env, seconds);
  if (outcome.failed && token && !run.hasOwnLogin && NOT_LOGGED_IN.test(outcome.stderr))
    outcome = await execute(run, args, withToken, seconds);
  if (!outcome.failed) return { json: outcome.stdout };
  const problem = diagnose(outcome, run, seconds, [...command, ...flags].join(" "));
  const named = (text: string): string =>
    text.replace("`pulumi stack export`", `\`pulumi ${command.join(" ")}\``);
  return { problem: { ...problem, cause: named(problem.cause) }, isMissing: outcome.code === "ENOENT" };
}

/** Self-managed backends call their one organisation "organization". */
export const ownName = ({ PULUMI_NODEJS_ORGANIZATION: organization, ...env }: NodeJS.ProcessEnv): string =>
  [organization || "organization", env.PULUMI_NODEJS_PROJECT, env.PULUMI_NODEJS_STACK].join("/");

/** The older self-managed backends take only a bare name. */
export function stackName(env: NodeJS.ProcessEnv): string {
  const {
    PULUMI_NODEJS_ORGANIZATION: organization,
    PULUMI_NODEJS_PROJECT: project,
    PULUMI_NODEJS_STACK: stack = "",
  } = env;
  return organization && organization !== "organization" ? [organization, project, stack].join("/") : stack;
}

/** `PULUMI_OPTION_*` variables are flags meant for the user's command, not for this one. */
function childEnvironment(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const inherited = Object.entries(env).filter(([name]) => !name.startsWith("PULUMI_OPTION_"));
  return { ...Object.fromEntries(inherited), PULUMI_SKIP_UPDATE_CHECK: "true" };
}

async function execute(run: Cli, args: string[], env: NodeJS.ProcessEnv, seconds: number): Promise<Ended> {
  const maxBuffer = MAX_EXPORT_MIB * 2 ** 20;
  const child = execa(run.executable, args, {
    ...QUIETLY,
    cwd: run.directory,
    env,
    stdin: "ignore",
    maxBuffer,
  });
  // The executable may be a version manager's script, and execa's own time limit would end only that.
  let ending: Promise<void> | undefined;
  const end = (): void => void (ending ??= endProcessTree(child));
  const limit = setTimeout(end, seconds * 1000);
  run.signal?.addEventListener("abort", end);
  if (run.signal?.aborted) end();
  const result = await child;
  clearTimeout(limit);
  run.signal?.removeEventListener("abort", end);
  if (printedTooMuch(result)) end();
  await ending;
  return ending && !printedTooMuch(result) ? { ...result, failed: true, timedOut: true } : result;
}

const KNOWN_FAILURES: readonly (readonly [RegExp, Problem])[] = [
  [
    /passphrase/i,
    {
      cause: "a value that the rules compare is a secret, and the stack's passphrase is missing or wrong.",
      fix: "set PULUMI_CONFIG_PASSPHRASE or PULUMI_CONFIG_PASSPHRASE_FILE. The pack cannot reuse a typed passphrase.",
    },
  ],
  [
    /no stack named|stack .*not found|\[404\]/i,
    {
      cause:
        "`pulumi stack export` found no such stack, so it used another backend or identity than this command.",
      fix: "set PULUMI_BACKEND_URL to the stack's backend, or EKS_GUARD_PROJECT_DIR to the folder with its Pulumi.yaml.",
    },
  ],
  [
    /\[403\]|forbidden|access ?denied/i,
    {
      cause: "the backend or the secrets provider refused `pulumi stack export` (403).",
      fix: "let this identity export the stack and decrypt its secrets.",
    },
  ],
  [
    NOT_LOGGED_IN,
    {
      cause: "`pulumi stack export` is not logged in.",
      fix: "run `pulumi login`, or set PULUMI_ACCESS_TOKEN.",
    },
  ],
];

function diagnose(ended: Ended, run: Cli, seconds: number, command: string): Problem {
  const { stderr, code, timedOut } = ended;
  if (printedTooMuch(ended)) {
    return {
      cause: `the export is larger than the limit of ${MAX_EXPORT_MIB} MiB.`,
      fix: "move the cluster to a smaller stack.",
    };
  }
  if (timedOut) {
    return {
      cause: `\`pulumi stack export\` did not finish in ${seconds} s.`,
      fix: "check that the backend answers, or raise EKS_GUARD_EXPORT_TIMEOUT (in seconds).",
    };
  }
  if (code !== undefined) {
    return {
      cause: `${run.executable} could not be started (${code}).`,
      fix: "put the Pulumi CLI on PATH.",
    };
  }
  const line = errorLine(stderr, run.env);
  return (
    KNOWN_FAILURES.find(([pattern]) => pattern.test(stderr))?.[1] ?? {
      quoted: [line],
      cause: `\`pulumi stack export\` failed: ${line}`,
      fix: `run \`pulumi ${command}\` in ${run.directory}, and fix what it reports.`,
    }
  );
}

/** The CLI's own words, without the credentials that a backend URL or the environment may have put in them. */
function errorLine(stderr: string, env: NodeJS.ProcessEnv): string {
  let line = /^error: (.*)/m.exec(stderr)?.[1] ?? "it gave no reason";
  for (const [name, value] of Object.entries(env)) {
    if (value && value.length >= 4 && /TOKEN|PASS|SECRET|KEY/.test(name))
      line = line.replaceAll(value, "[secret]");
  }
  return line
    .slice(0, 2000)
    .replace(/:\/\/[^\s/]*@/g, "://")
    .replace(/\?[^\s"]+/g, "")
    .slice(0, 300);
}
