// One evaluation: load the sources, call each policy's checks once, and give each finding to the policy that reports it.
import type { Resource } from "../model/resource";
import type { Plan } from "../plan/plan";
import { type Finding, isWarning, type Rule, type StateAccess } from "../rule";
import { misshapenFindings, isFailure } from "../report/failure";
import { couldNotTell, hypothesesOf } from "./hypotheses";
import type { RuleContext } from "./rule-context";
import { callsAtEnd, isSkipped, repeatedCalls } from "./timing";

export interface Evaluated {
  /** The policy that reports it. */
  readonly context: RuleContext;
  /** As that policy reports it, on a resource of this stack. */
  readonly finding: Finding;
  /** The policy whose check gave it, and the finding as it was given. */
  readonly origin: { readonly policy: string; readonly finding: Finding };
}

/** Sources take turns in the order of their names, so that the order of the policies changes nothing. */
const withSource = (contexts: readonly RuleContext[]): RuleContext[] =>
  contexts
    .filter(({ rule, settings }) => rule.source && settings)
    .sort((a, b) => a.rule.name.localeCompare(b.rule.name));

/** One source may bring what another has to open, as another stack brings its releases. */
export async function loadSources(
  plan: Plan,
  contexts: readonly RuleContext[],
  state: StateAccess,
): Promise<Plan> {
  let loaded = plan;
  for (const context of withSource(contexts))
    loaded =
      (await context.load(loaded, (source, settings) => source.load(loaded, settings, state))) ?? loaded;
  return loaded === plan ? plan : loadSources(loaded, contexts, state);
}

/** A user's own rule is promised the stack's resources, and no others. */
const seesSources = ({ needsState, isOwnStackOnly, watches }: Rule): boolean =>
  needsState === true && !isOwnStackOnly && !watches;

export const asEvaluated = (context: RuleContext, finding: Finding): Evaluated => ({
  context,
  finding,
  origin: { policy: context.rule.name, finding },
});

/** `loaded` is `plan` with what the sources have added. */
export function evaluate(
  plan: Plan,
  loaded: Plan,
  contexts: readonly RuleContext[],
  root: Resource,
): Evaluated[] {
  const hypotheses = new Map([...new Set([plan, loaded])].map((each) => [each, hypothesesOf(each)]));
  const sources = withSource(contexts);
  return contexts.flatMap((context) => {
    const seen = seesSources(context.rule) ? loaded : plan;
    const findingsOn = (on: Plan): Finding[] => context.attempt(on, (check) => callsAtEnd(on, check, root));
    const findings = findingsOn(seen);
    const doubts = (hypotheses.get(seen) ?? []).flatMap((hypothesis) =>
      couldNotTell(hypothesis, findingsOn(hypothesis.plan)),
    );
    const misshapen = isSkipped(context.rule, plan) ? [] : misshapenFindings(plan, context.rule);
    const all = withoutWeaker([...findings, ...doubts, ...misshapen]);
    if (seen === plan) return all.map((finding) => asEvaluated(context, finding));
    const repeated = context.attempt(seen, (check) => repeatedCalls(seen, check));
    return [
      ...all.flatMap((finding) => assign(seen, sources, context, finding)),
      ...repeated
        .flatMap((finding) => assign(seen, sources, context, finding))
        .filter((each) => each.context !== context),
    ];
  });
}

/** What a source holds for one resource, before that resource's step. Only what is sure stops an update. */
export function evaluateBeforeStep(
  part: Plan,
  contexts: readonly RuleContext[],
  resource: Resource,
): Evaluated[] {
  return evaluate(
    part,
    part,
    contexts.filter(({ rule }) => seesSources(rule)),
    resource,
  )
    .filter(({ finding }) => finding.resource.renderedBy && !isWarning(finding))
    .flatMap(({ context, finding }) => assign(part, withSource(contexts), context, finding));
}

/** A warning adds nothing to the same finding as a violation. */
function withoutWeaker(findings: readonly Finding[]): Finding[] {
  const findingKey = ({ id, resource }: Finding): string => `${id} ${resource.urn}`;
  const certain = new Set(findings.filter((finding) => !isWarning(finding)).map(findingKey));
  return findings.filter((finding) => !isWarning(finding) || !certain.has(findingKey(finding)));
}

/** A finding belongs to the policy of its check, unless a source claims it. A waiver under its own policy lifts it either way. */
function assign(
  plan: Plan,
  sources: readonly RuleContext[],
  context: RuleContext,
  finding: Finding,
): Evaluated[] {
  const origin = { policy: context.rule.name, finding };
  const relocated = (given: Finding): Finding =>
    sources.reduce((each, { rule }) => rule.source?.relocate(plan, each) ?? each, given);
  const own = { context, finding: relocated(finding), origin };
  if (isFailure(finding) || (!context.rule.source && context.reporter.isWaived(plan, own.finding)))
    return [own];

  // The first source is the nearest to the edit. Each later one may take the finding on from there.
  let assigned: Evaluated[] = [{ context, finding, origin }];
  for (const other of sources) {
    const { source } = other.rule;
    assigned = assigned.flatMap((each) => {
      const claim = source?.claims(plan, each.finding);
      if (!source || !claim) return each;
      const adopted = { context: other, finding: source.adopt(plan, each.finding), origin };
      // More evidence must not make milder what the config blocks as a warning.
      const staysToo =
        other !== each.context &&
        (claim === "too" || (each.context.config.blockOnWarnings && !other.isMandatory));
      return staysToo ? [each, adopted] : adopted;
    });
  }
  return assigned.map((each) => ({
    ...each,
    finding: relocated(
      each.context === context
        ? each.finding
        : { ...each.finding, id: `need:${origin.policy}:${each.finding.id}` },
    ),
  }));
}
