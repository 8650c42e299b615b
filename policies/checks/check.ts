// A state check asks one snapshot about one subject. `evaluate/state-check.ts` compares its results before and after.
import type { Text } from "../formats/phrase";
import { idIn, type Reference } from "../inventory/identity";
import type { Snapshot } from "../inventory/snapshot";
import type { Explanation } from "../model/explanation";
import type { Resource } from "../model/resource";
import type { FieldsOf } from "../model/resource-set";
import type { ResourceType } from "../model/resource-type";
import { identityOf } from "../providers/kubernetes/object";
import type { Finding } from "../rule";

export interface Pass {
  readonly state: "pass" | "unknown";
  /** What it rests on. If it breaks, the cause is looked for among these. */
  readonly by: readonly Resource[];
}

export interface Fail extends Explanation, Pick<Finding, "onlyWarns" | "couldNotTell" | "foldsUnder"> {
  readonly state: "fail";
  /** The finding's id, which may depend on the resource whose step is the cause. */
  readonly id: string | ((culprit: Resource) => string);
  /** `who` names those affected. `edit` names the cause, as in `Deleting route "nat"`, and opens the sentence. */
  readonly consequence: (who: string, edit: string, culprit: Resource) => string;
  /** The same for an audit. Without it, a stack does not prove that the check fails today. */
  readonly fault?: (who: string) => string;
  /** Where it breaks, if that is known. `cause` and `fix` are for an edit: a loss has an explanation of its own. */
  readonly by?: readonly (Resource | undefined)[];
  /** Where else to look for the edit, if nothing that it rested on has changed. */
  readonly through?: readonly Resource[];
  readonly affected?: readonly Resource[];
  /** Adds to the fix of a loss, or replaces it. */
  readonly amendFix?: (fix: Text, culprit: Resource) => Text;
  /** `cause` and `fix` are for a loss too. */
  readonly explainsLoss?: boolean;
  /** An edit causes it, so `cause` and `fix` hold even if another edit replaces the same resource. */
  readonly isEdit?: boolean;
  /** It does no harm if it lasts only while a replacement is under way. */
  readonly survivesGap?: boolean;
  /** What it says if today's answer was "could not tell". */
  readonly ifInDoubt?: Pick<Fail, "consequence" | "fix" | "cause" | "explainsLoss">;
  /** No waiver is offered. */
  readonly isNeverMeant?: boolean;
  /** Only the first resource that is to blame gets a finding. */
  readonly blamesOne?: boolean;
}

export type Result = Pass | Fail;
/** One for each part of a check. A part that is left out does not apply. */
export type Results = Readonly<Record<string, Result | undefined>>;

export const pass = (...by: readonly (Resource | undefined)[]): Pass => ({
  state: "pass",
  by: by.filter((each) => each !== undefined),
});
/** It rests on a value that is unknown yet, or on something that no stack declares. */
export const NOT_VISIBLE: Pass = { state: "unknown", by: [] };
/** The explanation of an object that is lacking. The step that took it has a better one. */
export const GONE: Explanation = { cause: "it is gone.", fix: "put it back." };
export const fail = (result: Omit<Fail, "state">): Fail => ({ state: "fail", ...result });

/** For an audit: the subject names an object that its cluster does not have. */
export function absent(id: string, key: Reference | undefined, effect: string): Fail {
  const text = String(key);
  const object = `${text.replace(/^[^:]*:| .*/gs, "")} "${identityOf(idIn(text)).name}"`;
  const fault = (who: string): string => `The cluster has no ${object}, which ${who} names. ${effect}`;
  return fail({
    id,
    fault,
    consequence: fault,
    cause: "it was deleted, or its name is misspelt.",
    fix: "create it, or correct the name.",
  });
}

export interface StateCheck<Subject> {
  /** Of today's snapshot. */
  readonly subjects: (today: Snapshot) => readonly Subject[];
  /** What is new, and may take over from one of those. It counts only where today's snapshot would pass it. */
  readonly newcomers?: (after: Snapshot) => readonly Subject[];
  readonly evaluate: (subject: Subject, snapshot: Snapshot) => Results;
  /** What it means if it is broken only while a replacement is under way. By default, nothing. */
  readonly inGap?: "blocks" | "warns";
  /** The harm comes with the step, or cannot be undone. So an update is stopped before each step that its answer read. */
  readonly isUrgent?: boolean;
  /** What it reads only to pass over. Asking again before each of their steps would take quadratic time. */
  readonly passesOver?: (snapshot: Snapshot, resource: Resource) => boolean;
  /** But for steps of these types, which usually come before what makes up for them. */
  readonly waitsAfter?: readonly ResourceType[];
}

/** Only the check itself looks at its subjects, so a list of checks need not know their types. */
export const defineCheck = <Subject>(check: StateCheck<Subject>): StateCheck<unknown> =>
  check as StateCheck<unknown>;

/** A subject as one snapshot has it. A newcomer is put to every snapshot as it is. */
export const asIn = <R extends Resource>(snapshot: Snapshot, subject: R): R | undefined =>
  subject.side === "desired" ? subject : snapshot.now(subject);

export const everyOneOf = <const Types extends readonly ResourceType[]>(
  types: Types,
): Pick<StateCheck<Resource & FieldsOf<Types[number]>>, "subjects" | "newcomers"> => ({
  subjects: (today) => today.all(...types),
  newcomers: (after) => after.all(...types).filter(after.isNew),
});

/** The usual kind: asked of each resource of some types, for as long as it stays. */
export const ofEach = <const Types extends readonly ResourceType[]>(
  types: Types,
  evaluate: (subject: Resource & FieldsOf<Types[number]>, snapshot: Snapshot) => Results,
): Pick<StateCheck<Resource & FieldsOf<Types[number]>>, "subjects" | "newcomers" | "evaluate"> => ({
  ...everyOneOf(types),
  evaluate(subject, snapshot): Results {
    const now = asIn(snapshot, subject);
    return now ? evaluate(now, snapshot) : {};
  },
});

export const prefixed = (prefix: string, results: Results): Results =>
  Object.fromEntries(Object.entries(results).map(([part, result]) => [`${prefix} ${part}`, result]));
