// Where an audit's stacks come from: files, or the backend that the Pulumi CLI is logged in to.
import type { Problem } from "../policies/model/explanation";
import { providers } from "../policies/providers";
import { listStacks, stackMatcher } from "../policies/run/backend-stacks";
import {
  type ExportedResource,
  needsSecrets,
  parseExport,
  toDeployed,
  versionProblem,
} from "../policies/run/deployment";
import { type Cli, type Exported, exportStack, MAX_EXPORT_MIB } from "../policies/run/export-command";
import { NO_CLI, Refusal } from "./refusal";
import { readTextFile } from "./text-file";

interface Read {
  readonly resources: readonly ExportedResource[];
  /** Why some of them cannot be checked. */
  readonly problem?: Problem;
}

export interface Source {
  readonly name: string;
  readonly isFile?: boolean;
  readonly read: () => Promise<Read>;
}

const isSealed = (resources: readonly ExportedResource[]): boolean =>
  needsSecrets(
    resources.map((resource) => toDeployed(resource, providers)),
    providers,
  );

const SEALED: Problem = {
  cause: "a value that the rules read is an encrypted secret, so that part was not checked.",
  fix: "audit this stack with --stacks, which decrypts in memory.",
};

function deploymentIn(json: string): ReturnType<typeof parseExport> {
  const parsed = parseExport(json);
  const problem = parsed && versionProblem(parsed.version);
  if (problem) throw new Refusal(problem);
  return parsed;
}

export const exportFile = (path: string): Source => ({
  name: path,
  isFile: true,
  async read(): Promise<Read> {
    const resources = deploymentIn(await readTextFile(path, MAX_EXPORT_MIB))?.deployment?.resources;
    if (resources) return { resources, problem: isSealed(resources) ? SEALED : undefined };
    throw new Refusal({
      cause: `${path} is not a stack export or a checkpoint: those are strict JSON, with a "deployment" or a "checkpoint".`,
      fix: "make one with `pulumi stack export --file <name>`.",
    });
  },
});

function jsonOf(answer: Exported): string {
  if ("json" in answer) return answer.json;
  throw new Refusal(answer.isMissing ? NO_CLI : answer.problem);
}

export async function backendStacks(cli: Cli, pattern: string): Promise<Source[]> {
  const listed = await listStacks(cli);
  if ("problem" in listed) throw new Refusal(listed.isMissing ? NO_CLI : listed.problem);
  const names = listed.stacks.map(({ name }) => name).filter(stackMatcher(pattern));
  if (names.length > 0) return names.map((name) => ({ name, read: () => readStack(cli, name) }));
  throw new Refusal({
    cause: `none of the backend's ${listed.stacks.length} stacks matches "${pattern}".`,
    fix: "give <organisation>/<project>/<stack>, with * for any part, as `pulumi stack ls --all -Q` lists them.",
  });
}

function resourcesIn(json: string): readonly ExportedResource[] {
  const parsed = deploymentIn(json);
  if (parsed) return parsed.deployment?.resources ?? [];
  throw new Refusal({
    cause: "`pulumi stack export` printed no deployment.",
    fix: "run it by hand, and fix what it reports.",
  });
}

/** Decrypts only if it must: in Pulumi Cloud that leaves an event in the audit log. */
async function readStack(cli: Cli, name: string): Promise<Read> {
  const resources = resourcesIn(jsonOf(await exportStack(cli, false, name)));
  if (!isSealed(resources)) return { resources };
  const decrypted = await exportStack(cli, true, name);
  return "json" in decrypted
    ? { resources: resourcesIn(decrypted.json) }
    : { resources, problem: decrypted.problem };
}
