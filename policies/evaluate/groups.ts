// Findings with one cause are shown together, under one waiver. None is dropped, and no rule is quiet for another's sake.
import { plain } from "../formats/spelling";
import { groupBy } from "../model/group-by";
import type { Resource } from "../model/resource";
import type { Plan } from "../plan/plan";
import { originOf } from "../plan/reasons";
import { isFailure } from "../report/failure";
import { isWarning } from "../rule";
import type { Evaluated } from "./evaluate";

export class Groups {
  /** By the policy of its check and a resource. */
  private readonly leads = new Map<string, Evaluated[]>();

  /** The findings to report: each that another can be shown with has become a part of that one. */
  group(plan: Plan, evaluated: readonly Evaluated[]): Evaluated[] {
    for (const each of evaluated) this.record(plan, each);
    const nearest = new Map(evaluated.map((each) => [each, this.leadOf(plan, each)]));
    const outermost = (each: Evaluated, seen = new Set([each])): Evaluated => {
      const lead = nearest.get(each);
      return lead && !seen.has(lead) ? outermost(lead, seen.add(lead)) : each;
    };

    return [...groupBy(evaluated, (each) => outermost(each))].map(([lead, members]) => {
      const others = members.filter((each) => each !== lead).map(({ finding }) => finding.consequence);
      const also = [...new Map(others.map((text) => [plain(text), text])).values()];
      return also.length === 0 ? lead : { ...lead, finding: { ...lead.finding, also } };
    });
  }

  private record(plan: Plan, evaluated: Evaluated): void {
    const { policy, finding } = evaluated.origin;
    if (isFailure(finding)) return;
    for (const key of new Set(
      [finding.resource, finding.lost ?? []].flat().map((each) => leadKey(plan, policy, each)),
    )) {
      const known = this.leads.get(key);
      if (known) known.push(evaluated);
      else this.leads.set(key, [evaluated]);
    }
  }

  /** Advice never leads what would block, and a warning leads only another. */
  private leadOf(plan: Plan, { context, finding: shown, origin }: Evaluated): Evaluated | undefined {
    const { foldsUnder = [], resource, lost = resource } = origin.finding;
    if (foldsUnder.length === 0) return undefined;
    const wouldBlock = context.isMandatory && context.reporter.blocks(plan, shown);
    const canLead = (lead: Evaluated): boolean =>
      isWarning(lead.finding)
        ? !wouldBlock && isWarning(shown)
        : !wouldBlock || lead.context.isMandatory || lead.context.reporter.isWaived(plan, lead.finding);
    const causes = [lost, ...plan.ancestorsOf(lost), originOf(plan, lost) ?? []].flat();
    return foldsUnder
      .flatMap((policy) => causes.flatMap((cause) => this.leads.get(leadKey(plan, policy, cause)) ?? []))
      .find(canLead);
  }
}

const leadKey = (plan: Plan, policy: string, resource: Resource): string =>
  `${policy} ${plan.latest(resource).urn}`;
