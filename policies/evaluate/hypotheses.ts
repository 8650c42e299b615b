// Where a preview's outputs fit both a replacement and something harmless, the rules are asked about the replacement too.
import { phrase } from "../formats/phrase";
import type { Explanation } from "../model/explanation";
import { groupBy } from "../model/group-by";
import type { DesiredResource } from "../model/resource";
import type { Plan } from "../plan/plan";
import { stepOf } from "../plan/predict";
import { type Doubt, doubtOf } from "../plan/step";
import { someNames } from "../report/fold";
import { type Finding, isWarning } from "../rule";

const EXPLANATIONS: Readonly<Record<Doubt, Explanation>> = {
  refresh: {
    cause:
      "the preview recreates it, as it does both for a replacement and for something that the refresh found gone.",
    fix: "run `pulumi refresh` as a step of its own, and preview again without --refresh.",
  },
  "no dry run": {
    cause:
      "the preview has no dry run of it. That is so for a replacement, and for any edit by an identity that may not write.",
    fix: "read the preview yourself, and stop if it shows replace.",
  },
};

export interface Hypothesis {
  readonly doubt: Doubt;
  /** The plan in which these resources are replaced. */
  readonly plan: Plan;
  readonly resources: readonly DesiredResource[];
}

export function hypothesesOf(plan: Plan): Hypothesis[] {
  if (plan.run.mode !== "preview") return [];
  const byDoubt = groupBy(plan.program.all(), (desired) => doubtOf(stepOf(plan, desired)));
  return [...byDoubt].flatMap(([doubt, resources]) =>
    doubt ? { doubt, plan: plan.fearing(doubt), resources } : [],
  );
}

/** What would be reported if the hypothesis were true, as warnings. */
export function couldNotTell({ doubt, resources }: Hypothesis, feared: readonly Finding[]): Finding[] {
  const doubted = new Set(resources.map(({ urn }) => urn));
  return feared
    .filter((finding) => !isWarning(finding))
    .map(({ id, resource, consequence }) => ({
      id,
      resource,
      ...EXPLANATIONS[doubt],
      consequence: phrase`Could not tell whether this update replaces ${someNames(doubted.has(resource.urn) ? [resource] : resources)}. If it does: ${consequence}`,
      couldNotTell: true,
    }));
}
