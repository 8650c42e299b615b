// A state check asks one snapshot about one subject. `evaluate/state-check.ts` compares its results before and after.
import type { Resource } from "../model/resource";
import type { FieldsOf } from "../model/resource-set";
import type { ResourceType } from "../model/resource-type";
import { type Finding, type Story, type Wait } from "../rule";
import { type World } from "../world/world";

export interface Holds {
  readonly state: "holds" | "unseen";
  /** What it rests on. If it breaks, the cause is looked for among these. */
  readonly by: readonly Resource[];
}

export interface Broken extends Story, Pick<Finding, "onlyWarns" | "couldNotTell" | "foldsUnder"> {
  readonly state: "broken";
  /** The finding's id, which may depend on the resource whose step is the cause. */
  readonly id: string | ((culprit: Resource) => string);
  /** The consequence. `who` names those whose need it is. */
  readonly says: (who: string, culprit: Resource) => string;
  /** The same for an audit. Without it, a stack does not prove that the need is broken today. */
  readonly fault?: (who: string) => string;
  /** Where it breaks, if that is known. `cause` and `fix` are for an edit: a loss has a story of its own. */
  readonly by?: readonly (Resource | undefined)[];
  /** Where else to look for the edit, if nothing that it rested on has changed. */
  readonly through?: readonly Resource[];
  readonly whom?: readonly Resource[];
  /** Adds to the fix of a loss, or replaces it. */
  readonly mend?: (fix: string, culprit: Resource) => string;
  /** `cause` and `fix` are for a loss too. */
  readonly ownsStory?: boolean;
  /** An edit causes it, so `cause` and `fix` hold even if another edit replaces the same resource. */
  readonly isEdit?: boolean;
  /** It does no harm if it lasts only while a replacement is under way. */
  readonly survivesGap?: boolean;
  /** What it says if today's answer was "could not tell". */
  readonly ifInDoubt?: Pick<Broken, "says" | "fix" | "cause" | "ownsStory">;
  /** No waiver is offered. */
  readonly isNeverMeant?: boolean;
  /** Only the first resource that is to blame gets a finding. */
  readonly blamesOne?: boolean;
}

export type Answer = Holds | Broken;
/** One for each part of a need. A part that is left out does not apply. */
export type Answers = Readonly<Record<string, Answer | undefined>>;

export const holds = (...by: readonly (Resource | undefined)[]): Holds => ({
  state: "holds",
  by: by.filter((each) => each !== undefined),
});
/** It rests on a value that is unknown yet, or on something that no stack declares. */
export const UNSEEN: Holds = { state: "unseen", by: [] };
/** The story of a thing that is lacking. The step that took it has a better one. */
export const GONE: Story = { cause: "it is gone.", fix: "put it back." };
export const broken = (answer: Omit<Broken, "state">): Broken => ({ state: "broken", ...answer });

export interface Need<Subject> {
  /** Of today's world. */
  readonly subjects: (today: World) => readonly Subject[];
  /** What is new, and may take over from one of those. It counts only where today's world would meet its need. */
  readonly newcomers?: (after: World) => readonly Subject[];
  readonly ask: (subject: Subject, world: World) => Answers;
  /** What it means if it is broken only while a replacement is under way. By default, nothing. */
  readonly inGap?: "blocks" | "warns";
  /** The types whose steps it may judge before the program has ended, with what each waits for. */
  readonly stops?: Partial<Record<Wait, readonly ResourceType[]>>;
  /** Those of them that it judges early only for an edit in place. */
  readonly awaitsUsers?: readonly ResourceType[];
}

/** Only the check itself looks at its subjects, so a list of checks need not know their types. */
export const defineCheck = <Subject>(check: Need<Subject>): Need<unknown> => check as Need<unknown>;

/** A subject as one world has it. A newcomer is put to every world as it is. */
export const asIn = <R extends Resource>(world: World, subject: R): R | undefined =>
  subject.side === "desired" ? subject : world.now(subject);

export const everyOneOf = <const Types extends readonly ResourceType[]>(
  types: Types,
): Pick<Need<Resource & FieldsOf<Types[number]>>, "subjects" | "newcomers"> => ({
  subjects: (today) => today.all(...types),
  newcomers: (after) => after.all(...types).filter(after.isNew),
});

/** The usual kind: asked of each resource of some types, for as long as it stays. */
export const ofEach = <const Types extends readonly ResourceType[]>(
  types: Types,
  ask: (subject: Resource & FieldsOf<Types[number]>, world: World) => Answers,
): Pick<Need<Resource & FieldsOf<Types[number]>>, "subjects" | "newcomers" | "ask"> => ({
  ...everyOneOf(types),
  ask(subject, world): Answers {
    const now = asIn(world, subject);
    return now ? ask(now, world) : {};
  },
});

export const prefixed = (prefix: string, answers: Answers): Answers =>
  Object.fromEntries(Object.entries(answers).map(([part, answer]) => [`${prefix} ${part}`, answer]));
