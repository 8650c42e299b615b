// From a check that an update makes fail to the step that is to blame.
import type { Fail } from "../checks/check";
import { eachNamed, explainLoss } from "../explain/loss";
import { editOf, named } from "../explain/wording";
import type { Reads } from "../inventory/reads";
import { cascadeSourceOf, removalOf } from "../inventory/removals";
import { snapshotsOf } from "../inventory/snapshot";
import { groupBy } from "../model/group-by";
import type { Resource } from "../model/resource";
import { isChanged } from "../plan/changed";
import type { Plan } from "../plan/plan";
import type { Finding } from "../rule";

export interface Regression {
  readonly result: Fail;
  readonly restedOn: readonly Resource[];
  readonly affected: readonly Resource[];
  /** It is broken only while a replacement is under way. */
  readonly gap?: "blocks" | "warns";
  readonly reads?: Reads;
}

/** A loss is likelier to be the cause than an edit, and the place where it breaks likelier than the way there. */
function culpritsOf(plan: Plan, { result, restedOn, affected, gap }: Regression): Resource[] {
  const known = (result.by ?? []).filter((each) => each !== undefined);
  const goneBy = (suspect: Resource): Resource[] => {
    const cascadeSource = cascadeSourceOf(plan, plan.latest(suspect));
    const removal = removalOf(plan, suspect);
    const isInGap = removal?.op === "replace" && removal.deletesFirst;
    return [(gap && !isInGap ? undefined : removal?.prior) ?? cascadeSource ?? []].flat();
  };
  for (const suspects of [known, restedOn, [...(result.through ?? []), ...affected]]) {
    const lost = suspects.flatMap(goneBy);
    const found =
      lost.length > 0
        ? lost
        : suspects.filter((each) => isChanged(plan, each)).map((each) => plan.latest(each));
    if (found.length > 0) return result.blamesOne ? found.slice(0, 1) : [...new Set(found)];
  }
  return [...known, ...affected, ...restedOn].slice(0, 1);
}

const warnsOnly = ({ result, gap }: Regression): boolean =>
  gap === "warns" || Boolean(result.onlyWarns ?? result.couldNotTell);

/** One finding for each step and id, which names all whom it affects. */
export function findingsFor(plan: Plan, regressions: readonly Regression[]): Finding[] {
  const blamed = regressions.flatMap((regression) =>
    culpritsOf(plan, regression).map((culprit) => {
      const { id } = regression.result;
      return { regression, culprit, id: typeof id === "string" ? id : id(culprit) };
    }),
  );
  return [...groupBy(blamed, ({ id, culprit }) => `${id} ${culprit.urn}`).values()].flatMap((group) => {
    const blocking = group.filter(({ regression }) => !warnsOnly(regression));
    const told = blocking.length > 0 ? blocking : group;
    const [first] = told;
    if (!first) return [];
    const affected = told.flatMap(({ regression }) => regression.affected);
    const reads = group.flatMap(({ regression }) => regression.reads ?? []);
    return { ...findingFor(plan, first.id, first.culprit, first.regression, affected), reads };
  });
}

function findingFor(
  plan: Plan,
  id: string,
  culprit: Resource,
  regression: Regression,
  affected: readonly Resource[],
): Finding {
  const { result, gap } = regression;
  const loss = removalOf(plan, culprit);
  const { before } = snapshotsOf(plan);
  const isList =
    !loss &&
    regression.restedOn.some(
      (each) => before.has(each) && cascadeSourceOf(plan, plan.latest(each)) === culprit,
    );
  const { cause, fix } =
    loss && !result.explainsLoss && !(result.isEdit && loss.op === "replace" && !gap)
      ? explainLoss(plan, loss)
      : isList
        ? leftOutOf(culprit)
        : result;
  const consequence = result.consequence(eachNamed(plan, affected), editOf(plan, culprit), culprit);
  return {
    id,
    cause,
    resource: culprit,
    lost: loss?.prior,
    hits: affected,
    consequence: gap ? `${consequence} That lasts until its replacement has been created.` : consequence,
    fix: (loss && result.amendFix?.(fix, culprit)) ?? fix,
    canBeDeliberate: !result.isNeverMeant,
    onlyWarns: warnsOnly(regression),
    couldNotTell: result.couldNotTell,
    foldsUnder: result.foldsUnder,
  };
}

const leftOutOf = (lister: Resource): Pick<Finding, "cause" | "fix"> => ({
  cause: `${lister.kind.links?.exclusive?.inputs.join(" or ") ?? ""} of ${named(lister)} leaves it out. Such a list removes all that it does not name, at once or after a refresh.`,
  fix: "add it to that list, or do without the list.",
});
