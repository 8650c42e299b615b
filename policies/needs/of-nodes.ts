import { groupsOf } from "../aws/nodes";
import type { Resource } from "../model/resource";
import type { ResourceType } from "../model/resource-type";
import { ScalingGroup } from "../providers/aws/compute";
import { NodeGroup } from "../providers/aws/eks";
import type { World } from "../world/world";
import { type Answers, asIn, everyOneOf, type Need, prefixed } from "./need";

/** An update waits while EKS or CloudFormation rolls a group. It does not wait for an Auto Scaling group. */
const stillRuns = (world: World, launcher: Resource): boolean =>
  groupsOf(world.today, launcher)
    .flatMap((group) => world.now(group) ?? [])
    .some(
      (group) =>
        world.isOfToday(group) && (ScalingGroup.is(group) || (NodeGroup.is(group) && !world.isRolled(group))),
    );

/** Asked of what starts nodes: as it is now for new nodes, and as it was for those that it started earlier. */
export const ofNodes = (
  types: readonly ResourceType[],
  ask: Need<Resource>["ask"],
): Pick<Need<Resource>, "subjects" | "newcomers" | "ask"> => ({
  ...everyOneOf(types),
  ask(maker, world): Answers {
    const now = asIn(world, maker);
    return {
      ...(now && ask(now, world)),
      ...(!world.isNew(maker) && stillRuns(world, maker) && prefixed("running", ask(maker, world))),
    };
  },
});
