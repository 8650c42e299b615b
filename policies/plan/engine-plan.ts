// Under the `eks-guard` command, the end of a preview brings the engine's own steps. They know better than a prediction.
import type { DesiredResource } from "../model/resource";
import { contains, UNKNOWN } from "../model/value";
import { fromEvent } from "../run/deployment";
import type { EngineStep, EngineSteps } from "../run/engine-steps";
import type { Plan } from "./plan";
import type { Previewed } from "./provider-model";

export function recordEngineSteps(plan: Plan, steps: EngineSteps): void {
  plan.engineSteps = steps;
  // What is imported and replaced at once is in no state.
  for (const desired of plan.state.resources ? plan.program.all() : []) {
    const old = steps.get(desired.urn)?.old;
    if (old?.id && !old.external && !plan.priorOf(desired))
      plan.deployed.put(fromEvent({ ...old, urn: desired.urn, delete: false }, plan.providers));
  }
}

export function plannedReplacement(plan: Plan, { urn }: DesiredResource): EngineStep | undefined {
  const step = plan.engineSteps?.get(urn);
  return step?.op === "replace" ? step : undefined;
}

/** What the outputs `show`, corrected by the engine's step for a deployed resource. */
export function byEngine(plan: Plan, desired: DesiredResource, show: Previewed): Previewed {
  const step = plan.engineSteps?.get(desired.urn);
  const { refresh, mayRefresh } = plan.run.flags;
  if (!step) return show;
  // Only a refresh tells the engine that the object is gone.
  if (step.op === "replace") return show === "absent" && !refresh ? show : "replaced";
  if (step.op === "create") return mayRefresh ? "absent" : show;
  const isSettled =
    !step.hasUnknown && !contains([desired.inputs, plan.providerOf(desired)?.inputs], UNKNOWN);
  return isSettled ? "kept" : show;
}
