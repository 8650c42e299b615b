// Whether the rules that a security group keeps let through all that a lost one did. A group may lose thousands at once.
import { groupBy } from "../../model/group-by";
import { isOpaque, type Value } from "../../model/value";
import { type FirewallRule, isOpenToAll, portOf, takesAnyPort } from "./security-groups";

const ANY = "any";
const flowKey = (...parts: Value[]): string => JSON.stringify(parts);

/** An unknown peer may be any. */
const keysOfRule = (rule: FirewallRule): string[] =>
  (isOpenToAll(rule) || rule.peers.some(isOpaque) ? [ANY] : rule.peers).map((peer) =>
    flowKey(rule.direction, peer, takesAnyPort(rule) ? ANY : rule.protocol),
  );

/** In order, with those that touch joined into one. */
function rangesOf(rules: readonly FirewallRule[]): { from: number; reach: number }[] {
  const joined: { from: number; reach: number }[] = [];
  const sorted = rules
    .map(({ from, to }) => ({ from: portOf(from), to: portOf(to) }))
    .filter(({ from, to }) => !Number.isNaN(from + to))
    .sort((a, b) => a.from - b.from);
  for (const { from, to } of sorted) {
    const last = joined.at(-1);
    if (last && from <= last.reach + 1) last.reach = Math.max(last.reach, to);
    else joined.push({ from, reach: to });
  }
  return joined;
}

function reachFrom(ranges: ReturnType<typeof rangesOf>, port: number): number {
  let low = 0;
  let high = ranges.length;
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((ranges[middle]?.from ?? Infinity) <= port) low = middle + 1;
    else high = middle;
  }
  return ranges[low - 1]?.reach ?? -Infinity;
}

export function coverageBy(rules: readonly FirewallRule[]): (lost: FirewallRule) => boolean {
  const byKey = groupBy(
    rules.flatMap((rule) => keysOfRule(rule).map((key) => ({ key, rule }))),
    ({ key }) => key,
  );
  const coverage = new Map([...byKey].map(([key, alike]) => [key, rangesOf(alike.map(({ rule }) => rule))]));
  return (lost) =>
    [ANY, ...lost.peers].some(
      (peer) =>
        coverage.has(flowKey(lost.direction, peer, ANY)) ||
        (!takesAnyPort(lost) &&
          reachFrom(coverage.get(flowKey(lost.direction, peer, lost.protocol)) ?? [], portOf(lost.from)) >=
            portOf(lost.to)),
    );
}
