import type { Plan } from "../plan/plan";
import type { Rule } from "../rule";
import { isSkipped } from "./timing";

/** What the user must hear about this run whichever policies are on. */
export const openingNotices = (plan: Plan): string[] => [...aboutState(plan), ...aboutFlags(plan)];

function aboutFlags({ run: { flags }, state }: Plan): string[] {
  if (!flags.doubt || !state.resources) return [];
  return [
    `could not read the pulumi command line: ${flags.doubt}. It assumes the worst: no preview before an update, and nothing spared by --target or --exclude. A --replace that it cannot read shows only in a preview.`,
  ];
}

function aboutState({ run, state }: Plan): string[] {
  if (state.problem) {
    const lack = state.resources ? "a secret in the deployed state" : "the deployed state";
    return [
      `could not read ${lack}, so changes are not fully checked. Cause: ${state.problem.cause} Fix: ${state.problem.fix}`,
    ];
  }
  if (!state.resources || !run.directoryIsGuess) return [];
  if (run.isOutsideProject)
    return [
      "could not see the project's folder, so it cannot read a chart or a kubeconfig by a relative path. Use the eks-guard command, or set EKS_GUARD_PROJECT_DIR.",
    ];
  return [
    `could not see the pulumi process, and guessed that the project is in ${run.directory}. Set EKS_GUARD_PROJECT_DIR to be sure.`,
  ];
}

export function closingNotices(plan: Plan, enabled: readonly Rule[]): string[] {
  const skipped =
    plan.run.mode === "audit" ? enabled.filter((rule) => isSkipped(rule, plan)).map(({ name }) => name) : [];
  return skipped.length > 0 ? [`an audit has no change to judge, so it skipped ${skipped.join(", ")}.`] : [];
}
