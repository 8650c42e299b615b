// When a state check may stop an update before a step. What its answers read decides that.
import type { StateCheck } from "../checks/check";
import type { Reference } from "../inventory/identity";
import { type Inventory, inventoryOf } from "../inventory/inventory";
import { indexOfReaders, type Reads, recording, withShared } from "../inventory/reads";
import { removalOf } from "../inventory/removals";
import { snapshotsOf } from "../inventory/snapshot";
import type { DesiredResource, Resource } from "../model/resource";
import type { Plan } from "../plan/plan";
import { stepOf } from "../plan/predict";
import { isPending } from "../plan/step";
import type { Wait } from "../rule";

/** A list that wins over the others is written at once, and any of its entries may have been unknown in the preview. */
export function waitBeforeStep(resource: Resource, plan: Plan): Wait {
  const step = stepOf(plan, resource);
  if (step.op === "replace" && step.provisional) return "outputs";
  return resource.kind.links?.exclusive ? "preview or value" : "preview";
}

/** The result finds the subjects whose answer today rests on what a resource is, refers to or lists. */
export function subjectsTouchedBy<Subject>(
  plan: Plan,
  { subjects, evaluate }: StateCheck<Subject>,
): (sides: readonly Resource[]) => Subject[] {
  const { before } = snapshotsOf(plan);
  const readersOf = indexOfReaders(
    new Map(subjects(before).map((subject) => [recording(() => evaluate(subject, before))[1], subject])),
  );
  return (sides) => readersOf(sides.flatMap((side) => [side.urn, ...before.inventory.indexKeysOf(side)]));
}

/** What it refers to, apart from what it is only a part of. */
function referencesOf(inventory: Inventory, resource: Resource): Reference[] {
  const { refers = {}, partOf } = resource.kind.links ?? {};
  return [...new Set(Object.values(refers))]
    .filter((kind) => kind !== partOf && !kind.hasFixedName)
    .flatMap((kind) => inventory.refs(resource, kind));
}

/**
 * Whether a failing answer read a resource that has not come yet, and that may follow this step. A node group may follow
 * its role to a new name, or the nodes may get the security group that a rule now names.
 */
export function mayBeFollowed(plan: Plan, desired: DesiredResource, reads: Reads): boolean {
  const prior = plan.priorOf(desired);
  if (!prior) return false;
  const inventory = inventoryOf(plan);
  const kept = new Set(referencesOf(inventory, desired));
  const left = new Set([
    ...(prior.kind.links?.is && removalOf(plan, prior) ? inventory.keysOf(prior) : []),
    ...referencesOf(inventory, prior).filter((key) => !kept.has(key)),
  ]);
  return (
    left.size > 0 &&
    withShared([reads])
      .flatMap(({ resources }) => [...resources])
      .some(
        (each) => isPending(stepOf(plan, each)) && referencesOf(inventory, each).some((key) => left.has(key)),
      )
  );
}
