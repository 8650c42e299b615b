// What one run of Pulumi has shown, from its event log.
import type { Problem } from "../policies/model/explanation";
import { groupBy } from "../policies/model/group-by";
import type { Entry, Judged, Outcome } from "../policies/report/outcome";
import type { Config } from "./config";
import { blocks, type EventLog, keyOfEntry, keyOfEvent, keyOfOutcome } from "./event-log";
import { asOutcome, noticesOn } from "./own-pack";
import { summaryOf } from "./plan-summary";
import { type Applied, type Checked, isAboutState } from "./report";
import { sourcesOf } from "./sources";

const NOT_ENDED: Problem = {
  cause: "the pack's findings did not arrive whole.",
  fix: "check that some policy is on, and run `pulumi preview --policy-pack` to see them.",
};

const NO_GROUP: Problem = {
  cause: "no policy group runs this version of eks-guard, or a later one, on this stack.",
  fix: "add the stack to such a group, or run the command's own copy.",
};

/** Unreadable state that no policy reports or is waived for, as in a stack that shows no cluster any more. */
export function unreadState(entries: readonly Entry[]): Problem | undefined {
  const problem = entries.find((entry) => entry.status === "unread")?.problem;
  if (!problem || entries.some((entry) => "id" in entry && isAboutState(entry.rule, entry.id)))
    return undefined;
  return { ...problem, cause: `the deployed state could not be read: ${problem.cause}` };
}

/** What keeps a run that did not fail from counting as a check. */
export function gapIn({ entries, isDamaged }: EventLog): Problem | undefined {
  if (isDamaged || !entries.some(({ status }) => status === "ended")) return NOT_ENDED;
  return entries.find((entry) => entry.status === "incomplete")?.problem ?? unreadState(entries);
}

/** A check that this machine cannot run, and that could have blocked. */
export function setupProblemIn(entries: readonly Entry[], { policies }: Config): Problem | undefined {
  const outcome = entries
    .filter((entry) => "id" in entry)
    .find(({ rule, isSetupProblem }) => isSetupProblem && policies[rule]?.enforcementLevel !== "advisory");
  return outcome && { cause: outcome.cause, fix: outcome.fix };
}

export function checkedIn(
  log: EventLog,
  config: Config,
  failure: Problem | undefined,
  name: string,
): Checked {
  const { entries, violations, steps } = log;
  const outcomes = entries.filter((entry) => "id" in entry);
  const root = entries.find((entry) => entry.status === "ended")?.root;
  const own = new Set(outcomes.map(keyOfOutcome));
  const eventsByKey = groupBy(violations, keyOfEvent);
  const others = violations.filter((event) => !own.has(keyOfEvent(event)));
  const plain = new Map((config.own ? others : []).map((event) => [asOutcome(event), event]));
  const ran = entries.find((entry) => entry.status === "ended")?.policies;
  const notices = new Set(
    (config.own ? [] : others).map(
      ({ policyPackName, policyName, enforcementLevel }) =>
        `policy pack ${policyPackName} reports ${policyName} (${enforcementLevel}): see Pulumi's own output.`,
    ),
  );
  const applied = new Map<Outcome & Judged, Partial<Applied>>(
    outcomes.map((outcome) => {
      const events = eventsByKey.get(keyOfOutcome(outcome)) ?? [];
      const event = events.find(blocks) ?? events[0];
      const sources = sourcesOf(config, outcome.rule, outcome.packFolders, events);
      return [outcome, { level: event?.enforcementLevel, exceptions: event?.exceptions, sources }];
    }),
  );
  for (const [outcome, { enforcementLevel, exceptions }] of plain)
    applied.set(outcome, { level: enforcementLevel, exceptions });
  const isWhole = root !== undefined && !log.isDamaged;
  const lacksGroup = entries.length === 0 && Object.keys(config.policies).length === 0;
  return {
    name,
    entries: [
      ...entries,
      ...plain.keys(),
      ...noticesOn(
        config,
        ran,
        others.map(({ policyName }) => policyName),
      ),
      ...[...notices].map((text): Entry => ({ status: "notice", text })),
    ],
    // A block is why a run that reached its end has failed.
    problem:
      (isWhole && violations.some(blocks) ? undefined : failure) ??
      (lacksGroup ? NO_GROUP : gapIn(log)) ??
      setupProblemIn(entries, config),
    hasFailed: failure !== undefined,
    appliedTo: (outcome) => applied.get(outcome),
    isBlockedElsewhere: others.some(blocks),
    plan: isWhole ? summaryOf(steps) : undefined,
  };
}

/** A preview, with what its update found besides. */
export function withUpdate(preview: Checked, update: Checked): Checked {
  const said = new Set(preview.entries.map(keyOfEntry));
  return {
    ...preview,
    entries: [...preview.entries, ...update.entries.filter((entry) => !said.has(keyOfEntry(entry)))],
    problem: update.problem,
    appliedTo: (outcome) => preview.appliedTo?.(outcome) ?? update.appliedTo?.(outcome),
    isBlockedElsewhere: update.isBlockedElsewhere,
  };
}
