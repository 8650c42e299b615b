// Two resources can stand for one AWS object. Creating the one then fails or does nothing, and deleting the other removes it.
import {
  type DeployedResource,
  type DesiredResource,
  isDefaultProvider,
  type Resource,
} from "../model/resource";
import type { Index } from "../model/resource-set";
import { contains, SEALED, textOf, UNKNOWN, type Value, valueAt } from "../model/value";
import type { Plan } from "../plan/plan";
import { lossOf } from "../plan/predict";
import type { Loss } from "../plan/step";
import { traitsOf } from "../providers/aws/aws-type";

const BY_OBJECT: Index = (resource) => {
  const parts = resource.kind.links?.standsFor?.(resource);
  const isKnown = parts && !contains(parts, UNKNOWN) && !contains(parts, SEALED);
  return isKnown ? JSON.stringify([resource.kind.noun, parts]) : undefined;
};

/** Providers for two accounts or regions may each have an object of one name. A default one's name holds its version. */
function shareAccount(plan: Plan, first: Resource, second: Resource): boolean {
  const [here, there] = [first, second].map(({ inputs }) => textOf(valueAt(inputs, ["region"])));
  if (here && there && here !== there) return false;
  const [a, b] = [first, second].map((each) => plan.providerOf(each));
  return !a || !b || plan.latest(a) === plan.latest(b) || (isDefaultProvider(a) && isDefaultProvider(b));
}

/** An attachment's id may hold the time at which it was made, so two ids can stand for one object. */
export const areTwins = (plan: Plan, first: Resource, second: Resource): boolean =>
  BY_OBJECT(first) !== undefined &&
  BY_OBJECT(first) === BY_OBJECT(second) &&
  shareAccount(plan, first, second);

/** The declared resources that stand for the same object as this one, which may be among them. */
export const declaredTwins = (plan: Plan, resource: Resource): DesiredResource[] =>
  plan.program
    .find(BY_OBJECT, textOf(BY_OBJECT(resource) as Value))
    .filter((twin) => shareAccount(plan, resource, twin));

/** In any stack, account or region. */
export const deployedTwins = (plan: Plan, resource: Resource): DeployedResource[] =>
  plan.deployed.find(BY_OBJECT, textOf(BY_OBJECT(resource) as Value));

/** The declared resource whose object this loss removes, or stands in the way of. */
export function victimOf(plan: Plan, loss: Loss): DesiredResource | undefined {
  // One that is deleted and then created again is its own twin, and loses nothing.
  const comesBack = (twin: Resource): boolean =>
    loss.op === "replace" && loss.deletesFirst && twin === loss.desired;
  return loss.retains ? undefined : declaredTwins(plan, loss.prior).find((twin) => !comesBack(twin));
}

/** The deployed resource whose loss removes the object that this one declares. */
export const twinThatTakes = (plan: Plan, desired: DesiredResource): DeployedResource | undefined =>
  deployedTwins(plan, desired).find((twin) => {
    const loss = lossOf(plan, twin);
    // A replacement is shown with its old name, though its provider makes up another.
    const isRenamed =
      loss?.op === "replace" && loss.desired === desired && traitsOf(desired).autoNamed !== undefined;
    return loss !== undefined && !isRenamed && victimOf(plan, loss) === desired;
  });
