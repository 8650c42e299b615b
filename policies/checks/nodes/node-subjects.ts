import type { Snapshot } from "../../inventory/snapshot";
import type { Resource } from "../../model/resource";
import type { ResourceType } from "../../model/resource-type";
import { ScalingGroup } from "../../providers/aws/compute";
import { NodeGroup } from "../../providers/aws/eks";
import { type Results, asIn, everyOneOf, type StateCheck, prefixed } from "../check";
import { groupsOf } from "./nodes";

/** An update waits while EKS or CloudFormation rolls a group. It does not wait for an Auto Scaling group. */
const stillRuns = (snapshot: Snapshot, launcher: Resource): boolean =>
  groupsOf(snapshot.today, launcher)
    .flatMap((group) => snapshot.now(group) ?? [])
    .some(
      (group) =>
        snapshot.isOfToday(group) &&
        (ScalingGroup.is(group) || (NodeGroup.is(group) && !snapshot.isRolled(group))),
    );

/** Asked of what starts nodes: as it is now for new nodes, and as it was for those that it started earlier. */
export const ofNodes = (
  types: readonly ResourceType[],
  evaluate: StateCheck<Resource>["evaluate"],
): Pick<StateCheck<Resource>, "subjects" | "newcomers" | "evaluate"> => ({
  ...everyOneOf(types),
  evaluate(maker, snapshot): Results {
    const now = asIn(snapshot, maker);
    return {
      ...(now && evaluate(now, snapshot)),
      ...(!snapshot.isNew(maker) &&
        stillRuns(snapshot, maker) &&
        prefixed("running", evaluate(maker, snapshot))),
    };
  },
});
