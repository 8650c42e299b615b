// A cluster's subnets keep a network ACL that lets something through.
import type { Reference } from "../../inventory/identity";
import type { Snapshot } from "../../inventory/snapshot";
import type { Resource } from "../../model/resource";
import { at, contains, SEALED, textAt, UNKNOWN, type Value, valuesAlong } from "../../model/value";
import { AclAssociation, AclRule, NetworkAcl } from "../../providers/aws/network";
import { ACL, SUBNET } from "../../providers/aws/object-kinds";
import { defineCheck, fail, NOT_VISIBLE, ofEach, pass, type Result } from "../check";
import { ANYWHERE, IN_SUBNETS } from "./routes";

const DIRECTIONS = { ingress: "into", egress: "out of" } as const;
type Direction = keyof typeof DIRECTIONS;

interface Declared {
  readonly giver: Resource;
  readonly rule: Value;
}

interface Entry {
  readonly giver: Resource;
  readonly number: number;
  readonly allows: boolean;
  readonly takesAll: boolean;
}

const entryOf = (giver: Resource, rule: Value): Entry => ({
  giver,
  number: Number(at(rule, "ruleNo") ?? at(rule, "ruleNumber")),
  allows: (textAt(rule, "action") ?? textAt(rule, "ruleAction"))?.toLowerCase() === "allow",
  takesAll:
    [-1, "-1", "all"].some((any) => any === at(rule, "protocol")) && at(rule, "cidrBlock") === ANYWHERE,
});

function letsThrough(snapshot: Snapshot, subnet: Reference, direction: Direction): Result {
  const [association] = snapshot.users(subnet, AclAssociation);
  const key = association
    ? snapshot.ref(association, ACL)
    : snapshot.users(subnet, NetworkAcl).map(snapshot.keyOf)[0];
  // With none, the subnet has the VPC's default ACL.
  if (key === undefined) return pass();
  const acl = snapshot.get(key);
  const rules = [
    ...(acl
      ? valuesAlong(snapshot.inputs(acl), direction).map((rule): Declared => ({ giver: acl, rule }))
      : []),
    ...snapshot
      .users(key, AclRule)
      .filter(({ inputs }) => (inputs.egress === true) === (direction === "egress"))
      .map((giver): Declared => ({ giver, rule: { ...giver.inputs, networkAclId: undefined } })),
  ];
  if (rules.some(({ rule }) => contains(rule, UNKNOWN) || contains(rule, SEALED))) return NOT_VISIBLE;
  // AWS applies the first rule that matches, and denies what none does.
  const first = rules
    .map(({ giver, rule }) => entryOf(giver, rule))
    .sort((a, b) => a.number - b.number)
    .find(({ allows, takesAll }) => allows || takesAll);
  if (first?.allows) return pass(first.giver);
  if (!first && !acl) return NOT_VISIBLE;
  return fail({
    id: "acl",
    by: first ? [first.giver] : [],
    through: [association ?? [], acl ?? []].flat(),
    consequence: (who, edit) => `${edit} blocks all traffic ${DIRECTIONS[direction]} a subnet of ${who}.`,
    cause: first
      ? `the subnet's network ACL denies all ${direction} before any rule allows some.`
      : `the subnet's network ACL has no rule that allows ${direction}.`,
    fix: "keep rules that allow the cluster's traffic both ways, with lower numbers than any deny. An ACL does not let replies through by itself.",
  });
}

export const aclsLetTrafficThrough = defineCheck(
  ofEach(IN_SUBNETS, (user, snapshot) => {
    const subnets = snapshot.clusterIdOf(user) ? snapshot.refs(user, SUBNET) : [];
    return Object.fromEntries(
      subnets.flatMap((subnet) =>
        (["ingress", "egress"] as const).map((direction) => [
          `${direction} of ${String(subnet)}`,
          letsThrough(snapshot, subnet, direction),
        ]),
      ),
    );
  }),
);
