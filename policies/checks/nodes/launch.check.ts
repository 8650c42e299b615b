import { itOr, named } from "../../explain/wording";
import type { Snapshot } from "../../inventory/snapshot";
import type { Resource } from "../../model/resource";
import {
  at,
  contains,
  differs,
  itemsOf,
  keysOf,
  textOf,
  UNKNOWN,
  type Value,
  valueAt,
} from "../../model/value";
import { Cluster } from "../../providers/aws/cluster";
import { ScalingGroup } from "../../providers/aws/compute";
import { NodeGroup } from "../../providers/aws/eks";
import { SecurityGroup } from "../../providers/aws/firewall";
import { Subnet } from "../../providers/aws/network";
import { SUBNET, TEMPLATE } from "../../providers/aws/object-kinds";
import { NodeClass, NodePool } from "../../providers/kubernetes/karpenter";
import { NODE_CLASS } from "../../providers/kubernetes/object-kinds";
import { defineCheck, fail, GONE, NOT_VISIBLE, ofEach, pass, type Result } from "../check";
import { hasWildcard, selectedByTerm, tagsSelectedByTerm } from "./node-class-selectors";

const NO_LAUNCH = "It then cannot start any node";

/** The tags on the security group that EKS makes for a cluster. */
const SET_BY_EKS = /^(?:aws:eks:cluster-name$|kubernetes\.io\/cluster\/)/;

const vpcsOf = (snapshot: Snapshot, nodeClass: Resource): string[] =>
  snapshot
    .at(snapshot.clusterIdOf(nodeClass), Cluster)
    .flatMap((cluster) => snapshot.refs(cluster, SUBNET))
    .flatMap((subnet) => textOf(valueAt(snapshot.get(subnet)?.inputs, ["vpcId"])) ?? []);

function selects(
  snapshot: Snapshot,
  nodeClass: Resource,
  input: string,
  terms: Value,
  type: typeof Subnet | typeof SecurityGroup,
): Result {
  // Another stack may have the same tags in another VPC, or another account.
  const vpcs = vpcsOf(snapshot, nodeClass);
  const found = itemsOf(terms)
    .flatMap((term) => [
      ...selectedByTerm(snapshot, nodeClass, term, type),
      ...(type === Subnet ? tagsSelectedByTerm(snapshot, nodeClass, term) : []),
    ])
    .filter((each) => {
      const holder = snapshot.get(snapshot.ref(each, SUBNET)) ?? each;
      const vpc = textOf(valueAt(holder.inputs, ["vpcId"]));
      return vpcs.length > 0 && vpc ? vpcs.includes(vpc) : !each.inStack;
    });
  if (found.length > 0) return pass(...found);
  if (contains(terms, UNKNOWN) || snapshot.all(type).some(({ inputs }) => contains(inputs.tags, UNKNOWN)))
    return NOT_VISIBLE;
  const deployed = itemsOf(valueAt(snapshot.asToday(nodeClass).inputs, ["spec", input]));
  const isNew = (term: Value): boolean => deployed.every((old) => differs(old, term));
  const mayMatchElsewhere = (term: Value): boolean =>
    keysOf(at(term, "tags")).some((key) => type === SecurityGroup && SET_BY_EKS.test(key)) ||
    (isNew(term) && (at(term, "tags") === undefined || hasWildcard(term)));
  if (itemsOf(terms).some(mayMatchElsewhere))
    return fail({
      id: "selector",
      blamesOne: true,
      couldNotTell: true,
      consequence: (who, edit, culprit) =>
        `${edit} may leave ${itOr(who, nodeClass, culprit)} with no ${type.noun}. Could not tell whether it selects one outside this stack.`,
      cause: `its ${input} match no ${type.noun} of this stack, and may match one that EKS or someone else has made.`,
      fix: "check with `aws ec2` that one matches.",
    });
  return fail({
    id: "selector",
    blamesOne: true,
    consequence: (who, edit, culprit) =>
      `${edit} leaves ${itOr(who, nodeClass, culprit)} with no ${type.noun} of this stack to select. ${NO_LAUNCH}.`,
    cause: `its ${input} and the tags of the ${type.noun}s no longer match.`,
    fix: "add the new tags in one update, change the selector in the next, and remove the old tags last.",
  });
}

export const nodesCanLaunch = [
  defineCheck(
    ofEach([NodeClass], (nodeClass, snapshot) => ({
      subnets: selects(
        snapshot,
        nodeClass,
        "subnetSelectorTerms",
        at(nodeClass.inputs, "spec", "subnetSelectorTerms"),
        Subnet,
      ),
      groups: selects(
        snapshot,
        nodeClass,
        "securityGroupSelectorTerms",
        at(nodeClass.inputs, "spec", "securityGroupSelectorTerms"),
        SecurityGroup,
      ),
    })),
  ),
  defineCheck(
    ofEach([NodePool, NodeGroup, ScalingGroup], (group, snapshot) => {
      const lost = snapshot.lacks(snapshot.ref(group, NODE_CLASS) ?? snapshot.ref(group, TEMPLATE));
      if (!lost) return { there: pass() };
      const consequence = (who: string): string =>
        `This update deletes ${named(lost)}, which ${who} still names. ${NO_LAUNCH}.`;
      return {
        there: fail({ id: NodePool.is(group) ? "class" : "template", consequence, by: [lost], ...GONE }),
      };
    }),
  ),
];
