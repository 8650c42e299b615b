// A subnet has the tags of its own resource, and those that `aws.ec2.Tag` puts on it from any stack.
import type { Reference } from "../../inventory/identity";
import { oncePerSnapshot, type Snapshot } from "../../inventory/snapshot";
import { groupBy } from "../../model/group-by";
import type { Resource } from "../../model/resource";
import { textOf, textsOf } from "../../model/value";
import { Subnet, Tag } from "../../providers/aws/network";
import { SUBNET, TAG, VPC } from "../../providers/aws/object-kinds";

export interface Tagging {
  readonly subnet: Reference | undefined;
  readonly giver: Resource;
  /** As keys of the kind `TAG`. */
  readonly tags: readonly string[];
}

function taggingOf(snapshot: Snapshot, giver: Resource): Tagging {
  if (!Tag.is(giver))
    return { subnet: snapshot.keyOf(giver), giver, tags: textsOf(snapshot.refs(giver, TAG)) };
  const { key, value } = giver.inputs;
  const tags = textsOf(snapshot.inventory.keysIn(TAG, { key, value }, giver));
  return { subnet: snapshot.ref(giver, SUBNET), giver, tags };
}

/** A Tag may be on a resource of any kind. */
const isOnSubnet = (snapshot: Snapshot, tag: Resource): boolean =>
  !Tag.is(tag) ||
  textOf(tag.inputs.resourceId)?.startsWith("subnet-") === true ||
  snapshot.get(snapshot.ref(tag, SUBNET)) !== undefined;

export const taggingsBySubnet = oncePerSnapshot((snapshot) =>
  groupBy(
    snapshot
      .all(Subnet, Tag)
      .filter((each) => isOnSubnet(snapshot, each))
      .map((each) => taggingOf(snapshot, each)),
    ({ subnet }) => subnet,
  ),
);

/** Undefined if no stack that was read declares the subnet. */
export const vpcOf = (snapshot: Snapshot, subnet: Reference | undefined): Reference | undefined =>
  snapshot.ref(snapshot.get(subnet) ?? snapshot.lacks(subnet), VPC);
