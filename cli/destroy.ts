import { spellFlags } from "../policies/run/command-line";
import { isOn } from "../policies/run/flags";
import { mayGoAhead, messageFlag, refuseUnfitReason, withGlassBroken } from "./break-glass";
import { configOfDestroy } from "./config";
import { isConfirmed, isConfirmedAhead } from "./confirm";
import { NOT_FOR_A_PREVIEW, previewDestroy } from "./destroy-preview";
import { withGuard } from "./guarded-run";
import { type Checked, type Report, reportOf } from "./report";
import { readUpdateFlags, updateLimit, type UpOptions } from "./up";
import { Verifier } from "./verify/verifier";

/** What someone has agreed to. */
const verdictOf = ({ result, stacks }: Report): string =>
  JSON.stringify([
    result,
    stacks[0]?.plan?.deleted.map(({ urn }) => urn).sort(),
    stacks[0]?.outcomes.filter(({ blocks }) => blocks).map(({ consequence }) => consequence),
  ]);

export async function destroy(flags: readonly string[], options: UpOptions): Promise<Report> {
  const line = readUpdateFlags("destroy", flags);
  refuseUnfitReason(options.breakGlass);
  return withGuard(options, flags, async (guard) => {
    const config = await configOfDestroy(guard.config, options);
    const reportOn = (checked: Checked): Report => ({
      ...reportOf("preview", config, [checked]),
      operation: "destroy",
    });
    const judge = async (): Promise<[Report, Awaited<ReturnType<typeof previewDestroy>>]> => {
      const previewFlags = spellFlags(line, (name) => !NOT_FOR_A_PREVIEW.includes(name));
      const checked = await previewDestroy({ ...guard, config }, previewFlags, options);
      return [withGlassBroken(reportOn(checked), options.breakGlass, config, checked), checked];
    };
    const [report, checked] = await judge();
    if (isOn(line, process.env, "preview-only")) return report;
    if (!mayGoAhead(report)) return { ...report, update: "not-started" };
    if (!(await isConfirmed(line, report, guard.interrupted))) return { ...report, update: "not-confirmed" };
    // Nothing checks the destroy itself, and the question may have waited for hours.
    const [again] = isConfirmedAhead(line) ? [report] : await judge();
    if (verdictOf(again) !== verdictOf(report))
      return { ...again, update: mayGoAhead(again) ? "not-confirmed" : "not-started" };
    const verifier = options.verify ? await Verifier.start(guard.cli, checked.stack) : undefined;
    // Someone may select another stack meanwhile.
    const stack = checked.stack ? [`--stack=${checked.stack}`] : [];
    const { failure } = await guard.pulumi(
      "destroy",
      [...flags, ...stack, ...messageFlag(report, line), "--yes"],
      updateLimit(options),
    );
    return {
      ...reportOn({ ...checked, problem: failure ?? checked.problem }),
      breakGlass: report.breakGlass,
      update: failure ? "failed" : "done",
      verification: await verifier?.finish(
        options.verifyTimeout,
        isOn(line, process.env, "remove") && !failure,
      ),
    };
  });
}
