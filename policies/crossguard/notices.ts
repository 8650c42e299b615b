import type { Plan } from "../plan/plan";
import type { Rule } from "../rule";

/** What the user must hear about this run whichever policies are on. */
export function openingNotices({ run, state }: Plan): string[] {
  if (state.problem) {
    const lack = state.resources ? "a secret in the deployed state" : "the deployed state";
    return [
      `could not read ${lack}, so changes are not fully checked. Cause: ${state.problem.cause} Fix: ${state.problem.fix}`,
    ];
  }
  if (run.mode === "audit" || !run.directoryIsGuess) return [];
  return [
    `found no pulumi process above it, and guessed that the project is in ${run.directory}. Set EKS_GUARD_PROJECT_DIR to be sure.`,
  ];
}

export function closingNotices({ run }: Plan, enabled: readonly Rule[]): string[] {
  const skipped =
    run.mode === "audit" ? enabled.filter(({ needsState }) => needsState).map(({ name }) => name) : [];
  return skipped.length > 0 ? [`an audit has no change to judge, so it skipped ${skipped.join(", ")}.`] : [];
}
