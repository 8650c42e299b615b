// Compares the results of a state check before and after the update.
import { allNamed } from "../explain/loss-story";
import { Resource } from "../model/resource";
import { isChanged } from "../plan/changed";
import { perPlanState, remembered } from "../plan/memo";
import { Plan } from "../plan/plan";
import { Check, Finding, onProgram, onDeclared, Wait, onAudit } from "../rule";
import { fateOf } from "../world/after";
import { Reads } from "../world/reads";
import { worldsOf, auditedWorld } from "../world/world";
import { type Breach, findingsFor } from "./breach";
import { Answers, Broken, Need, UNSEEN } from "./need";

const brokenIn = (answers: Answers): [string, Broken][] =>
  Object.entries(answers).filter((entry): entry is [string, Broken] => entry[1]?.state === "broken");

const whomOf = (answer: Broken, subject: unknown): readonly Resource[] =>
  answer.whom ?? (typeof subject === "object" ? [subject as Resource] : []);

function breachesOf<Subject>(plan: Plan, { ask, inGap }: Need<Subject>, subject: Subject): Breach[] {
  const { before, after, midway } = worldsOf(plan);
  const lasting = brokenIn(ask(subject, after));
  const passing =
    lasting.length === 0 && inGap
      ? brokenIn(ask(subject, midway)).filter(([, { survivesGap }]) => !survivesGap)
      : [];
  if (lasting.length + passing.length === 0) return [];
  const today = ask(subject, before);
  // A part that only the result after has, as for a new reference, is a regression only if the subject had no fault before.
  const usual = brokenIn(today).length === 0 ? UNSEEN : undefined;
  return [...lasting, ...passing].flatMap(([part, answer]) => {
    const was = today[part] ?? usual;
    if (!was || (was.state === "broken" && !(was.couldNotTell && !answer.couldNotTell))) return [];
    if (answer.couldNotTell && was.state !== "holds") return [];
    // If it was in doubt today, the harm is in doubt too. The cause is among what left it open.
    const isInDoubt = was.state === "broken";
    const restedOn = (was.by ?? []).filter((each) => each !== undefined);
    return {
      answer: isInDoubt ? { ...answer, ...answer.ifInDoubt, couldNotTell: true } : answer,
      restedOn,
      whom: whomOf(answer, subject),
      gap: passing.length > 0 ? inGap : undefined,
    };
  });
}

/** Only what the update takes from under a newcomer: one that would be broken today has lost nothing. */
function breachesOfNew<Subject>(plan: Plan, { ask }: Need<Subject>, subject: Subject): Breach[] {
  const { before, after } = worldsOf(plan);
  const lasting = brokenIn(ask(subject, after));
  const today = lasting.length > 0 ? ask(subject, before) : {};
  return lasting.flatMap(([part, answer]) => {
    const was = today[part];
    return was?.state === "holds" ? { answer, restedOn: was.by, whom: whomOf(answer, subject) } : [];
  });
}

const changesAnything = perPlanState((plan) =>
  [...plan.program.all(), ...plan.deployed.all()].some((each) => isChanged(plan, each)),
);

/** What a rule lists for its state checks. They run at the end of a program, before the steps that they `stop`, and in an audit. */
export const callbacksOf = (...checks: readonly Need<unknown>[]): Check[] => checks.flatMap(callbacksFor);

function callbacksFor<Subject>(definition: Need<Subject>): Check[] {
  const { subjects, newcomers, ask, stops = {} } = definition;
  const judge = (plan: Plan, old: readonly Subject[], fresh: readonly Subject[] = []): Finding[] =>
    findingsFor(plan, [
      ...old.flatMap((subject) => breachesOf(plan, definition, subject)),
      ...fresh.flatMap((subject) => breachesOfNew(plan, definition, subject)),
    ]);

  const atEnd = (plan: Plan): Finding[] => {
    const { before, after } = worldsOf(plan);
    return changesAnything(plan, undefined) ? judge(plan, subjects(before), newcomers?.(after)) : [];
  };

  const readsOf = remembered((_, plan: Plan) => {
    const { before } = worldsOf(plan);
    const reads = new Reads();
    const recorded = before.recordedIn(reads);
    const asked = new Set<unknown>(subjects(before));
    for (const subject of subjects(before)) reads.by(subject, () => ask(subject, recorded));
    return { reads, isSubject: (reader: unknown): reader is Subject => asked.has(reader) };
  });

  /** Asks only those whose answer rests on what this step touches, and tells only what this step is to blame for. */
  const beforeStep = (resource: Resource, plan: Plan): Finding[] => {
    // Those that refer to a thing which is made anew come later, and may follow it.
    if (
      !isChanged(plan, resource) ||
      (definition.awaitsUsers?.some((type) => type.is(resource)) && fateOf(plan, resource))
    )
      return [];
    const sides = [resource, plan.pairOf(resource).prior ?? []].flat();
    const { things } = worldsOf(plan).before;
    const { reads, isSubject } = readsOf(plan, plan);
    const touched = reads.readersOf(sides.flatMap((side) => [side.urn, ...things.headingsOf(side)]));
    return judge(plan, [...touched].filter(isSubject)).filter(
      (finding) => !finding.couldNotTell && sides.some(({ urn }) => urn === finding.resource.urn),
    );
  };

  const faults = (plan: Plan): Finding[] => {
    const world = auditedWorld(plan);
    return subjects(world).flatMap((subject) =>
      brokenIn(ask(subject, world)).flatMap(([, answer]) => {
        const { id, fault, cause, fix, onlyWarns } = answer;
        const whom = whomOf(answer, subject);
        const [resource] = whom;
        if (!fault || !resource || answer.couldNotTell) return [];
        return {
          id: typeof id === "string" ? id : id(resource),
          resource,
          consequence: fault(allNamed(plan, whom)),
          cause,
          fix,
          onlyWarns,
        };
      }),
    );
  };

  return [
    onProgram(atEnd),
    ...Object.entries(stops).map(([wait, types]) => ({
      ...onDeclared(types, beforeStep, wait as Wait),
      isOnlyEarly: true,
    })),
    onAudit(faults),
  ];
}
