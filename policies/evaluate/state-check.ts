// Compares the results of a state check before and after the update.
import { type Results, type Fail, type StateCheck, NOT_VISIBLE } from "../checks/check";
import { allNamed } from "../explain/loss";
import { Reads } from "../inventory/reads";
import { removalOf } from "../inventory/removals";
import { snapshotsOf, auditedSnapshot } from "../inventory/snapshot";
import type { Resource } from "../model/resource";
import { SEALED } from "../model/value";
import { isChanged } from "../plan/changed";
import { perPlanState, remembered } from "../plan/memo";
import type { Plan } from "../plan/plan";
import { ConfigMap } from "../providers/kubernetes/config";
import { type Check, type Finding, onProgram, onDeclared, type Wait, onAudit } from "../rule";
import { type Regression, findingsFor } from "./regression";

const failuresIn = (results: Results): [string, Fail][] =>
  Object.entries(results).filter((entry): entry is [string, Fail] => entry[1]?.state === "fail");

const affectedBy = (result: Fail, subject: unknown): readonly Resource[] =>
  result.affected ?? (typeof subject === "object" ? [subject as Resource] : []);

function regressionsOf<Subject>(
  plan: Plan,
  { evaluate, inGap }: StateCheck<Subject>,
  subject: Subject,
): Regression[] {
  const { before, after, midway } = snapshotsOf(plan);
  const lasting = failuresIn(evaluate(subject, after));
  const passing =
    lasting.length === 0 && inGap
      ? failuresIn(evaluate(subject, midway)).filter(([, { survivesGap }]) => !survivesGap)
      : [];
  if (lasting.length + passing.length === 0) return [];
  const today = evaluate(subject, before);
  // A part that only the result after has, as for a new reference, is a regression only if the subject had no fault before.
  const usual = failuresIn(today).length === 0 ? NOT_VISIBLE : undefined;
  return [...lasting, ...passing].flatMap(([part, result]) => {
    const was = today[part] ?? usual;
    if (!was || (was.state === "fail" && !(was.couldNotTell && !result.couldNotTell))) return [];
    if (result.couldNotTell && was.state !== "pass") return [];
    // If it was in doubt today, the harm is in doubt too. The cause is among what left it open.
    const isInDoubt = was.state === "fail";
    const restedOn = (was.by ?? []).filter((each) => each !== undefined);
    return {
      result: isInDoubt ? { ...result, ...result.ifInDoubt, couldNotTell: true } : result,
      restedOn,
      affected: affectedBy(result, subject),
      gap: passing.length > 0 ? inGap : undefined,
    };
  });
}

/** Only what the update takes from under a newcomer: one that would be broken today has lost nothing. */
function regressionsOfNew<Subject>(
  plan: Plan,
  { evaluate }: StateCheck<Subject>,
  subject: Subject,
): Regression[] {
  const { before, after } = snapshotsOf(plan);
  const lasting = failuresIn(evaluate(subject, after));
  const today = lasting.length > 0 ? evaluate(subject, before) : {};
  return lasting.flatMap(([part, result]) => {
    const was = today[part];
    return was?.state === "pass" ? { result, restedOn: was.by, affected: affectedBy(result, subject) } : [];
  });
}

/** State does not show the keys of a ConfigMap whose data is one secret, so an edit of them cannot be seen. */
const mayHideEdit = (resource: Resource): boolean =>
  ConfigMap.is(resource) && resource.inputs.data === SEALED;

const changesAnything = perPlanState((plan) =>
  [...plan.program.all(), ...plan.deployed.all()].some((each) => isChanged(plan, each) || mayHideEdit(each)),
);

/** What a rule lists for its state checks. They run at the end of a program, before the steps that they `stop`, and in an audit. */
export const callbacksOf = (...checks: readonly StateCheck<unknown>[]): Check[] =>
  checks.flatMap(callbacksFor);

function callbacksFor<Subject>(definition: StateCheck<Subject>): Check[] {
  const { subjects, newcomers, evaluate, stops = {} } = definition;
  const findingsOf = (plan: Plan, old: readonly Subject[], fresh: readonly Subject[] = []): Finding[] =>
    findingsFor(plan, [
      ...old.flatMap((subject) => regressionsOf(plan, definition, subject)),
      ...fresh.flatMap((subject) => regressionsOfNew(plan, definition, subject)),
    ]);

  const atEnd = (plan: Plan): Finding[] => {
    const { before, after } = snapshotsOf(plan);
    return changesAnything(plan, undefined) ? findingsOf(plan, subjects(before), newcomers?.(after)) : [];
  };

  const readsOf = remembered((_, plan: Plan) => {
    const { before } = snapshotsOf(plan);
    const reads = new Reads();
    const recorded = before.recordedIn(reads);
    const all = subjects(before);
    const asked = new Set<unknown>(all);
    for (const subject of all) reads.by(subject, () => evaluate(subject, recorded));
    return { reads, isSubject: (reader: unknown): reader is Subject => asked.has(reader) };
  });

  /** Asks only those whose answer rests on what this step touches, and tells only what this step is to blame for. */
  const beforeStep = (resource: Resource, plan: Plan): Finding[] => {
    // Those that refer to an object which is recreated come later, and may follow it.
    if (
      !isChanged(plan, resource) ||
      (definition.awaitsUsers?.some((type) => type.is(resource)) && removalOf(plan, resource))
    )
      return [];
    const sides = [resource, plan.pairOf(resource).prior ?? []].flat();
    const { inventory } = snapshotsOf(plan).before;
    const { reads, isSubject } = readsOf(plan, plan);
    const touched = reads.readersOf(sides.flatMap((side) => [side.urn, ...inventory.indexKeysOf(side)]));
    return findingsOf(plan, [...touched].filter(isSubject)).filter(
      (finding) => !finding.couldNotTell && sides.some(({ urn }) => urn === finding.resource.urn),
    );
  };

  const faults = (plan: Plan): Finding[] => {
    const snapshot = auditedSnapshot(plan);
    return subjects(snapshot).flatMap((subject) =>
      failuresIn(evaluate(subject, snapshot)).flatMap(([, result]) => {
        const { id, fault, cause, fix, onlyWarns } = result;
        const affected = affectedBy(result, subject);
        const [resource] = affected;
        if (!fault || !resource || result.couldNotTell) return [];
        return {
          id: typeof id === "string" ? id : id(resource),
          resource,
          consequence: fault(allNamed(plan, affected)),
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
