// Whether the rules that a security group keeps let through all that a lost one did. A group may lose thousands at once.
import { contains, isOpaque, UNKNOWN, type Value } from "../model/value";
import { groupBy, perPlanState } from "../plan/memo";
import type { Plan } from "../plan/plan";
import { type FirewallRule, isAll, isOpenToAll, portOf, rulesAfter } from "./security-groups";

const ANY = "any";
const keyOf = (...parts: Value[]): string => JSON.stringify(parts);

/** An unknown peer, protocol or port may be any. */
const takesAnyPort = ({ protocol, from, to }: FirewallRule): boolean =>
  isAll(protocol) || contains([protocol, from, to], UNKNOWN);
const keyOfRule = (rule: FirewallRule): string =>
  keyOf(
    rule.direction,
    isOpaque(rule.peer) || isOpenToAll(rule) ? ANY : rule.peer,
    takesAnyPort(rule) ? ANY : rule.protocol,
  );

/** In the order of their first ports, each with the highest port that it or an earlier one reaches. */
function rangesOf(rules: readonly FirewallRule[]): { from: number; reach: number }[] {
  let reach = -Infinity;
  return rules
    .map(({ from, to }) => ({ from: portOf(from), to: portOf(to) }))
    .filter(({ from, to }) => !Number.isNaN(from + to))
    .sort((a, b) => a.from - b.from)
    .map(({ from, to }) => ({ from, reach: (reach = Math.max(reach, to)) }));
}

const coverageOf = perPlanState((plan, group: string) => {
  const byKey = groupBy(
    rulesAfter(plan, group).map(({ rule }) => rule),
    keyOfRule,
  );
  return new Map([...byKey].map(([key, rules]) => [key, rangesOf(rules)]));
});

function reachFrom(ranges: ReturnType<typeof rangesOf>, port: number): number {
  let [low, high] = [0, ranges.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if ((ranges[middle]?.from ?? Infinity) <= port) low = middle + 1;
    else high = middle;
  }
  return ranges[low - 1]?.reach ?? -Infinity;
}

export function isStillCovered(plan: Plan, group: string, lost: FirewallRule): boolean {
  const coverage = coverageOf(plan, group);
  const peers: Value[] = lost.peer === undefined ? [ANY] : [ANY, lost.peer];
  return peers.some(
    (peer) =>
      coverage.has(keyOf(lost.direction, peer, ANY)) ||
      reachFrom(coverage.get(keyOf(lost.direction, peer, lost.protocol)) ?? [], portOf(lost.from)) >=
        portOf(lost.to),
  );
}
