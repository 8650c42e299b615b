// What the pack could not see of releases: of one that is upgraded, or of one that may use what changes.
import { eachNamed } from "../../explain/loss";
import { named } from "../../explain/wording";
import { phrase } from "../../formats/phrase";
import type { Desired } from "../../model/resource";
import { RootStack } from "../../model/resource-type";
import type { Plan } from "../../plan/plan";
import { Release } from "../../providers/kubernetes/cluster-wide";
import type { Finding } from "../../rule";
import { renderingsOf } from "./join";
import { hiddenUnknown } from "./unknowns";

export const helmGaps = (plan: Plan): Finding[] => [
  ...plan.program.of(Release).flatMap((release) => notChecked(plan, release) ?? []),
  ...unseenUsers(plan),
];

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
      consequence: `Could not tell whether ${eachNamed(
        plan,
        gaps.map(({ release }) => release),
      )} uses what this update removes or changes.`,
      cause: phrase`${named(first.release)} was not rendered in full: ${first.problem.cause}`,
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
