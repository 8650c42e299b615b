import { named } from "../explain/wording";
import { matchesWildcard } from "../formats/wildcard";
import type { Resource } from "../model/resource";
import {
  at,
  contains,
  differs,
  itemsOf,
  keysOf,
  textAt,
  textOf,
  textsOf,
  UNKNOWN,
  valueAt,
  type Value,
} from "../model/value";
import { Cluster } from "../providers/aws/cluster";
import { ScalingGroup } from "../providers/aws/compute";
import { NodeGroup } from "../providers/aws/eks";
import { SecurityGroup } from "../providers/aws/firewall";
import { Subnet } from "../providers/aws/network";
import { GROUP, SUBNET, TAG, TEMPLATE } from "../providers/aws/things";
import { NodeClass, NodePool } from "../providers/kubernetes/karpenter";
import { NODE_CLASS } from "../providers/kubernetes/things";
import type { World } from "../world/world";
import { type Answer, broken, defineCheck, GONE, holds, ofEach, UNSEEN } from "./need";

const NO_LAUNCH = "It can then start no node";

/** The tags on the security group that EKS makes for a cluster. */
const SET_BY_EKS = /^(?:aws:eks:cluster-name$|kubernetes\.io\/cluster\/)/;

/** A value of `*` alone only asks for the key. */
const hasWildcard = (term: Value): boolean =>
  keysOf(at(term, "tags")).some((key) => /.[*?]|[*?].|\?/.test(textAt(term, "tags", key) ?? ""));

function selectedByTerm(
  world: World,
  nodeClass: Resource,
  term: Value,
  type: typeof Subnet | typeof SecurityGroup,
): Resource[] {
  const id = textAt(term, "id");
  if (id)
    return [world.thing(world.things.key(type === Subnet ? SUBNET : GROUP, id, nodeClass)) ?? []].flat();
  const name = textAt(term, "name");
  if (name)
    return world
      .all(type)
      .filter(({ inputs }) => matchesWildcard(name, textOf(valueAt(inputs, ["name"])) ?? ""));
  const tagsOf = (tags: Value): string[] => textsOf(world.things.keysIn(TAG, tags, nodeClass));
  if (!hasWildcard(term)) return world.usersOfAll(tagsOf(at(term, "tags")), TAG, type);
  const patterns = tagsOf(at(term, "tags"));
  return world
    .usersOfAll(
      patterns.filter((pattern) => pattern.endsWith("=*")),
      TAG,
      type,
    )
    .filter((each) =>
      patterns.every((pattern) =>
        textsOf(world.refs(each, TAG)).some((tag) => matchesWildcard(pattern, tag)),
      ),
    );
}

const vpcsOf = (world: World, nodeClass: Resource): string[] =>
  world
    .at(world.siteOf(nodeClass), Cluster)
    .flatMap((cluster) => world.refs(cluster, SUBNET))
    .flatMap((subnet) => textOf(valueAt(world.thing(subnet)?.inputs, ["vpcId"])) ?? []);

function selects(
  world: World,
  nodeClass: Resource,
  input: string,
  terms: Value,
  type: typeof Subnet | typeof SecurityGroup,
): Answer {
  // Another stack may have the same tags in another VPC, or another account.
  const vpcs = vpcsOf(world, nodeClass);
  const found = itemsOf(terms)
    .flatMap((term) => selectedByTerm(world, nodeClass, term, type))
    .filter((each) => {
      const vpc = textOf(valueAt(each.inputs, ["vpcId"]));
      return vpcs.length > 0 && vpc ? vpcs.includes(vpc) : !each.inStack;
    });
  if (found.length > 0) return holds(...found);
  if (contains(terms, UNKNOWN) || world.all(type).some(({ inputs }) => contains(inputs.tags, UNKNOWN)))
    return UNSEEN;
  const deployed = itemsOf(valueAt(world.asToday(nodeClass).inputs, ["spec", input]));
  const isNew = (term: Value): boolean => deployed.every((old) => differs(old, term));
  const mayMatchElsewhere = (term: Value): boolean =>
    keysOf(at(term, "tags")).some((key) => type === SecurityGroup && SET_BY_EKS.test(key)) ||
    (isNew(term) && (at(term, "tags") === undefined || hasWildcard(term)));
  if (itemsOf(terms).some(mayMatchElsewhere))
    return broken({
      id: "selector",
      blamesOne: true,
      couldNotTell: true,
      says: (who) => `Could not tell whether ${who} still selects a ${type.noun}.`,
      cause: `its ${input} match no ${type.noun} of this stack, and may match one that EKS or someone else has made.`,
      fix: "check with `aws ec2` that one matches.",
    });
  return broken({
    id: "selector",
    blamesOne: true,
    says: (who) => `After this update, ${who} selects no ${type.noun} of this stack. ${NO_LAUNCH}.`,
    cause: `its ${input} and the tags of the ${type.noun}s no longer match.`,
    fix: "add the new tags in one update, change the selector in the next, and remove the old tags last.",
  });
}

export const nodesCanLaunch = [
  defineCheck(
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
  defineCheck(
    ofEach([NodePool, NodeGroup, ScalingGroup], (group, world) => {
      const lost = world.lacks(world.ref(group, NODE_CLASS) ?? world.ref(group, TEMPLATE));
      if (!lost) return { there: holds() };
      const says = (who: string): string =>
        `This update deletes ${named(lost)}, which ${who} still names. ${NO_LAUNCH}.`;
      return { there: broken({ id: NodePool.is(group) ? "class" : "template", says, by: [lost], ...GONE }) };
    }),
  ),
];
