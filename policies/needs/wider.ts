// What the rules find once a plan holds more than one stack's own resources.
import type { Resource } from "../model/resource";
import { groupBy } from "../plan/memo";
import type { Plan } from "../plan/plan";
import { lossOf } from "../plan/predict";
import {
  aboutLoss,
  type Check,
  type Finding,
  type Findings,
  isAbout,
  isWarning,
  type Rule,
  type Settings,
} from "../rule";
import { isChanged } from "./breach";

export interface Told {
  readonly policy: string;
  readonly finding: Finding;
}

const AS_SHIPPED: Settings = { options: new Set(), lists: {}, remediating: false };

function run(plan: Plan, check: Check, changed: readonly Resource[]): Findings[] {
  if (check.isOnlyEarly || check.on === "audit") return [];
  const resources = changed.filter((each) => isAbout(check, each));
  if (check.on === "declared")
    return resources.map((each) => (each.side === "desired" ? check.run(each, plan, AS_SHIPPED) : undefined));
  if (check.on !== "lost") return [check.run(plan, AS_SHIPPED)];
  return resources.map((each) => {
    const loss = each.side === "deployed" ? lossOf(plan, each) : undefined;
    return loss && aboutLoss(loss, check.run(loss, plan, AS_SHIPPED));
  });
}

const told = (policy: string, found: readonly Findings[]): Told[] =>
  found.flat().flatMap((finding) => (finding ? { policy, finding } : []));

/** Every finding about a change, whichever policies are on, as at the end of a preview. */
export function askRules(rules: readonly Rule[], plan: Plan): Told[] {
  const changed = [...plan.deployed.all(), ...plan.program.all()].filter(
    (each) => !each.inStack && isChanged(plan, each),
  );
  return rules
    .filter((rule) => rule.needsState && !rule.isIdle?.(AS_SHIPPED))
    .flatMap(({ name, checks }) =>
      told(
        name,
        checks.flatMap((check) => run(plan, check, changed)),
      ),
    );
}

/** Every finding about what is deployed. */
export const auditRules = (rules: readonly Rule[], plan: Plan): Told[] =>
  rules.flatMap(({ name, checks }) =>
    told(
      name,
      checks.map((check) => (check.on === "audit" ? check.run(plan, AS_SHIPPED) : undefined)),
    ),
  );

export const keyOf = ({ policy, finding }: Told): string => `${policy} ${finding.id} ${finding.resource.urn}`;

/** Those of `wide` that `narrow` lacks, only warns of, or tells without the resources that `isBeyond` picks. */
export function onlyIn(
  wide: readonly Told[],
  narrow: readonly Told[],
  isBeyond: (hit: Resource) => unknown,
): Told[] {
  const known = groupBy(narrow, keyOf);
  const fresh = wide.filter(
    (each) =>
      each.finding.hits?.some(isBeyond) ||
      !known.get(keyOf(each))?.some(({ finding }) => isWarning(each.finding) || !isWarning(finding)),
  );
  const blocking = new Set(
    fresh
      .filter(({ finding }) => !isWarning(finding))
      .map(({ policy, finding }) => `${policy} ${finding.resource.urn}`),
  );
  // Under one policy's name, the runner can no longer tell which of them folds under which.
  return fresh.filter(
    ({ finding }) => !finding.foldsUnder?.some((policy) => blocking.has(`${policy} ${finding.resource.urn}`)),
  );
}
