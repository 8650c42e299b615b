import type { Problem } from "../policies/model/explanation";
import { parseUrn } from "../policies/model/urn";
import { askCli, type Cli } from "../policies/run/export-command";
import type { EventLog } from "./event-log";

/** The name that the backend has for this stack, or else for the selected one. */
export async function askStackName(
  cli: Cli,
  given?: string,
): Promise<{ stack: string } | { problem: Problem }> {
  const flags = ["--show-name", "--fully-qualify-stack-names", ...(given ? [`--stack=${given}`] : [])];
  const answer = await askCli(cli, ["stack"], flags);
  return "json" in answer ? { stack: answer.json.trim() } : answer;
}

/** As a report names a stack: `<project>/<stack>`. */
export const shortName = (stack: string): string => stack.split("/").slice(-2).join("/");

/** A run that fails early shows no URN, so then the CLI is asked. */
export async function nameOfRun({ entries, steps }: EventLog, cli: Cli, given?: string): Promise<string> {
  const urn = parseUrn(entries.find((entry) => entry.status === "ended")?.root ?? steps.all()[0]?.urn ?? "");
  if (urn) return `${urn.project}/${urn.stack}`;
  const found = await askStackName({ ...cli, env: { ...cli.env, EKS_GUARD_EXPORT_TIMEOUT: "10" } }, given);
  return ("stack" in found && shortName(found.stack)) || (given ?? "the current stack");
}
