import { phrase } from "../formats/phrase";
import { plain } from "../formats/spelling";
import { groupBy } from "../model/group-by";
import type { Resource } from "../model/resource";
import { withKind } from "../model/urn";
import type { Plan } from "../plan/plan";
import { type Finding, isWarning } from "../rule";

/** Up to here each finding stays on its own resource, where one of CrossGuard's exceptions can match it. */
export const MOST_FOR_A_CAUSE = 10;
export const MOST_SHOWN = 50;
const MOST_NAMED = 5;

/** One finding that may stand for many. */
export interface Folded extends Finding {
  readonly members?: readonly Finding[];
}

export const causeKey = (finding: Finding): string =>
  JSON.stringify([finding.id, plain(finding.cause), plain(finding.fix), isWarning(finding)]);

export const someNames = (resources: readonly Pick<Resource, "name" | "type">[]): string =>
  resources.slice(0, MOST_NAMED).map(withKind).join(", ") +
  (resources.length > MOST_NAMED ? " and others" : "");

/** One policy's findings, few enough to read and to fit in one answer to the engine. `room` is how many more may be shown. */
export function fold(plan: Plan, findings: readonly Finding[], room: number): Folded[] {
  const shown: Folded[] = [];
  const left: Finding[][] = [];
  for (const group of groupBy(findings, causeKey).values()) {
    const folded = group.length > MOST_FOR_A_CAUSE ? asOne(plan, group) : group;
    if (left.length > 0 || shown.length + folded.length > room) left.push(group);
    else shown.push(...folded);
  }
  const rest = asOne(plan, left.flat()).map((one) => ({
    ...one,
    cause: `these have other causes, and a policy stops listing after ${MOST_SHOWN} findings.`,
    fix: "fix those that are listed, and preview again.",
    canBeDeliberate: false,
  }));
  return [...shown, ...rest];
}

function asOne(plan: Plan, findings: readonly Finding[]): Folded[] {
  const [first, ...others] = findings;
  if (!first) return [];
  const more = `The same goes for ${others.length} more: ${someNames(others.map(({ resource }) => resource))}.`;
  return [
    {
      ...first,
      resource: commonAncestor(plan, findings) ?? first.resource,
      members: findings,
      consequence: others.length > 0 ? phrase`${first.consequence} ${more}` : first.consequence,
      onlyWarns: findings.every(isWarning),
      couldNotTell: findings.every(({ couldNotTell }) => couldNotTell),
    },
  ];
}

function commonAncestor(plan: Plan, findings: readonly Finding[]): Resource | undefined {
  const [first = [], ...others] = findings.map(({ resource }) => plan.ancestorsOf(resource));
  return first.find(({ urn }) => others.every((ancestors) => ancestors.some((each) => each.urn === urn)));
}
