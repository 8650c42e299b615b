import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import type { EngineProcess } from "./engine-process";
import { type Flags, parseFlags } from "./flags";
import { findProject, type Project } from "./project";

/** The `pulumi` command that the pack is serving. */
export interface Run {
  /** An audit is `pulumi policy analyze`: it shows deployed resources, and there is no change to judge. */
  readonly mode: "preview" | "update" | "audit";
  readonly env: NodeJS.ProcessEnv;
  readonly flags: Flags;
  readonly executable: string;
  readonly directory: string;
  /** The folder came from `PWD`, because neither the engine's process nor the user gave one. */
  readonly directoryIsGuess: boolean;
  readonly project?: Project;
}

export function describeRun(env: NodeJS.ProcessEnv, engine: EngineProcess | undefined): Run {
  const given = env.EKS_GUARD_PROJECT_DIR;
  const start = engine?.directory ?? env.PWD ?? process.cwd();
  const directory = given ? resolve(start, given) : start;
  const project = existsSync(join(directory, "/")) ? findProject(directory) : undefined;
  const flags = parseFlags(engine?.args ?? [], env, project?.alwaysRefreshes ?? false);

  return {
    mode: !env.PULUMI_NODEJS_STACK ? "audit" : env.PULUMI_NODEJS_DRY_RUN === "true" ? "preview" : "update",
    env,
    flags,
    executable: engine?.executable ?? "pulumi",
    directory,
    directoryIsGuess: !given && !engine,
    project,
  };
}
