// Short names for why a step happens. A waiver holds them, so they must be the same in a preview and in its update.
import { type DesiredResource, isProviderResource, type Resource, spelt } from "../model/resource";
import { isProps, type Path, type Props, type Value, valueAt } from "../model/value";
import { changedInputs } from "./inputs";
import type { Plan } from "./plan";
import { stepOf, upstreamOf } from "./predict";
import type { Cause, Replace, Step } from "./step";

export interface Reasons {
  /** A waiver must have all of these. */
  readonly names: readonly string[];
  /** Unknown inputs that may join them in the update. A printed waiver has them too, so that it still holds then. */
  readonly possible: readonly string[];
}

export function reasonsFor(plan: Plan, resource: Resource): Reasons {
  const step = stepOf(plan, resource);
  if (step.op === "undecided") return { names: [], possible: [] };
  if (step.op !== "replace") return { names: [step.op === "delete" ? "removed" : "in place"], possible: [] };
  const causes = [step.cause, ...inputCauses(plan, step)];
  const unknown = causes.filter((cause) => "unknown" in cause && cause.unknown);
  const certain = causes.filter((cause) => cause.kind !== "outputs" && !unknown.includes(cause));
  const named = (some: readonly Cause[]): string[] => [
    ...new Set(some.flatMap((cause) => namesOf(step, cause))),
  ];
  return { names: named(certain.length > 0 ? certain : causes), possible: named(unknown) };
}

function namesOf({ prior, desired }: Replace, cause: Cause): string[] {
  // Keys are text too, and may come from a secret.
  const nameOf = (path: Path): string =>
    path.slice(0, prior.holdsSecret || desired.holdsSecret ? 1 : 2).join(".");
  if ("path" in cause) return [nameOf(cause.path)];
  if (cause.kind === "follows") return [cause.option];
  if (cause.kind !== "outputs") return [cause.kind];
  const edited = changedInputs(prior, desired).map((path) => spelt(desired, path)[0] ?? "");
  return edited.length > 0 ? edited : ["no input"];
}

const MOST_INPUTS = 20;

/** A step names one input that replaces it. The others show as each is put back in turn. */
function inputCauses(plan: Plan, { prior, desired }: Replace): Cause[] {
  const model = plan.providers.modelOf(desired.type);
  const found = new Map<string, Cause>();
  for (let probe: DesiredResource = desired; found.size < MOST_INPUTS;) {
    const cause = isProviderResource(desired)
      ? model?.diffConfig(plan, prior, probe)
      : model?.diff(plan, prior, probe);
    if (typeof cause !== "object" || found.has(cause.path.join("."))) break;
    found.set(cause.path.join("."), cause);
    const [spelling, ...rest] = cause.path;
    const top = Object.keys(desired.kind.inputs).find((key) => spelt(desired, [key])[0] === spelling);
    probe = { ...probe, inputs: restored(probe.inputs, prior.inputs, [top ?? spelling ?? "", ...rest]) };
  }
  return [...found.values()];
}

function restored(inputs: Props, deployed: Props, [key = "", ...rest]: Path): Props {
  const now: Value = valueAt(inputs, [key]);
  const old: Value = valueAt(deployed, [key]);
  return {
    ...inputs,
    [key]: rest.length > 0 && isProps(now) && isProps(old) ? restored(now, old, rest) : old,
  };
}

const MOST_LINKS = 50;

/** The resource whose own edit, in the end, replaces or deletes this one. */
export function originOf(plan: Plan, resource: Resource): Resource | undefined {
  let step: Step = stepOf(plan, resource);
  if (step.op === "delete")
    return [resource, ...plan.ancestorsOf(resource)]
      .filter((each) => stepOf(plan, each).op === "delete")
      .pop();
  for (let links = 0; step.op === "replace"; links++) {
    const upstream: Step | undefined = links < MOST_LINKS ? upstreamOf(plan, step) : undefined;
    if (upstream?.op !== "replace") return step.desired;
    step = upstream;
  }
  return undefined;
}
