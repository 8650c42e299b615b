// No rule is quiet for another's sake. The runner leaves out a finding whose story another has really told.
import type { Resource } from "../model/resource";
import type { Plan } from "../plan/plan";
import { originOf } from "../plan/reasons";
import { type Finding, isWarning } from "../rule";
import { isFailure } from "./failure";

const WARNED = " warned";

export class Roots {
  /** For a policy and a resource: whether its finding there is enough to settle a finding that blocks. */
  private readonly told = new Map<string, boolean>();

  /** `isFinal`: the finding blocks, or someone has waived it. */
  record(plan: Plan, policy: string, finding: Finding, isFinal: boolean): void {
    if (isFailure(finding)) return;
    for (const resource of [finding.resource, finding.lost ?? []].flat()) {
      const key = keyOf(plan, policy, resource) + (isWarning(finding) ? WARNED : "");
      this.told.set(key, isFinal || this.told.get(key) === true);
    }
  }

  /** Advice never takes the place of a block. */
  tells(plan: Plan, finding: Finding, wouldBlock: boolean): boolean {
    const { foldsUnder = [], resource, lost = resource } = finding;
    if (foldsUnder.length === 0) return false;
    const roots = [lost, ...plan.ancestorsOf(lost), originOf(plan, lost) ?? []].flat();
    return foldsUnder.some((policy) =>
      roots.some((root) => {
        const isFinal = this.told.get(keyOf(plan, policy, root));
        const isWarnedOf = isWarning(finding) && this.told.has(keyOf(plan, policy, root) + WARNED);
        return isFinal === true || (!wouldBlock && (isFinal === false || isWarnedOf));
      }),
    );
  }
}

const keyOf = (plan: Plan, policy: string, resource: Resource): string =>
  `${policy} ${plan.latest(resource).urn}`;
