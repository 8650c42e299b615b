import { parseUrn, typeAndName } from "../model/urn";
import { groupBy } from "../plan/memo";
import type { Plan } from "../plan/plan";
import { type Reasons, reasonsFor } from "../plan/reasons";
import type { Finding } from "../rule";
import type { Waiver } from "./config";
import { isFailure } from "./failure";

export const utcDay = (time: number): string => new Date(time).toISOString().slice(0, 10);

export const inDays = (time: number, days: number): string => utcDay(time + days * 24 * 60 * 60 * 1000);

/** One from the stack's own config covers the very resource that it names, and nothing under it. */
export type HeldWaiver = Waiver & { readonly isFromStack?: true };

export interface WaiverMatch {
  readonly valid?: HeldWaiver;
  readonly expired?: HeldWaiver;
}

/** A run has one stack, so the first resource that is asked about settles what a wildcard stands for. */
const indexes = new WeakMap<readonly HeldWaiver[], Map<string, HeldWaiver[]>>();

export function findWaiver(
  plan: Plan,
  waivers: readonly HeldWaiver[],
  finding: Finding,
  today: string,
): WaiverMatch {
  if (waivers.length === 0) return {};
  const { id, resource } = finding;
  const stack = parseUrn(resource.urn)?.stack ?? "";
  const byUrn = indexes.get(waivers) ?? groupBy(waivers, ({ urn }) => inStack(urn, stack));
  indexes.set(waivers, byUrn);
  let reasons: Reasons | undefined;
  const matching = [resource, ...plan.ancestorsOf(resource)]
    .flatMap(({ urn }) => byUrn.get(urn) ?? [])
    .filter((waiver) => (waiver.finding ?? id) === id && isAmongOnly(waiver, resource.urn))
    .filter(({ urn, isFromStack }) => !isFromStack || urn === resource.urn)
    .filter(({ cause }) => cause === undefined || covers(cause, (reasons ??= reasonsOf(plan, finding))));
  const valid = matching.find(({ expires }) => !expires || today <= expires);
  return valid ? { valid } : { expired: matching[0] };
}

function reasonsOf(plan: Plan, finding: Finding): Reasons {
  // Predicting the step may be what failed.
  const given = isFailure(finding) ? finding.id : finding.reason;
  return given ? { names: given.split(", "), isCertain: false } : reasonsFor(plan, finding.resource);
}

/** The `cause` of the waiver for these findings. */
export const causeToWaive = (plan: Plan, findings: readonly Finding[]): string =>
  [...new Set(findings.flatMap((finding) => reasonsOf(plan, finding).names))].join(", ") || "undecided";

/** A block that was unknown as a whole covers the inputs in it. */
function covers(cause: string, { names, isCertain }: Reasons): boolean {
  const waived = cause.split(",").map((name) => name.trim());
  const isWaived = (name: string): boolean => waived.some((each) => `${name}.`.startsWith(`${each}.`));
  return isCertain ? names.some(isWaived) : names.every(isWaived);
}

const listed = new WeakMap<Waiver, Set<string>>();

function isAmongOnly(waiver: Waiver, urn: string): boolean {
  if (!waiver.only) return true;
  if (!listed.has(waiver)) listed.set(waiver, new Set(waiver.only));
  return listed.get(waiver)?.has(typeAndName(urn)) === true;
}

/** The root resource is named `<project>-<stack>`, so there the wildcard may stand in the name as well. */
function inStack(urn: string, stack: string): string {
  if (!urn.startsWith("urn:pulumi:*::")) return urn;
  return urn
    .replace("*", () => stack)
    .replace(/(::pulumi:pulumi:Stack::.*-)\*$/, (_, start: string) => start + stack);
}
