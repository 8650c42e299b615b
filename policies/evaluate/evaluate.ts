// One evaluation: call each policy's checks, load what their answers lack, and give each finding to the policy that reports it.
import { queriesOfChanges } from "../inventory/queries";
import { queriesIn, type Reads } from "../inventory/reads";
import type { Query } from "../model/query";
import type { Resource } from "../model/resource";
import type { Plan } from "../plan/plan";
import { isFailure, misshapenFindings } from "../report/failure";
import { type Finding, isWarning, type Rule, type StateAccess } from "../rule";
import { couldNotTell, hypothesesOf } from "./hypotheses";
import type { RuleContext } from "./rule-context";
import { callsAtEnd, isSkipped } from "./timing";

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
async function loadSources(
  plan: Plan,
  asked: readonly Query[],
  contexts: readonly RuleContext[],
  state: StateAccess,
): Promise<Plan> {
  let loaded = plan;
  let queries: Query[] | undefined;
  for (const context of withSource(contexts)) {
    const given = loaded;
    state.progress?.set(context.rule.source?.activity ?? "");
    loaded =
      (await context.load(given, (source, settings) =>
        source.load(given, (queries ??= [...asked, ...queriesOfChanges(given)]), settings, state),
      )) ?? given;
    if (loaded !== given) queries = undefined;
  }
  return loaded === plan ? plan : loadSources(loaded, asked, contexts, state);
}

export interface Evaluation {
  /** The plan with what the sources have added. */
  readonly loaded: Plan;
  readonly evaluated: Evaluated[];
}

/** An answer that a source could change is asked again once that is loaded. With no such answer, each is asked once. */
export async function evaluateWithSources(
  plan: Plan,
  contexts: readonly RuleContext[],
  root: Resource,
  state: StateAccess,
): Promise<Evaluation> {
  let loaded = await loadSources(plan, [], contexts, state);
  for (;;) {
    const reads: Reads[] = [];
    const evaluated = evaluate(plan, loaded, contexts, root, reads);
    const asked = queriesIn(reads);
    const next = asked.length > 0 ? await loadSources(loaded, asked, contexts, state) : loaded;
    if (next === loaded) return { loaded, evaluated: [...evaluated, ...gapsIn(loaded, contexts)] };
    loaded = next;
  }
}

const gapsIn = (plan: Plan, contexts: readonly RuleContext[]): Evaluated[] =>
  withSource(contexts).flatMap((context) =>
    context.gapsIn(plan).map((finding) => asEvaluated(context, finding)),
  );

/** A user's own rule is promised the stack's resources, and no others. */
const seesSources = ({ needsState, isOwnStackOnly, watches }: Rule): boolean =>
  needsState === true && !isOwnStackOnly && !watches;

export const asEvaluated = (context: RuleContext, finding: Finding): Evaluated => ({
  context,
  finding,
  origin: { policy: context.rule.name, finding },
});

/** `loaded` is `plan` with what the sources have added. `reads` is given what the answers read that a source could change. */
function evaluate(
  plan: Plan,
  loaded: Plan,
  contexts: readonly RuleContext[],
  root: Resource,
  reads: Reads[] = [],
): Evaluated[] {
  const hypotheses = new Map([...new Set([plan, loaded])].map((each) => [each, hypothesesOf(each)]));
  const sources = withSource(contexts);
  return contexts.flatMap((context) => {
    const seen = seesSources(context.rule) ? loaded : plan;
    const findingsOn = (on: Plan): Finding[] => {
      const own = seesSources(context.rule) ? reads : undefined;
      const found = context.attempt(on, (check) => callsAtEnd(on, check, root), own);
      for (const each of found.flatMap((finding) => finding.reads ?? [])) own?.push(each);
      return found;
    };
    const findings = findingsOn(seen);
    const doubts = (hypotheses.get(seen) ?? []).flatMap((hypothesis) =>
      couldNotTell(hypothesis, findingsOn(hypothesis.plan)),
    );
    const misshapen = isSkipped(context.rule, plan) ? [] : misshapenFindings(plan, context.rule);
    const all = withoutWeaker([...findings, ...doubts, ...misshapen]);
    return all.flatMap((finding) =>
      seen === plan ? asEvaluated(context, finding) : assign(seen, sources, context, finding),
    );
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
      const claim = source?.claims?.(plan, each.finding);
      if (!source?.adopt || !claim) return each;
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
