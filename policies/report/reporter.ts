import { joined, phrase, type Text } from "../formats/phrase";
import { inLanguage, plain, quotedIn } from "../formats/spelling";
import { typeAndName } from "../model/urn";
import type { Plan } from "../plan/plan";
import { stepOf } from "../plan/predict";
import { originOf } from "../plan/reasons";
import { type Finding, isWarning, type Rule } from "../rule";
import { pageAt } from "../run/pages";
import type { PolicyConfig } from "./config";
import { isFailure } from "./failure";
import { causeKey, fold, type Folded, MOST_FOR_A_CAUSE, MOST_SHOWN } from "./fold";
import type { Outcome } from "./outcome";
import { causeToWaive, findWaiver, type HeldWaiver, utcDay, type WaiverMatch } from "./waivers";
import { wayOf } from "./way";

const MOST_ALSO = 5;
const REFRESH_FIRST =
  "run `pulumi refresh`: an update was killed while it deleted this, so it may be gone. If it is still there,";

/** Turns one policy's findings into outcomes: waived, folded, and each given once. */
export class Reporter {
  private readonly seen = new Set<string>();
  private readonly counts = new Map<string, number>();
  private readonly held: Finding[] = [];
  private shown = 0;

  constructor(
    private readonly rule: Pick<Rule, "name" | "url">,
    private readonly config: PolicyConfig,
    private readonly waivers: readonly HeldWaiver[],
    private readonly now: () => number,
  ) {}

  /** A preview keeps the repeats of one cause, and what is past the cap, for its end. An update must stop each resource as it comes. */
  onResource(plan: Plan, findings: readonly Finding[]): Outcome[] {
    return this.fresh(findings).flatMap((finding) => {
      if (this.isWaived(plan, finding)) return this.outcomeOf(plan, finding);
      const count = (this.counts.get(causeKey(finding)) ?? 0) + 1;
      this.counts.set(causeKey(finding), count);
      if (plan.run.mode !== "update" && (count > MOST_FOR_A_CAUSE || this.shown >= MOST_SHOWN)) {
        this.held.push(finding);
        return [];
      }
      this.shown++;
      return this.outcomeOf(plan, finding);
    });
  }

  atEnd(plan: Plan, findings: readonly Finding[]): Outcome[] {
    const fresh = this.fresh(findings);
    const waived = new Set(fresh.filter((finding) => this.isWaived(plan, finding)));
    const standing = [...this.held.splice(0), ...fresh.filter((finding) => !waived.has(finding))];
    const folded = fold(
      plan,
      standing,
      Math.max(0, MOST_SHOWN - (plan.run.mode === "update" ? 0 : this.shown)),
    );
    return [...waived, ...folded].map((finding) => this.outcomeOf(plan, finding));
  }

  isWaived(plan: Plan, finding: Finding): boolean {
    return this.waiverOf(plan, finding).valid !== undefined;
  }

  blocks(plan: Plan, finding: Finding): boolean {
    return !isWarning(this.asConfigured(finding)) && !this.isWaived(plan, finding);
  }

  outcomeOf(plan: Plan, finding: Folded): Outcome {
    const { id, resource, cause, details, members, also = [] } = finding;
    const rest = also.length > MOST_ALSO ? [`And ${also.length - MOST_ALSO} more.`] : [];
    const consequence = joined(
      [joined([finding.consequence, ...also.slice(0, MOST_ALSO)], " Also: "), ...rest],
      " ",
    );
    const fix = fixOf(plan, finding);
    const runtime = plan.run.project?.runtime;
    // No member has a waiver, and one for their ancestor alone must not cover them.
    const { valid, expired } = this.waiverOf(plan, members?.[0] ?? finding);
    const unwaived = isWarning(finding) ? "warned" : isFailure(finding) ? "failed" : "reported";
    // The engine moves a violation on a departed resource to the root, where one exception would excuse them all.
    const staying = [resource, ...plan.ancestorsOf(resource)]
      .map((each) => plan.latest(each))
      .find(({ side }) => side === "desired");
    return {
      rule: this.rule.name,
      id,
      consequence: plain(consequence),
      cause: plain(cause),
      quoted: [
        ...(finding.quoted ?? []),
        ...[consequence, cause].flatMap((text) => quotedIn(text)),
        ...quotedIn(fix, runtime),
      ],
      details,
      status: valid ? "waived" : unwaived,
      couldNotTell: (!valid && finding.couldNotTell) || undefined,
      isSetupProblem: (!valid && finding.isSetupProblem) || undefined,
      members: members?.map((member) => typeAndName(member.resource.urn)),
      offer: finding.canBeDeliberate
        ? { cause: causeToWaive(plan, members ?? [finding]), stackDays: this.config.stackWaiverDays }
        : undefined,
      origin: finding.lost && originOf(plan, finding.lost)?.urn,
      resource: { urn: resource.urn, name: resource.name, type: resource.type },
      // Predicting the step may be what failed.
      step: isFailure(finding) ? "undecided" : stepOf(plan, resource).op,
      reportedOn: staying?.urn,
      fix: inLanguage(fix, runtime),
      waiver: valid ?? expired,
      more: this.rule.url ?? pageAt(`rules/${this.rule.name}.md`),
      way: wayOf(plan, finding),
    };
  }

  private waiverOf(plan: Plan, finding: Finding): WaiverMatch {
    return findWaiver(plan, this.waivers, finding, utcDay(this.now()));
  }

  /** A warning that blocks needs a way past it. */
  private asConfigured(finding: Finding): Finding {
    return this.config.blockOnWarnings && isWarning(finding)
      ? { ...finding, onlyWarns: false, couldNotTell: false, canBeDeliberate: true }
      : finding;
  }

  /** Those that have not been given yet. One that has may come again, with more that it causes. */
  private fresh(findings: readonly Finding[]): Finding[] {
    const isNew = (key: string): boolean => this.seen.size < this.seen.add(key).size;
    return findings
      .map((finding) => this.asConfigured(finding))
      .flatMap((finding) => {
        const key = JSON.stringify([
          finding.id,
          isWarning(finding),
          finding.resource.urn,
          finding.scope?.names,
        ]);
        const also = finding.also?.filter((consequence) => isNew(`${key} ${plain(consequence)}`));
        if (isNew(key)) return { ...finding, also };
        const [first, ...rest] = also ?? [];
        return first === undefined ? [] : { ...finding, consequence: phrase`Also: ${first}`, also: rest };
      });
  }
}

function fixOf(plan: Plan, { resource, fix, ifGone }: Finding): Text {
  if (plan.pairOf(resource).prior?.mayBeGone) return phrase`${REFRESH_FIRST} ${fix}`;
  return ifGone && plan.run.mode === "update" ? phrase`${fix} ${ifGone}` : fix;
}
