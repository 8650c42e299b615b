import { isFailure } from "./failure";
import { groupBy } from "../model/group-by";
import { parseUrn, typeAndName } from "../model/urn";
import type { Plan } from "../plan/plan";
import { type Reasons, reasonsFor } from "../plan/reasons";
import type { Finding } from "../rule";
import type { Waiver } from "./config";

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
    .filter((waiver) => coversScope(waiver, finding))
    .filter(({ cause }) => cause === undefined || covers(cause, (reasons ??= reasonsOf(plan, finding))));
  const valid = matching.find(({ expires }) => !expires || today <= expires);
  return valid ? { valid } : { expired: matching[0] };
}

function reasonsOf(plan: Plan, finding: Finding): Reasons {
  // Predicting the step may be what failed.
  const given = isFailure(finding) ? finding.id : finding.reason;
  return given ? { names: given.split(", "), possible: [] } : reasonsFor(plan, finding.resource);
}

/** The `cause` of the waiver for these findings. */
export function causeToWaive(plan: Plan, findings: readonly Finding[]): string {
  const causes = findings
    .map((finding) => reasonsOf(plan, finding))
    .flatMap(({ names, possible }) => [...names, ...possible]);
  const scopes = findings.flatMap(({ scope }) => scope?.names ?? []);
  return [...new Set([...(causes.length > 0 ? causes : ["undecided"]), ...scopes])].join(", ");
}

const namesIn = (cause = ""): string[] => cause.split(",").map((name) => name.trim());

/** Every cause must be waived. A block that was unknown as a whole covers the inputs in it. */
function covers(cause: string, { names }: Reasons): boolean {
  const waived = namesIn(cause);
  return names.every((name) => waived.some((each) => `${name}.`.startsWith(`${each}.`)));
}

/** A waiver that names a finding and no namespace, stack or field applies only while it can mean one. */
function coversScope(waiver: Waiver, { scope }: Finding): boolean {
  if (!scope) return true;
  const waived = namesIn(waiver.cause).filter((name) => /^(?:namespace|stack|field) /.test(name));
  if (waived.length > 0) return scope.names.every((name) => waived.includes(name));
  return waiver.finding === undefined || !scope.isAmbiguous;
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
