import { type CommandLine, readCommandLine, spellFlags, UPDATE_ONLY } from "../policies/run/command-line";
import { lowered, mayGoAhead, messageFlag, refuseUnfitReason, withGlassBroken } from "./break-glass";
import { withUpdate } from "./checked";
import { isConfirmed } from "./confirm";
import { type Limit, withGuard } from "./guarded-run";
import { PREVIEW_DEFAULTS, type PreviewOptions, runPreview } from "./preview";
import { Refusal } from "./refusal";
import { type Checked, type Report, reportOf } from "./report";
import { Verifier } from "./verify/verifier";

export interface UpOptions extends PreviewOptions {
  /** In minutes. */
  readonly updateTimeout: number;
  readonly verify?: boolean;
  /** In minutes. */
  readonly verifyTimeout: number;
  /** The reason to go ahead past what blocks. */
  readonly breakGlass?: string;
}

export const UP_DEFAULTS: UpOptions = { ...PREVIEW_DEFAULTS, updateTimeout: 720, verifyTimeout: 5 };

export const updateLimit = ({ updateTimeout }: UpOptions): Limit => ({
  seconds: updateTimeout * 60,
  ifLate: "raise --update-timeout, and run this again.",
});

/** A destroy's flags have the grammar of an update's. */
export function readUpdateFlags(command: "up" | "destroy", flags: readonly string[]): CommandLine {
  const line = readCommandLine(["up", ...flags]);
  if (line.doubt)
    throw new Refusal({
      cause: `the preview might not match the update, because of the line after --: ${line.doubt}.`,
      fix: `leave that out${command === "up" ? ", or run `pulumi up` with the file that `eks-guard config` prints" : ""}.`,
    });
  if (line.values.has("skip-preview"))
    throw new Refusal({
      cause: `eks-guard ${command} always previews.`,
      fix: "give --yes in place of --skip-preview.",
    });
  return line;
}

export async function up(flags: readonly string[], options: UpOptions): Promise<Report> {
  const line = readUpdateFlags("up", flags);
  refuseUnfitReason(options.breakGlass);
  return withGuard(options, flags, async (guard) => {
    const { config, interrupted } = guard;
    const reportOn = (checked: Checked): Report => reportOf("preview", config, [checked]);
    const previewed = await runPreview(
      guard,
      spellFlags(line, (name) => !UPDATE_ONLY.has(name)),
      options,
    );
    const report = withGlassBroken(reportOn(previewed), options.breakGlass, config, previewed);
    if (!mayGoAhead(report)) return { ...report, update: "not-started" };
    if (!(await isConfirmed(line, report, interrupted))) return { ...report, update: "not-confirmed" };
    const verifier = options.verify ? await Verifier.start(guard.cli, guard.stack) : undefined;
    // Pulumi previews once more. So no mark has to tell the pack that a preview passed, and no stale one counts.
    const updated = await guard.run(
      "up",
      [...flags, ...messageFlag(report, line), "--yes"],
      updateLimit(options),
      lowered(config, report),
    );
    const after = reportOn(withUpdate(previewed, updated));
    const { overrode = [] } = withGlassBroken(after, options.breakGlass, config, previewed).breakGlass ?? {};
    return {
      ...after,
      breakGlass: report.breakGlass && {
        ...report.breakGlass,
        overrode: updated.hasFailed ? report.breakGlass.overrode : overrode,
      },
      update: updated.hasFailed ? "failed" : "done",
      verification: await verifier?.finish(options.verifyTimeout),
    };
  });
}
