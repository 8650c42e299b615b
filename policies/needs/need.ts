// A need is a question put to one world. Asked of the world before and the world after, it shows what an update breaks.
import { allNamed } from "../explain/loss-story";
import type { Resource } from "../model/resource";
import type { FieldsOf } from "../model/resource-set";
import type { ResourceType } from "../model/resource-type";
import { isChanged } from "../plan/changed";
import { perPlanState, remembered } from "../plan/memo";
import type { Plan } from "../plan/plan";
import { type Check, type Finding, onAudit, onDeclared, onProgram, type Story, type Wait } from "../rule";
import { fateOf } from "../world/after";
import { Reads } from "../world/reads";
import { auditedWorld, type World, worldsOf } from "../world/world";
import { type Breach, findingsFor } from "./breach";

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
  /** `plan` is for wording alone. */
  readonly ask: (subject: Subject, world: World, plan: Plan) => Answers;
  /** What it means if it is broken only while a replacement is under way. By default, nothing. */
  readonly inGap?: "blocks" | "warns";
  /** The types whose steps it may judge before the program has ended, with what each waits for. */
  readonly stops?: Partial<Record<Wait, readonly ResourceType[]>>;
  /** Those of them that it judges early only for an edit in place. */
  readonly awaitsUsers?: readonly ResourceType[];
}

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
  ask: (subject: Resource & FieldsOf<Types[number]>, world: World, plan: Plan) => Answers,
): Pick<Need<Resource & FieldsOf<Types[number]>>, "subjects" | "newcomers" | "ask"> => ({
  ...everyOneOf(types),
  ask(subject, world, plan): Answers {
    const now = asIn(world, subject);
    return now ? ask(now, world, plan) : {};
  },
});

export const prefixed = (prefix: string, answers: Answers): Answers =>
  Object.fromEntries(Object.entries(answers).map(([part, answer]) => [`${prefix} ${part}`, answer]));

const brokenIn = (answers: Answers): [string, Broken][] =>
  Object.entries(answers).filter((entry): entry is [string, Broken] => entry[1]?.state === "broken");

const whomOf = (answer: Broken, subject: unknown): readonly Resource[] =>
  answer.whom ?? (typeof subject === "object" ? [subject as Resource] : []);

function breachesOf<Subject>(plan: Plan, { ask, inGap }: Need<Subject>, subject: Subject): Breach[] {
  const { before, after, midway } = worldsOf(plan);
  const lasting = brokenIn(ask(subject, after, plan));
  const passing =
    lasting.length === 0 && inGap
      ? brokenIn(ask(subject, midway, plan)).filter(([, { survivesGap }]) => !survivesGap)
      : [];
  if (lasting.length + passing.length === 0) return [];
  const today = ask(subject, before, plan);
  // A part that is new counts as held, unless the others do not hold either.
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
  const lasting = brokenIn(ask(subject, after, plan));
  const today = lasting.length > 0 ? ask(subject, before, plan) : {};
  return lasting.flatMap(([part, answer]) => {
    const was = today[part];
    return was?.state === "holds" ? { answer, restedOn: was.by, whom: whomOf(answer, subject) } : [];
  });
}

const changesAnything = perPlanState((plan) =>
  [...plan.program.all(), ...plan.deployed.all()].some((each) => isChanged(plan, each)),
);

/** The checks that ask a need at the end of a program, before the steps that it `stops`, and in an audit. */
export function need<Subject>(definition: Need<Subject>): Check[] {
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
    for (const subject of subjects(before)) reads.by(subject, () => ask(subject, recorded, plan));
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
      brokenIn(ask(subject, world, plan)).flatMap(([, answer]) => {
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
