import { groupBy } from "../plan/memo";
import type { Waiver } from "./config";
import { someNames } from "./fold";
import type { Judged, Outcome } from "./outcome";
import { utcDay } from "./waivers";

const WEEK = 7 * 24 * 60 * 60 * 1000;

/** Names come from users. They must not move the cursor, forge a line or switch on the CLI's colour codes. */
export function printable(text: string): string {
  const escape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return text.replace(/[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]|<(?=\{%)/gu, escape);
}

const LONGEST_LIST = 50_000;

export function offeredWaiver(
  { id, resource, canBeDeliberate, members }: Judged,
  now: number,
): Waiver | undefined {
  if (!canBeDeliberate || (members?.join().length ?? 0) > LONGEST_LIST) return undefined;
  const only = members && { only: [...members] };
  return { urn: resource.urn, finding: id, reason: "", expires: utcDay(now + WEEK), ...only };
}

/** The text of a violation. */
export function layOut(outcome: Outcome & Judged, now: number): string {
  const { rule, waiver: expired } = outcome;
  const waiver = offeredWaiver(outcome, now);
  return [
    outcome.consequence,
    `Cause: ${outcome.cause}`,
    `Fix: ${outcome.fix}`,
    expired && `The waiver for this ("${expired.reason}") expired on ${expired.expires ?? ""}.`,
    waiver &&
      `If it is deliberate, add this, with a reason, to the "allow" list of "${rule}" in the policy config: ${JSON.stringify(waiver)}`,
    `More: ${outcome.more}`,
  ]
    .filter((line) => typeof line === "string")
    .map(printable)
    .join("\n");
}

/** The one line of an outcome that is no violation. */
function lineOf({ rule, resource, waiver, status, consequence, cause, fix, more }: Outcome & Judged): string {
  if (status !== "waived") return `${rule}: ${consequence} Cause: ${cause} Fix: ${fix} More: ${more}`;
  return `${rule} is waived for "${resource.name}"${waiver?.expires ? ` until ${waiver.expires}` : ""}: ${waiver?.reason ?? ""}`;
}

/** The lines for what is no violation. What the pack could not tell for one cause takes one line, whatever its policy. */
export function linesOf(outcomes: readonly (Outcome & Judged)[]): string[] {
  const groups = groupBy(outcomes, (outcome) => (outcome.couldNotTell ? outcome.cause : outcome));
  return [...groups.values()].flatMap(([first, ...others]) => {
    if (!first) return [];
    const byUrn = new Map(others.map(({ resource }) => [resource.urn, resource]));
    byUrn.delete(first.resource.urn);
    const more = byUrn.size > 0 ? ` The same goes for ${someNames([...byUrn.values()])}.` : "";
    return lineOf({ ...first, consequence: first.consequence + more });
  });
}
