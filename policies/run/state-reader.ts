import type { Problem } from "../model/explanation";
import type { DeployedResource } from "../model/resource";
import type { ResourceTypes } from "../model/resource-type";
import { connect, type Connect } from "./cluster-connection";
import { needsSecrets, parseDeployment } from "./deployment";
import { engineOf } from "./engine-process";
import { type Exported, exportStack } from "./export-command";
import { describeRun, type Run } from "./run";

export interface DeployedState {
  /** Undefined when there was no change to judge, or the export failed. */
  readonly resources?: readonly DeployedResource[];
  /** With `resources` present, only its secrets could not be read. */
  readonly problem?: Problem;
}

export interface Baseline {
  readonly run: Run;
  readonly state: Promise<DeployedState>;
  /** Exports again, part-way through an update. */
  readonly readAgain: () => Promise<DeployedState>;
  readonly decrypted: () => Promise<DeployedState>;
  readonly connect: Connect;
}

/** Starts the export before it returns, so that whatever the caller loads next overlaps with it. */
export function startReadingState(env: NodeJS.ProcessEnv, types: ResourceTypes): Baseline {
  return baselineOf(describeRun(env, engineOf(env)), types);
}

export function baselineOf(run: Run, types: ResourceTypes): Baseline {
  let decrypted: Promise<DeployedState> | undefined;
  return {
    run,
    state: readState(run, types),
    connect,
    readAgain: () => readState(run, types),
    decrypted: () => (decrypted ??= exportStack(run, true).then((exported) => toState(exported, types))),
  };
}

export async function readState(run: Run, types: ResourceTypes): Promise<DeployedState> {
  if (run.mode === "audit" || run.mode === "upkeep") return {};
  const problem = whyNotExport(run);
  return problem ? { problem } : readExports((showSecrets) => exportStack(run, showSecrets), types);
}

function whyNotExport({
  env,
  project,
  directory,
  directoryIsGuess,
  isOutsideProject,
}: Run): Problem | undefined {
  if (!env.PULUMI_NODEJS_STACK) {
    return {
      cause: "the engine did not tell the pack which stack this is.",
      fix: "give --policy-pack the pack's folder, and leave the PULUMI_NODEJS_ variables as the CLI sets them.",
    };
  }
  // From another project's folder, an export can succeed on a stack of the same name.
  const name = project?.name ?? (directoryIsGuess ? undefined : env.PULUMI_NODEJS_PROJECT);
  if (isOutsideProject) return undefined;
  if (project && name === env.PULUMI_NODEJS_PROJECT) return undefined;
  return {
    cause: `${directory} is not the folder of project "${env.PULUMI_NODEJS_PROJECT ?? ""}".`,
    fix: "set EKS_GUARD_PROJECT_DIR to the folder with this project's Pulumi.yaml.",
  };
}

/** Decrypts only if it must: in Pulumi Cloud that leaves an event in the audit log. */
export async function readExports(
  exportState: (showSecrets: boolean) => Promise<Exported>,
  types: ResourceTypes,
): Promise<DeployedState> {
  const encrypted = toState(await exportState(false), types);
  if (!encrypted.resources || !needsSecrets(encrypted.resources, types)) return encrypted;
  return { ...encrypted, ...toState(await exportState(true), types) };
}

function toState(exported: Exported, types: ResourceTypes): DeployedState {
  if ("problem" in exported) return exported;
  const read = parseDeployment(exported.json, types);
  if (read) return Array.isArray(read) ? { resources: read } : { problem: read };
  const fix =
    "run `pulumi stack export` by hand and check that it prints the stack as JSON, and nothing else.";
  return { problem: { cause: "`pulumi stack export` printed something that is not a deployment.", fix } };
}
