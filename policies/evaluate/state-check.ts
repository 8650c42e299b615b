// Compares the results of a state check before and after the update.
import { type Fail, NOT_VISIBLE, type Results, type StateCheck } from "../checks/check";
import { allNamed } from "../explain/loss";
import { recording } from "../inventory/reads";
import { auditedSnapshot, snapshotsOf } from "../inventory/snapshot";
import type { DesiredResource, Resource } from "../model/resource";
import { isChanged } from "../plan/changed";
import { perPlanState, remembered } from "../plan/memo";
import type { Plan } from "../plan/plan";
import { hidesKeys } from "../providers/kubernetes/config";
import { type Check, type Finding, onAudit, onDeclared, onProgram } from "../rule";
import { mayBeFollowed, subjectsTouchedBy, waitBeforeStep } from "./before-step";
import { findingsFor, type Regression } from "./regression";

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

const changesAnything = perPlanState((plan) =>
  [...plan.program.all(), ...plan.deployed.all()].some((each) => isChanged(plan, each) || hidesKeys(each)),
);

/** What a rule lists for its state checks. They run at the end of a program, in an audit and, if urgent, before steps. */
export const callbacksOf = (...checks: readonly StateCheck<unknown>[]): Check[] =>
  checks.flatMap(callbacksFor);

/** Few answers fail, and only those are asked again, to learn what they read. */
function withReads(ask: () => Regression[]): Regression[] {
  if (ask().length === 0) return [];
  const [regressions, reads] = recording(ask);
  return regressions.map((regression) => ({ ...regression, reads }));
}

function callbacksFor<Subject>(definition: StateCheck<Subject>): Check[] {
  const { subjects, newcomers, evaluate, isUrgent, passesOver, waitsAfter = [] } = definition;

  const atEnd = (plan: Plan): Finding[] => {
    if (!changesAnything(plan, undefined)) return [];
    const { before, after } = snapshotsOf(plan);
    return findingsFor(plan, [
      ...subjects(before).flatMap((subject) => withReads(() => regressionsOf(plan, definition, subject))),
      ...(newcomers?.(after) ?? []).flatMap((subject) =>
        withReads(() => regressionsOfNew(plan, definition, subject)),
      ),
    ]);
  };

  const touchedBy = remembered((_, plan: Plan) => subjectsTouchedBy(plan, definition));
  /** Asks only those whose answer rests on what this step touches, and tells only what this step is to blame for. */
  const beforeStep = (resource: DesiredResource, plan: Plan): Finding[] => {
    if (waitsAfter.some((type) => type.is(resource)) || !isChanged(plan, resource)) return [];
    const prior = plan.priorOf(resource);
    const sides = [resource, prior ?? []].flat();
    if (sides.every((side) => passesOver?.(snapshotsOf(plan).before, side))) return [];
    const regressions = touchedBy(
      plan,
      plan,
    )(sides).flatMap((subject) =>
      withReads(() => regressionsOf(plan, definition, subject)).filter(({ result, reads }) =>
        // What a subject's own edit needs may come after it. Nothing that comes later undoes its own removal.
        subject === prior ? result.by?.includes(prior) : !(reads && mayBeFollowed(plan, resource, reads)),
      ),
    );
    return findingsFor(plan, regressions).filter(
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
          // The audit lists it under its own stack.
          consequence: fault(
            allNamed(
              plan,
              affected.map((each) => ({ ...each, inStack: undefined })),
            ),
          ),
          cause,
          fix,
          onlyWarns,
        };
      }),
    );
  };

  return [
    onProgram(atEnd),
    ...(isUrgent ? [{ ...onDeclared([], beforeStep, waitBeforeStep), isOnlyEarly: true }] : []),
    onAudit(faults),
  ];
}
