import type { Resource } from "../model/resource";
import { differs } from "../model/value";
import { perPlanState } from "./memo";
import { ownLossOf } from "./predict";

/** Whether it is new, is replaced or deleted, or has other inputs. */
export const isChanged = perPlanState((plan, resource: Resource): boolean => {
  const { prior, desired } = plan.pairOf(resource);
  return (
    !prior ||
    ownLossOf(plan, resource) !== undefined ||
    (desired !== undefined && differs(prior.inputs, desired.inputs))
  );
});
