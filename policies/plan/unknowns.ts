// `up` starts the pack afresh, so an update cannot know what its preview knew. It can know what may have been unknown.
import type { DesiredResource } from "../model/resource";
import { differs } from "../model/value";
import type { Plan } from "./plan";
import { stepOf } from "./predict";

export function noteIfCreated(plan: Plan, desired: DesiredResource): void {
  if (plan.run.mode !== "update" || plan.created.length > 1 || !desired.provider || desired.kind.onlyEchoes)
    return;
  const { op } = stepOf(plan, desired);
  if (op === "create" || op === "replace") plan.created.push(desired.urn);
}

/** Whether it changes, and comes after a resource whose outputs a preview may have lacked. */
export function mayHaveBeenUnknown(plan: Plan, desired: DesiredResource): boolean {
  const prior = plan.priorOf(desired);
  // Few of a release's inputs are compared here.
  if (!desired.kind.keepsRaw && !differs(prior?.inputs, desired.inputs)) return false;
  if (plan.created.some((urn) => urn !== desired.urn)) return true;
  const sources = Object.values(prior?.sources ?? {}).flatMap((urns) =>
    urns.flatMap((urn) => plan.deployed.get(urn) ?? []),
  );
  return sources.some((source) => {
    const successor = plan.successorOf(source);
    if (!successor?.provider || successor.kind.onlyEchoes) return false;
    return stepOf(plan, source).op === "undecided" || differs(source.inputs, successor.inputs);
  });
}
