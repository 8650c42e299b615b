import { createInterface } from "node:readline/promises";
import { type CommandLine, readCommandLine, spellFlags, UPDATE_ONLY } from "../policies/run/command-line";
import { isOn } from "../policies/run/flags";
import { withUpdate } from "./checked";
import { withGuard } from "./guarded-run";
import { PREVIEW_DEFAULTS, type PreviewOptions, runPreview } from "./preview";
import { Refusal } from "./refusal";
import { asText } from "./render/text";
import { type Report, reportOf } from "./report";
import { Verifier } from "./verify/verifier";

export interface UpOptions extends PreviewOptions {
  /** In minutes. */
  readonly updateTimeout: number;
  readonly verify?: boolean;
  /** In minutes. */
  readonly verifyTimeout: number;
}

export const UP_DEFAULTS: UpOptions = { ...PREVIEW_DEFAULTS, updateTimeout: 720, verifyTimeout: 5 };

function refuseUnfit({ doubt, values }: CommandLine): void {
  if (doubt)
    throw new Refusal({
      cause: `the preview might not match the update, because of the line after --: ${doubt}.`,
      fix: "leave that out, or run `pulumi up` with the file that `eks-guard config` prints.",
    });
  if (values.has("skip-preview"))
    throw new Refusal({
      cause: "eks-guard up always previews.",
      fix: "give --yes in place of --skip-preview.",
    });
}

export async function up(flags: readonly string[], options: UpOptions): Promise<Report> {
  const line = readCommandLine(["up", ...flags]);
  refuseUnfit(line);
  return withGuard(options, async (guard) => {
    const previewed = await runPreview(
      guard,
      spellFlags(line, (name) => !UPDATE_ONLY.has(name)),
      options,
    );
    const report = reportOf("preview", guard.config, [previewed]);
    if (report.result !== "passed") return { ...report, update: "not-started" };
    if (!(await isConfirmed(line, report, guard.interrupted))) return { ...report, update: "not-confirmed" };
    const verifier = options.verify ? await Verifier.start(line, guard.interrupted) : undefined;
    // Pulumi previews once more. So no mark has to tell the pack that a preview passed, and no stale one counts.
    const updated = await guard.run("up", [...flags, "--yes"], {
      seconds: options.updateTimeout * 60,
      ifLate: "raise --update-timeout, and run this again.",
    });
    if (verifier)
      console.error(
        `eks-guard: waiting up to ${options.verifyTimeout} min for the cluster to be as healthy as it was.`,
      );
    return {
      ...reportOf("preview", guard.config, [withUpdate(previewed, updated)]),
      update: updated.hasFailed ? "failed" : "done",
      verification: await verifier?.finish(options.verifyTimeout),
    };
  });
}

async function isConfirmed(line: CommandLine, report: Report, interrupted: AbortSignal): Promise<boolean> {
  const { env, stdin, stderr } = process;
  if (isOn(line, env, "yes") || /^(?:1|true)$/i.test(env.PULUMI_SKIP_CONFIRMATIONS ?? "")) return true;
  if (!stdin.isTTY || isOn(line, env, "non-interactive") || interrupted.aborted) return false;
  stderr.write(`\n${asText(report)}\n\nUpdate this stack? Type yes: `);
  const lines = createInterface({ input: stdin, terminal: false, signal: interrupted });
  for await (const answer of lines) {
    lines.close();
    return answer.trim().toLowerCase() === "yes";
  }
  return false;
}
