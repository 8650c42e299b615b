// A backend in a folder keeps each stack in a file. Reading those saves a `pulumi` process for each, and is never stale.
import { readdir, readFile, stat } from "node:fs/promises";
import { homedir } from "node:os";
import { join, resolve } from "node:path";
import * as v from "valibot";
import { askCli, type Cli, MAX_EXPORT_MIB } from "./export-command";

const identitySchema = v.pipe(v.string(), v.parseJson(), v.object({ url: v.string() }));

async function folderOfBackend(cli: Cli): Promise<string | undefined> {
  const answer = await askCli(cli, ["whoami"], ["--json"]);
  const identity = v.safeParse(identitySchema, "json" in answer && answer.json);
  const path = identity.success ? /^file:\/\/([^?]*)/.exec(identity.output.url)?.[1] : undefined;
  return path && resolve(cli.directory, path.replace(/^~/, homedir), ".pulumi", "stacks");
}

/**
 * By the full name of each stack, its file. That is absent where the file is compressed, so that the CLI reads it.
 * Undefined for any other backend, or if the folder does not have the stack `own`.
 */
export async function checkpointsOf(
  cli: Cli,
  own: string,
): Promise<Map<string, string | undefined> | undefined> {
  const folder = own.startsWith("organization/") && (await folderOfBackend(cli));
  const paths = folder ? await readdir(folder, { recursive: true }).catch(() => []) : [];
  const files = new Map<string, string | undefined>();
  for (const path of paths.sort()) {
    const [, project, stack, packed] = /^([^/\\]+)[/\\]([^/\\]+)\.json(\.gz|\.zst)?$/.exec(path) ?? [];
    if (folder && project && stack)
      files.set(`organization/${project}/${stack}`, packed ? undefined : join(folder, path));
  }
  return files.has(own) ? files : undefined;
}

/** Undefined if it is too large, or cannot be read. */
export const readCheckpoint = (file: string): Promise<string | undefined> =>
  stat(file)
    .then(({ size }) => (size <= MAX_EXPORT_MIB * 2 ** 20 ? readFile(file, "utf8") : undefined))
    .catch(() => undefined);
