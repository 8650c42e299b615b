import { needsSecrets, parseDeployment } from "./deployment";
import { findEngineProcess } from "./engine-process";
import { exportStack, type StateProblem } from "./export-command";
import type { DeployedResource } from "./resource";
import { describeRun, type Run } from "./run";

export interface DeployedState {
  /** Undefined when there was nothing to read (an audit) or the export failed. */
  readonly resources?: readonly DeployedResource[];
  /** With `resources` present, only its secrets could not be read. */
  readonly problem?: StateProblem;
}

export interface Baseline {
  readonly run: Run;
  readonly state: Promise<DeployedState>;
  /** Exports again, part-way through an update. */
  readonly readAgain: () => Promise<DeployedState>;
}

/** Starts the export before it returns, so that whatever the caller loads next overlaps with it. */
export function startReadingState(): Baseline {
  const run = describeRun(process.env, findEngineProcess());
  return { run, state: readState(run), readAgain: () => readState(run) };
}

export async function readState(run: Run): Promise<DeployedState> {
  if (run.mode === "audit") return {};
  // From another project's folder, an export can succeed on a stack of the same name.
  const name = run.project?.name ?? (run.directoryIsGuess ? undefined : run.env.PULUMI_NODEJS_PROJECT);
  if (!run.project || name !== run.env.PULUMI_NODEJS_PROJECT) {
    const cause = `${run.directory} is not the folder of project "${run.env.PULUMI_NODEJS_PROJECT ?? ""}".`;
    return {
      problem: { cause, fix: "set EKS_GUARD_PROJECT_DIR to the folder with this project's Pulumi.yaml." },
    };
  }
  const encrypted = await readExport(run, false);
  if (!encrypted.resources?.some(needsSecrets)) return encrypted;
  return { ...encrypted, ...(await readExport(run, true)) };
}

async function readExport(run: Run, showSecrets: boolean): Promise<DeployedState> {
  const exported = await exportStack(run, showSecrets);
  if ("problem" in exported) return exported;
  const resources = parseDeployment(exported.json);
  if (resources) return { resources };
  const fix =
    "run `pulumi stack export` by hand and check that it prints the stack as JSON, and nothing else.";
  return { problem: { cause: "`pulumi stack export` printed something that is not a deployment.", fix } };
}
