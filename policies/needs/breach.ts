// From a need that an update breaks to the step that is to blame.
import { allNamed, lossStory } from "../explain/loss-story";
import { named } from "../explain/wording";
import { groupBy } from "../model/group-by";
import type { Resource } from "../model/resource";
import { isChanged } from "../plan/changed";
import type { Plan } from "../plan/plan";
import type { Finding } from "../rule";
import { fateOf, takerOf } from "../world/after";
import { worldsOf } from "../world/world";
import type { Broken } from "./need";

export interface Breach {
  readonly answer: Broken;
  readonly restedOn: readonly Resource[];
  readonly whom: readonly Resource[];
  /** It is broken only while a replacement is under way. */
  readonly gap?: "blocks" | "warns";
}

/** A loss is likelier to be the cause than an edit, and the place where it breaks likelier than the way there. */
function culpritsOf(plan: Plan, { answer, restedOn, whom, gap }: Breach): Resource[] {
  const known = (answer.by ?? []).filter((each) => each !== undefined);
  const goneBy = (suspect: Resource): Resource[] => {
    const taker = takerOf(plan, plan.latest(suspect));
    const fate = fateOf(plan, suspect);
    const isInGap = fate?.op === "replace" && fate.deletesFirst;
    return [(gap && !isInGap ? undefined : fate?.prior) ?? taker ?? []].flat();
  };
  for (const suspects of [known, restedOn, [...(answer.through ?? []), ...whom]]) {
    const lost = suspects.flatMap(goneBy);
    const found =
      lost.length > 0
        ? lost
        : suspects.filter((each) => isChanged(plan, each)).map((each) => plan.latest(each));
    if (found.length > 0) return answer.blamesOne ? found.slice(0, 1) : [...new Set(found)];
  }
  return [...known, ...whom, ...restedOn].slice(0, 1);
}

const warnsOnly = ({ answer, gap }: Breach): boolean =>
  gap === "warns" || Boolean(answer.onlyWarns ?? answer.couldNotTell);

/** One finding for each step and id, which names all whose need it breaks. */
export function findingsFor(plan: Plan, breaches: readonly Breach[]): Finding[] {
  const blamed = breaches.flatMap((breach) =>
    culpritsOf(plan, breach).map((culprit) => {
      const { id } = breach.answer;
      return { breach, culprit, id: typeof id === "string" ? id : id(culprit) };
    }),
  );
  return [...groupBy(blamed, ({ id, culprit }) => `${id} ${culprit.urn}`).values()].flatMap((group) => {
    const blocking = group.filter(({ breach }) => !warnsOnly(breach));
    const told = blocking.length > 0 ? blocking : group;
    const [first] = told;
    return first
      ? findingFor(
          plan,
          first.id,
          first.culprit,
          first.breach,
          told.flatMap(({ breach }) => breach.whom),
        )
      : [];
  });
}

function findingFor(
  plan: Plan,
  id: string,
  culprit: Resource,
  breach: Breach,
  whom: readonly Resource[],
): Finding {
  const { answer, gap } = breach;
  const loss = fateOf(plan, culprit);
  const { before } = worldsOf(plan);
  const isList =
    !loss && breach.restedOn.some((each) => before.has(each) && takerOf(plan, plan.latest(each)) === culprit);
  const { cause, fix } =
    loss && !answer.ownsStory && !(answer.isEdit && loss.op === "replace" && !gap)
      ? lossStory(plan, loss)
      : isList
        ? leftOutOf(culprit)
        : answer;
  const consequence = answer.says(allNamed(plan, whom), culprit);
  return {
    ...{ id, cause, resource: culprit, lost: loss?.prior, hits: whom },
    consequence: gap ? `${consequence} That lasts until its replacement is there.` : consequence,
    fix: (loss && answer.mend?.(fix, culprit)) ?? fix,
    canBeDeliberate: !answer.isNeverMeant,
    onlyWarns: warnsOnly(breach),
    couldNotTell: answer.couldNotTell,
    foldsUnder: answer.foldsUnder,
  };
}

const leftOutOf = (lister: Resource): Pick<Finding, "cause" | "fix"> => ({
  cause: `${lister.kind.links?.exclusive?.inputs.join(" or ") ?? ""} of ${named(lister)} leaves it out. Such a list removes all that it does not name, at once or after a refresh.`,
  fix: "add it to that list, or do without the list.",
});
