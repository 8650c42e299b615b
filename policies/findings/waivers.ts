import { parseUrn, typeAndName } from "../model/urn";
import { groupBy } from "../plan/memo";
import type { Plan } from "../plan/plan";
import type { Finding } from "../rule";
import type { Waiver } from "./config";

export const utcDay = (time: number): string => new Date(time).toISOString().slice(0, 10);

export interface WaiverMatch {
  readonly valid?: Waiver;
  readonly expired?: Waiver;
}

/** A run has one stack, so the first resource that is asked about settles what a wildcard stands for. */
const indexes = new WeakMap<readonly Waiver[], Map<string, Waiver[]>>();

export function findWaiver(
  plan: Plan,
  waivers: readonly Waiver[],
  { id, resource }: Pick<Finding, "id" | "resource">,
  today: string,
): WaiverMatch {
  if (waivers.length === 0) return {};
  const stack = parseUrn(resource.urn)?.stack ?? "";
  const byUrn = indexes.get(waivers) ?? groupBy(waivers, ({ urn }) => inStack(urn, stack));
  indexes.set(waivers, byUrn);
  const matching = [resource, ...plan.ancestorsOf(resource)]
    .flatMap(({ urn }) => byUrn.get(urn) ?? [])
    .filter((waiver) => (waiver.finding ?? id) === id && isAmongOnly(waiver, resource.urn));
  const valid = matching.find(({ expires }) => !expires || today <= expires);
  return valid ? { valid } : { expired: matching[0] };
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
