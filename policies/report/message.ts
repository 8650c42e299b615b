import { groupBy } from "../model/group-by";
import type { Waiver } from "./config";
import { someNames } from "./fold";
import type { Judged, Outcome } from "./outcome";
import { STACK_WAIVERS_KEY, type StackWaiver } from "./stack-waivers";
import { type HeldWaiver, inDays } from "./waivers";

const DAYS_OFFERED = 7;

/** Names come from users. They must not move the cursor, forge a line or switch on the CLI's colour codes. */
export function printable(text: string): string {
  const escape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return text.replace(/[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]|<(?=\{%)/gu, escape);
}

const LONGEST_LIST = 50_000;

export interface Offers {
  /** To paste, with a reason, into the policy's `allow` list or into the stack's own config. */
  readonly offeredWaiver?: Waiver;
  readonly offeredStackWaiver?: StackWaiver;
}

export function offersFor({ rule, id, resource, offer, members }: Outcome & Judged, now: number): Offers {
  if (!offer || (members?.join().length ?? 0) > LONGEST_LIST) return {};
  const waiver = { urn: resource.urn, finding: id, cause: offer.cause, reason: "" };
  const lasting = (days: number): { expires: string } => ({
    expires: inDays(now, Math.min(days, DAYS_OFFERED)),
  });
  return {
    offeredWaiver: { ...waiver, ...lasting(DAYS_OFFERED), ...(members && { only: [...members] }) },
    offeredStackWaiver:
      offer.stackDays > 0 && !members ? { policy: rule, ...waiver, ...lasting(offer.stackDays) } : undefined,
  };
}

/** Each offer, with the words that lead up to it. */
export function offerLines(
  policy: string,
  { offeredWaiver, offeredStackWaiver }: Offers,
): [string, string][] {
  const offers = [
    [
      `If it is deliberate, add this, with a reason, to the "allow" list of "${policy}" in the policy config:`,
      offeredWaiver,
    ],
    [
      `Or add this, with a reason, to the list ${STACK_WAIVERS_KEY} in the stack's own config:`,
      offeredStackWaiver,
    ],
  ] as const;
  return offers.flatMap(([words, waiver]) => (waiver ? [[words, JSON.stringify(waiver)]] : []));
}

/** The text of a violation. */
export function layOut(outcome: Outcome & Judged, now: number): string {
  const { rule, waiver: expired, details = [] } = outcome;
  return [
    outcome.consequence,
    `Cause: ${outcome.cause}`,
    `Fix: ${outcome.fix}`,
    expired && `The waiver for this ("${expired.reason}") expired on ${expired.expires ?? ""}.`,
    ...offerLines(rule, offersFor(outcome, now)).map((parts) => parts.join(" ")),
    ...details,
    `More: ${outcome.more}`,
  ]
    .filter((line) => typeof line === "string")
    .map(printable)
    .join("\n");
}

/** What follows "waived". */
export const termsOf = (waiver: HeldWaiver | undefined): string =>
  `${waiver?.isFromStack ? ` by ${STACK_WAIVERS_KEY}` : ""}${waiver?.expires ? ` until ${waiver.expires}` : ""}: ${waiver?.reason ?? ""}`;

/** The one line of an outcome that is no violation. */
function lineOf({ rule, resource, waiver, status, consequence, cause, fix, more }: Outcome & Judged): string {
  if (status !== "waived") return `${rule}: ${consequence} Cause: ${cause} Fix: ${fix} More: ${more}`;
  return `${rule} is waived for "${resource.name}"${termsOf(waiver)} (${consequence})`;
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
