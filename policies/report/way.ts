import { withKind } from "../model/urn";
import type { Plan } from "../plan/plan";
import { originOf } from "../plan/reasons";
import type { Finding } from "../rule";

/** From an edit of this stack to the harm in others. Each resource is named as in `Service "shop"`. */
export interface Way {
  /** The resource that is edited and then, if that is another, the one that it takes away. */
  readonly from: readonly string[];
  readonly to: readonly { readonly stack: string; readonly resource: string }[];
}

const MOST_HITS = 10;

export function wayOf(plan: Plan, { resource, lost, hits = [] }: Finding): Way | undefined {
  const to = [...new Set(hits)]
    .flatMap((hit) => (hit.inStack ? { stack: hit.inStack, resource: withKind(hit) } : []))
    .slice(0, MOST_HITS);
  if (to.length === 0) return undefined;
  const origin = (lost && originOf(plan, lost)) ?? resource;
  return { from: [...new Set([origin, resource].map(withKind))], to };
}
