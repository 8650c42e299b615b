import { named } from "../explain/wording";
import type { Resource } from "../model/resource";
import { at, contains, itemsOf, textAt, UNKNOWN, type Value } from "../model/value";
import { ScalingGroup } from "../providers/aws/compute";
import { NodeGroup } from "../providers/aws/eks";
import { SecurityGroup } from "../providers/aws/firewall";
import { Subnet } from "../providers/aws/network";
import { GROUP, SUBNET, TAG, TEMPLATE } from "../providers/aws/things";
import { NodeClass, NodePool } from "../providers/kubernetes/karpenter";
import { NODE_CLASS } from "../providers/kubernetes/things";
import type { World } from "../world/world";
import { type Answer, broken, GONE, holds, need, ofEach, UNSEEN } from "./need";

const NO_LAUNCH = "It can then start no node";

function selects(
  world: World,
  nodeClass: Resource,
  input: string,
  terms: Value,
  type: typeof Subnet | typeof SecurityGroup,
): Answer {
  const matches = (term: Value): Resource[] => {
    const id = textAt(term, "id");
    if (id)
      return [world.thing(world.things.key(type === Subnet ? SUBNET : GROUP, id, nodeClass)) ?? []].flat();
    const tags = world.things
      .keysIn(TAG, at(term, "tags"), nodeClass)
      .filter((key) => typeof key === "string");
    return world.usersOfAll(tags, TAG, type);
  };
  const found = itemsOf(terms).flatMap(matches);
  if (found.length > 0) return holds(...found);
  if (contains(terms, UNKNOWN) || world.all(type).some(({ inputs }) => contains(inputs.tags, UNKNOWN)))
    return UNSEEN;
  return broken({
    ...{ id: "selector", blamesOne: true },
    says: (who) => `After this update, ${who} selects no ${type.noun} of this stack. ${NO_LAUNCH}.`,
    cause: `its ${input} and the tags of the ${type.noun}s no longer match.`,
    fix: "add the new tags in one update, change the selector in the next, and remove the old tags last.",
  });
}

export const nodesCanLaunch = [
  ...need(
    ofEach([NodeClass], (nodeClass, world) => ({
      subnets: selects(
        world,
        nodeClass,
        "subnetSelectorTerms",
        at(nodeClass.inputs, "spec", "subnetSelectorTerms"),
        Subnet,
      ),
      groups: selects(
        world,
        nodeClass,
        "securityGroupSelectorTerms",
        at(nodeClass.inputs, "spec", "securityGroupSelectorTerms"),
        SecurityGroup,
      ),
    })),
  ),
  ...need(
    ofEach([NodePool, NodeGroup, ScalingGroup], (group, world) => {
      const lost = world.lacks(world.ref(group, NODE_CLASS) ?? world.ref(group, TEMPLATE));
      if (!lost) return { there: holds() };
      const says = (who: string): string =>
        `This update deletes ${named(lost)}, which ${who} still names. ${NO_LAUNCH}.`;
      return { there: broken({ id: NodePool.is(group) ? "class" : "template", says, by: [lost], ...GONE }) };
    }),
  ),
];
