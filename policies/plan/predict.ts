import {
  type DeployedResource,
  type DesiredResource,
  isProviderResource,
  type Resource,
} from "../model/resource";
import { contains, UNKNOWN, type Value, valueAt } from "../model/value";
import { dependencyCause, followedCause, optionCause, providerCause, type Upstream } from "./causes";
import { byEngine, plannedReplacement } from "./engine-plan";
import { settle } from "./memo";
import type { Plan } from "./plan";
import type { Diff, ProviderModel } from "./provider-model";
import { type Cause, DOUBTS, type Loss, type Replace, type Step } from "./step";
import { deletesObject, isLeftOut, isReplacedOnRequest, leaves, leavingOwnerOf } from "./targets";

const PENDING: Step = { op: "undecided", why: "pending" };

/** The end of the program brings a new object for each resource, so an early step is never taken for a final one. */
const known = new WeakMap<Plan, WeakMap<DesiredResource, Step>>();

/** What the engine does to a resource of either side, as far as the run has shown. */
export function stepOf<R extends Resource>(plan: Plan, resource: R): Step<R>;
export function stepOf(plan: Plan, resource: Resource): Step {
  const { prior, desired } = plan.pairOf(resource);
  if (!desired) return prior ? stepOfUndeclared(plan, prior) : PENDING;
  const steps = known.get(plan) ?? new WeakMap<DesiredResource, Step>();
  known.set(plan, steps);
  return (
    steps.get(desired) ??
    settle(steps, desired, {
      restsOn: (each) => declaredSources(plan, each),
      compute: (each) => stepOfDeclared(plan, each),
      meanwhile: PENDING,
    })
  );
}

function declaredSources(plan: Plan, desired: DesiredResource): DesiredResource[] {
  const { sources = {}, replaceWith = [], deletedWith } = plan.priorOf(desired) ?? {};
  return [...Object.values(sources).flat(), ...replaceWith, deletedWith].flatMap((urn) => {
    const source = plan.deployed.get(urn);
    return (source && plan.successorOf(source)) ?? [];
  });
}

/** The step, if the resource is replaced or deleted and was there to lose. */
export function lossOf<R extends Resource>(plan: Plan, resource: R): Loss<R> | undefined {
  const step = stepOf(plan, resource);
  return step.op === "delete" || (step.op === "replace" && !step.repairs) ? step : undefined;
}

export function replacementOf<R extends Resource>(plan: Plan, resource: R): Replace<R> | undefined {
  const loss = lossOf(plan, resource);
  return loss?.op === "replace" ? loss : undefined;
}

/**
 * The same loss, but for one that only an unknown provider causes. Routine updates make a kubeconfig unknown, and the
 * update judges it once it is known.
 */
export function ownLossOf<R extends Resource>(plan: Plan, resource: R): Loss<R> | undefined {
  const loss = lossOf(plan, resource);
  return loss?.op === "replace" && hangsOnProvider(loss.cause) ? loss.otherwise : loss;
}

const hangsOnProvider = (cause: Cause): boolean =>
  cause.kind === "provider" ? cause.unknown : cause.kind === "input" && cause.isProviders === true;

function stepOfUndeclared(plan: Plan, prior: DeployedResource): Step {
  if (leaves(plan, prior))
    return { op: "delete", prior, retains: !deletesObject(plan, prior), owner: leavingOwnerOf(plan, prior) };
  return plan.complete || prior.external ? { op: "keep", prior } : PENDING;
}

/** In the engine's order: a request, `replaceWith`, the provider's configuration, its diff, `replaceOnChanges`, then dependencies. */
function stepOfDeclared(plan: Plan, desired: DesiredResource): Step {
  const prior = plan.priorOf(desired);
  if (!prior || prior.pendingReplacement) return { op: "create", desired, repairs: prior !== undefined };
  const keep: Step = { op: "keep", prior, desired };
  // Helm patches its objects, and replaces none.
  if (desired.renderedBy) return keep;
  const isComponent = !desired.provider && !isProviderResource(desired) && !prior.id;
  const planned = plannedReplacement(plan, desired);
  if (!planned && (isComponent || isLeftOut(plan, prior, desired))) return keep;

  const model = plan.providers.modelOf(desired.type);
  const diff = diffOf(plan, model, prior, desired);
  const diffCause = typeof diff === "object" ? diff : undefined;
  const upstream = replacedBefore(plan, desired);
  const followed = followedCause(plan, prior, upstream);
  const dependency = dependencyCause(plan, model, prior, desired, upstream);
  const ownCause = diffCause ?? optionCause(plan, model, prior, desired) ?? dependency;
  const cause: Cause | undefined = isReplacedOnRequest(plan, prior, desired)
    ? { kind: "requested" }
    : (followed ?? providerCause(plan, model, prior, desired) ?? ownCause);

  const hasOutputs = plan.complete && plan.run.mode === "preview" && !isProviderResource(desired);
  const read = byEngine(
    plan,
    desired,
    (hasOutputs && model?.readPreview(plan, prior, desired, cause)) || "unclear",
  );
  const previewed = read === plan.hypotheses && !cause ? "replaced" : read;
  const { refresh, mayRefresh } = plan.run.flags;
  if (previewed === "absent" && refresh) return { op: "create", desired, repairs: true };
  const leader = followed && upstream(followed.source);
  if (previewed === "kept" && cause?.kind !== "requested" && !leader?.deletesFirst) return keep;
  if (!cause && !planned && previewed !== "replaced") {
    const why = DOUBTS.find((doubt) => doubt === previewed) ?? diff;
    return typeof why === "string" ? { op: "undecided", why } : keep;
  }

  const replacedFor = (given: Cause | undefined): Replace => {
    // A policy is not shown the program's options, so the deployed ones stand in for them.
    const isGuess =
      given?.kind === "replaceOnChanges" ||
      (given?.kind === "dependency" && given.byOption) ||
      (given?.kind === "follows" && !leader?.deletesFirst);
    // The engine asks a provider with an unknown input nothing, so only the update will tell.
    const isUnknown =
      given && "unknown" in given && (given.unknown || contains(plan.providerOf(desired)?.inputs, UNKNOWN));
    // Where its diff was hidden, a replacement that only the outputs show is most likely the provider's own.
    const hidesDiff = model?.comparesLive === true && (diff !== undefined || mayRefresh);
    const asksToDeleteFirst = given ? given === diffCause && diffCause.deletesFirst : hidesDiff;
    const isTakenAlong = dependency !== undefined || leader?.deletesFirst === true;
    const hasOwner = followed?.option === "deletedWith";
    const plannedOrder = given && planned?.hasUnknown ? undefined : planned?.deletesFirst;
    return {
      op: "replace",
      prior,
      desired,
      cause: given ?? { kind: "outputs", keys: planned?.keys },
      certain: !isUnknown && (previewed === "replaced" || (!isGuess && leader?.certain !== false)),
      provisional: !plan.complete && (isGuess || (refresh && model?.comparesLive === true)),
      deletesFirst: plannedOrder ?? (isTakenAlong || (desired.deleteBeforeReplace ?? asksToDeleteFirst)),
      retains: prior.retainOnDelete || hasOwner,
      owner: hasOwner && !leader?.retains ? followed.source : undefined,
      repairs: previewed === "absent",
    };
  };
  const hasOwnCause = cause && ownCause && hangsOnProvider(cause) && !hangsOnProvider(ownCause);
  return { ...replacedFor(cause), otherwise: hasOwnCause ? replacedFor(ownCause) : undefined };
}

function diffOf(
  plan: Plan,
  model: ProviderModel | undefined,
  prior: DeployedResource,
  desired: DesiredResource,
): Diff {
  if (!model) return "undeclared";
  if (!isProviderResource(desired)) return model.diff(plan, prior, desired);
  const cause = model.diffConfig(plan, prior, desired);
  return cause && { ...cause, deletesFirst: false };
}

/** A dependent that no longer waits for its source may come first, and is then left alone. */
const replacedBefore =
  (plan: Plan, dependent: DesiredResource): Upstream =>
  (source) => {
    const step = replacementOf(plan, source);
    return step && plan.program.positionOf(step.desired) < plan.program.positionOf(dependent)
      ? step
      : undefined;
  };

/** The step that this replacement follows from: that of a resource which is new, or is replaced itself. */
export function upstreamOf(plan: Plan, { prior, desired, cause }: Replace): Step | undefined {
  if (cause.kind === "dependency" || cause.kind === "follows") return stepOf(plan, cause.source);
  if (cause.kind === "provider") return replacementOf(plan, cause.after);
  if (cause.kind !== "input" && cause.kind !== "replaceOnChanges") return undefined;
  // The program's own sources come only at its end.
  const { sources } = plan.complete ? desired : prior;
  return (sources[cause.path[0] ?? ""] ?? [])
    .flatMap((urn) => plan.resolve(desired, urn) ?? [])
    .map((source) => stepOf(plan, source))
    .filter((step) => step.op === "create" || step.op === "replace")
    .find(
      (step) =>
        cause.unknown ||
        cause.path.length < 2 ||
        mayComeFrom(valueAt(desired.inputs, cause.path), step.desired),
    );
}

const textsIn = (value: Value): string[] =>
  typeof value === "object"
    ? Object.values(value).flatMap(textsIn)
    : typeof value === "string"
      ? [value]
      : [];

/** The engine tracks sources for a whole input, such as `spec`. A known value inside it came from one only if that has it. */
function mayComeFrom(value: Value, { inputs, outputs }: Resource): boolean {
  const given = new Set(textsIn([inputs, outputs]));
  return value === undefined || textsIn(value).some((text) => given.has(text));
}
