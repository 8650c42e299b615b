// When a check runs: as soon as nothing later can change its verdict, and in an update never for what its preview judged.
import { phrase } from "../formats/phrase";
import type { DesiredResource, Resource } from "../model/resource";
import type { ResourceType } from "../model/resource-type";
import { isChanged } from "../plan/changed";
import type { Plan } from "../plan/plan";
import { lossOf, upstreamOf } from "../plan/predict";
import type { Replace } from "../plan/step";
import { mayBeSkipped } from "../plan/targets";
import { mayHaveBeenUnknown } from "../plan/unknowns";
import {
  aboutLoss,
  type Check,
  type Findings,
  isAbout,
  type Rule,
  type Settings,
  type Source,
  type Wait,
} from "../rule";

/** One call of a check, and the resource to blame if it throws. */
export interface Call {
  readonly resource: Resource;
  readonly run: (settings: Settings) => Findings;
}

const isOfResources = (check: Check): check is Extract<Check, { on: "declared" | "lost" }> =>
  check.on === "declared" || check.on === "lost";

const waitOf = ({ waitsFor }: Check, resource: Resource, plan: Plan): Wait | undefined =>
  typeof waitsFor === "function" ? waitsFor(resource, plan) : waitsFor;

function isDueBeforeStep(plan: Plan, wait: Wait | undefined, resource: DesiredResource): boolean {
  if (wait === undefined) return true;
  if (wait === "program" || plan.run.mode !== "update") return false;
  if (wait === "preview or value" || plan.lacksPreview) return true;
  return wait === "preview" && mayHaveBeenUnknown(plan, resource);
}

/** By the end of a real update the deed is done, and what could be said earlier has been. */
const isDueAtEnd = ({ run }: Plan, wait: Wait | undefined): boolean =>
  run.mode !== "update" || wait === "program";

/** Only its dependencies, which come at the end, show whether the engine creates it. */
const isHeldBack = (plan: Plan, resource: DesiredResource): boolean =>
  plan.run.mode === "preview" && mayBeSkipped(plan, resource);

/** Only the end of a preview shows which new resource an unknown input comes from, and the finding should name it. */
const lacksRoot = (plan: Plan, step: Replace): boolean =>
  plan.run.mode === "preview" && step.cause.kind === "input" && step.cause.unknown && !upstreamOf(plan, step);

const concerns = new WeakMap<Rule, Map<ResourceType, readonly Check[]>>();

/** Most rules have no check for most resources, and asking each check would be much of the pack's time. */
export function mayConcern({ run }: Plan, rule: Rule, resource: Resource | undefined): boolean {
  if (!resource) return false;
  let byKind = concerns.get(rule);
  if (!byKind) concerns.set(rule, (byKind = new Map<ResourceType, readonly Check[]>()));
  let checks = byKind.get(resource.kind);
  if (!checks)
    byKind.set(
      resource.kind,
      (checks = rule.checks.filter((check) => isOfResources(check) && isAbout(check, resource))),
    );
  // Only an update calls a check that waits before the program has ended.
  return checks.some(
    ({ waitsFor, isOnlyEarly }) => run.mode === "update" || (!isOnlyEarly && typeof waitsFor !== "string"),
  );
}

/** The call to make before the engine touches this resource, if one is due. */
export function callBeforeStep(plan: Plan, check: Check, resource: DesiredResource): Call | undefined {
  if (!isOfResources(check) || !isAbout(check, check.on === "lost" ? plan.priorOf(resource) : resource))
    return undefined;
  if (isHeldBack(plan, resource)) return undefined;
  const run = (settings: Settings): Findings => {
    const wait = waitOf(check, resource, plan);
    if (!isDueBeforeStep(plan, wait, resource)) return undefined;
    const noted =
      wait === "preview" && !plan.lacksPreview ? withPreviewAgain : (found: Findings): Findings => found;
    if (check.on === "declared") return noted(check.run(resource, plan, settings));
    const loss = lossOf(plan, resource);
    const isDue =
      loss?.op === "replace" &&
      !lacksRoot(plan, loss) &&
      (!loss.provisional || isDueBeforeStep(plan, "outputs", resource));
    return isDue ? noted(aboutLoss(loss, check.run(loss, plan, settings))) : undefined;
  };
  return { resource, run };
}

/** Whether an update must judge what a source holds for this resource before its step. A preview does so at its end. */
export const loadsBeforeStep = (plan: Plan, { types = [] }: Source, resource: DesiredResource): boolean =>
  types.some((type) => type.is(resource)) && isDueBeforeStep(plan, "preview", resource);

/** The rest of the program may make such a finding void, and the next preview sees both that and the value. */
const withPreviewAgain = (findings: Findings): Findings =>
  [findings].flat().map(
    (finding) =>
      finding && {
        ...finding,
        fix: phrase`${finding.fix} The preview may not have known this value: if the next one passes, so will its update.`,
      },
  );

export function callsAtEnd(plan: Plan, check: Check, root: Resource): Call[] {
  if (check.isOnlyEarly) return [];
  if (!isOfResources(check)) {
    const isDue =
      check.on === "audit" ? plan.run.mode === "audit" : isDueAtEnd(plan, waitOf(check, root, plan));
    return isDue ? [{ resource: root, run: (settings) => check.run(plan, settings) }] : [];
  }
  if (check.on === "declared") {
    const resources = check.types.length > 0 ? plan.program.of(...check.types) : plan.program.all();
    return resources.map((resource) => ({
      resource,
      run(settings): Findings {
        // No engine shows a rendered object, so nothing has judged it yet.
        if (resource.renderedBy)
          return isChanged(plan, resource) ? check.run(resource, plan, settings) : undefined;
        const wait = waitOf(check, resource, plan);
        const isDue = wait ? isDueAtEnd(plan, wait) : isHeldBack(plan, resource);
        return isDue ? check.run(resource, plan, settings) : undefined;
      },
    }));
  }
  const resources = check.types.length > 0 ? plan.deployed.of(...check.types) : plan.deployed.all();
  return resources.map((resource) => ({
    resource,
    run(settings): Findings {
      const loss = lossOf(plan, resource);
      const isDue = loss && (loss.op === "delete" || isDueAtEnd(plan, waitOf(check, resource, plan)));
      return isDue ? aboutLoss(loss, check.run(loss, plan, settings)) : undefined;
    },
  }));
}

export const checksFor = ({ needsState, checks }: Rule, { state, run }: Plan): readonly Check[] =>
  needsState && !state.resources ? checks.filter(({ on }) => on === "audit" && run.mode === "audit") : checks;

export const isSkipped = (rule: Rule, plan: Plan): boolean =>
  rule.needsState === true && !plan.state.resources && checksFor(rule, plan).length === 0;
