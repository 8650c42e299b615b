// The subnets and security groups that one term of a node class selects.
import { matchesWildcard } from "../../formats/wildcard";
import type { Snapshot } from "../../inventory/snapshot";
import type { Resource } from "../../model/resource";
import { at, keysOf, textAt, textOf, textsOf, type Value, valueAt } from "../../model/value";
import type { SecurityGroup } from "../../providers/aws/firewall";
import { Subnet, Tag } from "../../providers/aws/network";
import { GROUP, SUBNET, TAG } from "../../providers/aws/object-kinds";
import { taggingsBySubnet } from "../network/subnet-tags";

/** A value of `*` alone only asks for the key. */
export const hasWildcard = (term: Value): boolean =>
  keysOf(at(term, "tags")).some((key) => /.[*?]|[*?].|\?/.test(textAt(term, "tags", key) ?? ""));

export function selectedByTerm(
  snapshot: Snapshot,
  nodeClass: Resource,
  term: Value,
  type: typeof Subnet | typeof SecurityGroup,
): Resource[] {
  const id = textAt(term, "id");
  if (id)
    return [
      snapshot.get(snapshot.inventory.key(type === Subnet ? SUBNET : GROUP, id, nodeClass)) ?? [],
    ].flat();
  const name = textAt(term, "name");
  if (name)
    return snapshot
      .all(type)
      .filter(({ inputs }) => matchesWildcard(name, textOf(valueAt(inputs, ["name"])) ?? ""));
  const tagsOf = (tags: Value): string[] => textsOf(snapshot.inventory.keysIn(TAG, tags, nodeClass));
  if (!hasWildcard(term)) return snapshot.usersOfAll(tagsOf(at(term, "tags")), TAG, type);
  const patterns = tagsOf(at(term, "tags"));
  return snapshot
    .usersOfAll(
      patterns.filter((pattern) => pattern.endsWith("=*")),
      TAG,
      type,
    )
    .filter((each) =>
      patterns.every((pattern) =>
        textsOf(snapshot.refs(each, TAG)).some((tag) => matchesWildcard(pattern, tag)),
      ),
    );
}

/** The `aws.ec2.Tag` resources by which a subnet matches a term. */
export function tagsSelectedByTerm(snapshot: Snapshot, nodeClass: Resource, term: Value): Resource[] {
  const patterns = textsOf(snapshot.inventory.keysIn(TAG, at(term, "tags"), nodeClass));
  if (patterns.length === 0 || snapshot.all(Tag).length === 0) return [];
  const matches = (pattern: string, tags: readonly string[]): boolean =>
    tags.some((tag) => matchesWildcard(pattern, tag));
  return [...taggingsBySubnet(snapshot).values()]
    .filter((taggings) => patterns.every((pattern) => taggings.some(({ tags }) => matches(pattern, tags))))
    .flat()
    .filter(({ giver, tags }) => Tag.is(giver) && patterns.some((pattern) => matches(pattern, tags)))
    .map(({ giver }) => giver);
}
