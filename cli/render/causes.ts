import { groupBy } from "../../policies/model/group-by";
import type { ReportedOutcome } from "../report";

/** Two outcomes share a cause if they give it in the same words, or if one edit is behind both their losses. */
export function byCause(outcomes: readonly ReportedOutcome[]): ReportedOutcome[][] {
  const links = new Map<string, string>();
  const endOf = (key: string): string => {
    let end = key;
    for (let next = links.get(end); next !== undefined; next = links.get(end)) end = next;
    if (end !== key) links.set(key, end);
    return end;
  };
  for (const { cause, origin = cause } of outcomes)
    if (endOf(cause) !== endOf(origin)) links.set(endOf(origin), endOf(cause));
  return [...groupBy(outcomes, ({ cause }) => endOf(cause)).values()];
}
