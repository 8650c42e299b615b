// The process that runs the pack's own preview: see policies/run/own-preview.ts. It outlives the pack only to clear up.
import { join } from "node:path";
import { parseUrn, printedType } from "../policies/model/urn";
import { linesOf } from "../policies/report/message";
import type { ViolationEvent } from "../policies/run/engine-events";
import type { OwnPreview, PreviewOrder } from "../policies/run/own-preview";
import { gapIn } from "./checked";
import { blocks, loggingTo, readEventLog } from "./event-log";
import { withScratch } from "./interrupts";
import { explainError } from "./refusal";
import { supervise } from "./supervise";

const MOST_SHOWN = 30;

function linesOfViolation({ policyName, resourceUrn = "", message }: ViolationEvent): string[] {
  const urn = parseUrn(resourceUrn);
  const subject = urn ? `  (${printedType(urn.qualifiedType.replace(/.*\$/s, ""))}: ${urn.name})` : "";
  return [
    "",
    `[blocks]  ${policyName}${subject}`,
    ...message
      .trim()
      .split("\n")
      .map((line) => `  ${line}`),
  ];
}

function preview({ executable, directory, flags, env, seconds }: PreviewOrder): Promise<OwnPreview> {
  return withScratch(async (scratch, interrupted) => {
    const file = join(scratch, "events.jsonl");
    const logging = loggingTo(file);
    const failure = await supervise(
      {
        executable,
        seconds,
        cwd: directory,
        stdio: "ignore",
        title: "`pulumi preview`",
        args: ["preview", logging.flag, "--non-interactive", "--color=never", ...flags],
        env: { ...env, ...logging.env, PULUMI_SKIP_UPDATE_CHECK: "true" },
        ifLate: "raise EKS_GUARD_PREVIEW_TIMEOUT (in seconds).",
        ifFailed: "run `pulumi preview` with the same flags and no prompt, and fix the error that it prints.",
      },
      interrupted,
    );
    const log = await readEventLog(file);
    const blocking = log.violations.filter(blocks);
    const left = blocking.length - MOST_SHOWN;
    if (blocking.length > 0)
      return {
        result: "blocked",
        policies: [...new Set(blocking.map(({ policyName }) => policyName))],
        lines: [
          ...blocking.slice(0, MOST_SHOWN).flatMap(linesOfViolation),
          ...(left > 0 ? ["", `\`pulumi preview\` shows ${left} more.`, ""] : [""]),
        ],
      };
    const problem = failure ?? gapIn(log);
    if (problem) return { result: "failed", problem };
    return { result: "passed", remarks: linesOf(log.entries.filter((entry) => "id" in entry)) };
  });
}

const stop = (): void => void process.kill(process.pid, "SIGTERM");

/** An engine that is killed leaves its packs running. */
function stopWith(pid: number): void {
  setInterval(() => {
    try {
      process.kill(pid, 0);
    } catch {
      stop();
    }
  }, 500).unref();
}

process.once("disconnect", stop);
process.once("message", (order: PreviewOrder) => {
  stopWith(order.pid);
  void preview(order)
    .catch((error: unknown): OwnPreview => ({ result: "failed", problem: explainError(error) }))
    .then((answer) => process.send?.(answer, undefined, undefined, stop));
});
