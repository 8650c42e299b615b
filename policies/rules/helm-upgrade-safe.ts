import { allNamed } from "../explain/loss";
import { named } from "../explain/wording";
import type { Desired } from "../model/resource";
import { RootStack } from "../model/resource-type";
import type { Plan } from "../plan/plan";
import { Release } from "../providers/kubernetes/cluster-wide";
import { type Finding, onProgram, type Rule } from "../rule";
import { renderingsOf } from "../sources/helm/join";
import { helmSource } from "../sources/helm/source";
import { hiddenUnknown } from "../sources/helm/unknowns";
import { upgradeFaults } from "../sources/helm/upgrade-faults";

export const helmUpgradeSafe: Rule = {
  name: "helm-upgrade-safe",
  displayName: "Helm upgrade is safe",
  description: "A release's new chart, version or values must not lose data, cut off traffic, or fail.",
  remediationSteps: "Restore the value or the version that the finding points to.",
  protects: "Other stacks, and Helm releases",
  reports: "A claim, CRD, load balancer or backend that a release drops, or an upgrade that will fail",
  stopsWithNoPreview: "partly",
  level: "mandatory",
  severity: "critical",
  tags: ["estate", "workloads"],
  options: {
    run: "Run `helm template` on a release that is upgraded or may use what an update removes, and fetch its chart for that.",
  },
  defaultOptions: ["run"],
  needsState: true,
  isIdle: ({ options }) => !options.has("run"),
  source: helmSource,
  checks: [
    onProgram(upgradeFaults),
    onProgram((plan) => plan.program.of(Release).map((release) => notChecked(plan, release))),
    onProgram(unseenUsers),
  ],
};

function unseenUsers(plan: Plan): Finding[] {
  const [root] = plan.program.of(RootStack);
  const gaps = plan.latestOf(Release).flatMap((release) => {
    const rendering = renderingsOf(plan).get(release.urn);
    const problem =
      rendering?.isUpgraded === false && ("problem" in rendering ? rendering.problem : rendering.gap);
    return problem ? { release, problem } : [];
  });
  const [first] = gaps;
  if (!first || !root) return [];
  return [
    {
      id: "unchecked",
      resource: root,
      consequence: `Could not tell whether ${allNamed(
        plan,
        gaps.map(({ release }) => release),
      )} uses what this update removes or changes.`,
      cause: `${named(first.release)} was not rendered in full: ${first.problem.cause}`,
      fix: first.problem.fix,
      couldNotTell: true,
    },
  ];
}

function notChecked(plan: Plan, release: Desired<Release>): Finding | undefined {
  const rendering = renderingsOf(plan).get(release.urn);
  if (rendering?.isUpgraded === false) return undefined;
  const doubt = { id: "unchecked", resource: release, couldNotTell: true };
  if (rendering && "problem" in rendering)
    return {
      ...doubt,
      consequence: `Could not tell what this update does to the objects of ${named(release)}.`,
      ...rendering.problem,
      isSetupProblem: rendering.isSetupProblem,
    };
  const gap = hiddenUnknown(plan, release) ?? rendering?.gap;
  return (
    gap && {
      ...doubt,
      consequence: `Could not tell all that this update does to the objects of ${named(release)}.`,
      ...gap,
    }
  );
}
