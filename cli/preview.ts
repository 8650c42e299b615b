import { type Guard, type GuardOptions, type Limit, withGuard } from "./guarded-run";
import { type Checked, type Report, reportOf } from "./report";

export interface PreviewOptions extends GuardOptions {
  /** In minutes. */
  readonly timeout: number;
}

export const PREVIEW_DEFAULTS: PreviewOptions = { stage: "full", timeout: 60 };

export const previewLimit = ({ timeout }: PreviewOptions): Limit => ({
  seconds: timeout * 60,
  ifLate: "raise --timeout.",
});

export const runPreview = (
  { run }: Guard,
  flags: readonly string[],
  options: PreviewOptions,
): Promise<Checked> => run("preview", flags, previewLimit(options));

export const preview = (flags: readonly string[], options: PreviewOptions): Promise<Report> =>
  withGuard(options, flags, async (guard) =>
    reportOf("preview", guard.config, [await runPreview(guard, flags, options)]),
  );
