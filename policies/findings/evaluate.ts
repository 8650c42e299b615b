// One evaluation: load the sources, call each policy's checks once, and give each finding to the policy that reports it.
import { Resource } from "../model/resource";
import type { Plan } from "../plan/plan";
import { type Finding, isWarning, type Rule, type StateAccess } from "../rule";
import { couldNotTell, fearsOf } from "./doubts";
import { misshapenFindings, isFailure } from "./failure";
import type { Seat } from "./seat";
import { callsAtEnd, isSkipped, repeatedCalls } from "./timing";

export interface Evaluated {
  /** The policy that reports it. */
  readonly seat: Seat;
  /** As that policy reports it, on a resource of this stack. */
  readonly finding: Finding;
  /** The policy whose check gave it, and the finding as it was given. */
  readonly origin: { readonly policy: string; readonly finding: Finding };
}

/** Sources take turns in the order of their names, so that the order of the policies changes nothing. */
const withSource = (seats: readonly Seat[]): Seat[] =>
  seats
    .filter(({ rule, settings }) => rule.source && settings)
    .sort((a, b) => a.rule.name.localeCompare(b.rule.name));

/** One source may bring what another has to open, as another stack brings its releases. */
export async function loadSources(plan: Plan, seats: readonly Seat[], state: StateAccess): Promise<Plan> {
  let loaded = plan;
  for (const seat of withSource(seats))
    loaded = (await seat.load(loaded, (source, settings) => source.load(loaded, settings, state))) ?? loaded;
  return loaded === plan ? plan : loadSources(loaded, seats, state);
}

/** A user's own rule is promised the stack's resources, and no others. */
const seesSources = ({ needsState, isOwnStackOnly, watches }: Rule): boolean =>
  needsState === true && !isOwnStackOnly && !watches;

export const asEvaluated = (seat: Seat, finding: Finding): Evaluated => ({
  seat,
  finding,
  origin: { policy: seat.rule.name, finding },
});

/** `loaded` is `plan` with what the sources have added. */
export function evaluate(plan: Plan, loaded: Plan, seats: readonly Seat[], root: Resource): Evaluated[] {
  const fears = new Map([...new Set([plan, loaded])].map((each) => [each, fearsOf(each)]));
  const sources = withSource(seats);
  return seats.flatMap((seat) => {
    const seen = seesSources(seat.rule) ? loaded : plan;
    const findingsOn = (on: Plan): Finding[] => seat.attempt(on, (check) => callsAtEnd(on, check, root));
    const findings = findingsOn(seen);
    const doubts = (fears.get(seen) ?? []).flatMap((fear) =>
      couldNotTell(fear, findingsOn(fear.plan), findings),
    );
    const misshapen = isSkipped(seat.rule, plan) ? [] : misshapenFindings(plan, seat.rule);
    const all = withoutWeaker([...findings, ...doubts, ...misshapen]);
    if (seen === plan) return all.map((finding) => asEvaluated(seat, finding));
    const repeated = seat.attempt(seen, (check) => repeatedCalls(seen, check));
    return [
      ...all.flatMap((finding) => assign(seen, sources, seat, finding)),
      ...repeated
        .flatMap((finding) => assign(seen, sources, seat, finding))
        .filter((each) => each.seat !== seat),
    ];
  });
}

/** What a source holds for one resource, before that resource's step. Only what is sure stops an update. */
export function evaluateBeforeStep(part: Plan, seats: readonly Seat[], resource: Resource): Evaluated[] {
  return evaluate(
    part,
    part,
    seats.filter(({ rule }) => seesSources(rule)),
    resource,
  )
    .filter(({ finding }) => finding.resource.renderedBy && !isWarning(finding))
    .flatMap(({ seat, finding }) => assign(part, withSource(seats), seat, finding));
}

/** A warning adds nothing to the same finding as a violation. */
function withoutWeaker(findings: readonly Finding[]): Finding[] {
  const findingKey = ({ id, resource }: Finding): string => `${id} ${resource.urn}`;
  const certain = new Set(findings.filter((finding) => !isWarning(finding)).map(findingKey));
  return findings.filter((finding) => !isWarning(finding) || !certain.has(findingKey(finding)));
}

/** A finding belongs to the policy of its check, unless a source claims it. A waiver under its own policy lifts it either way. */
function assign(plan: Plan, sources: readonly Seat[], seat: Seat, finding: Finding): Evaluated[] {
  const origin = { policy: seat.rule.name, finding };
  const relocated = (given: Finding): Finding =>
    sources.reduce((each, { rule }) => rule.source?.relocate(plan, each) ?? each, given);
  const own = { seat, finding: relocated(finding), origin };
  if (isFailure(finding) || (!seat.rule.source && seat.reporter.isWaived(plan, own.finding))) return [own];

  // The first source is the nearest to the edit. Each later one may take the finding on from there.
  let assigned: Evaluated[] = [{ seat, finding, origin }];
  for (const other of sources) {
    const { source } = other.rule;
    assigned = assigned.flatMap((each) => {
      const claim = source?.claims(plan, each.finding);
      if (!source || !claim) return each;
      const adopted = { seat: other, finding: source.adopt(plan, each.finding), origin };
      // More evidence must not make milder what the config blocks as a warning.
      const staysToo =
        other !== each.seat && (claim === "too" || (each.seat.config.blockOnWarnings && !other.isMandatory));
      return staysToo ? [each, adopted] : adopted;
    });
  }
  return assigned.map((each) => ({
    ...each,
    finding: relocated(
      each.seat === seat ? each.finding : { ...each.finding, id: `need:${origin.policy}:${each.finding.id}` },
    ),
  }));
}
