import { createInterface } from "node:readline/promises";
import type { CommandLine } from "../policies/run/command-line";
import { isOn } from "../policies/run/flags";
import { asText } from "./render/text";
import type { Report } from "./report";

export const isConfirmedAhead = (line: CommandLine): boolean =>
  isOn(line, process.env, "yes") || /^(?:1|true)$/i.test(process.env.PULUMI_SKIP_CONFIRMATIONS ?? "");

export async function isConfirmed(
  line: CommandLine,
  report: Report,
  interrupted: AbortSignal,
): Promise<boolean> {
  const { env, stdin, stderr } = process;
  if (isConfirmedAhead(line)) return true;
  if (!stdin.isTTY || isOn(line, env, "non-interactive") || interrupted.aborted) return false;
  stderr.write(`\n${asText(report)}\n\n${report.operation ? "Destroy" : "Update"} this stack? Type yes: `);
  const lines = createInterface({ input: stdin, terminal: false, signal: interrupted });
  for await (const answer of lines) {
    lines.close();
    return answer.trim().toLowerCase() === "yes";
  }
  return false;
}
