import { readFile, writeFile } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import * as v from "valibot";
import type { Cli } from "../policies/run/export-command";
import { Refusal } from "./refusal";

const loginSchema = v.pipe(
  v.string(),
  v.parseJson(),
  v.union([
    v.object({ current: v.string() }),
    v.strictObject({
      current: v.optional(v.string()),
      accessTokens: v.optional(v.unknown()),
      accounts: v.optional(v.unknown()),
    }),
  ]),
);

/** The backend of the stored login. With none, the CLI takes Pulumi Cloud. */
async function currentBackend(env: NodeJS.ProcessEnv): Promise<string | undefined> {
  const folder = env.PULUMI_CREDENTIALS_PATH || env.PULUMI_HOME || join(homedir(), ".pulumi");
  const text = await readFile(join(folder, "credentials.json"), "utf8").catch(() => undefined);
  const login = v.safeParse(loginSchema, text);
  if (login.success || text === undefined || env.PULUMI_BACKEND_URL)
    return login.success ? login.output.current : undefined;
  // The CLI may have encrypted the file. The token must not go to another backend than the user's.
  throw new Refusal({
    cause: "PULUMI_ACCESS_TOKEN is set, and the stored login does not show which backend it is for.",
    fix: "set PULUMI_BACKEND_URL.",
  });
}

/** As for the CLI itself, the token wins over the stored login. The CLI would save it there, so it gets a scratch one. */
export async function auditCli(scratch: string, signal: AbortSignal): Promise<Cli> {
  const cli = { executable: "pulumi", directory: process.cwd(), env: process.env, signal };
  if (!process.env.PULUMI_ACCESS_TOKEN) return cli;
  const current = await currentBackend(process.env);
  await writeFile(join(scratch, "credentials.json"), JSON.stringify({ current }));
  return { ...cli, env: { ...process.env, PULUMI_CREDENTIALS_PATH: scratch }, hasOwnLogin: true };
}
