import { roleName } from "../../formats/arn";
import { trustedIssuers } from "../../formats/trust-policy";
import type { ObjectKind } from "../../model/links";
import { isList, isProps, keysOf, textAt, textOf, valueAt } from "../../model/value";
import { withoutScheme } from "./replaces";

const byId = (name: string): ObjectKind => ({ name, scope: "anywhere" });
export const SUBNET = byId("subnet");
export const TABLE = byId("route table");
export const GATEWAY = byId("gateway");
export const TEMPLATE = byId("launch template");
export const GROUP = byId("security group");
/** The security group at a rule's other end. */
export const PEER = byId("security group");
export const KEY = byId("key");
export const VPC = byId("VPC");
export const ACL = byId("network ACL");

/** Or any other principal. A name and an ARN both refer to a role. */
export const ROLE: ObjectKind = {
  name: "role",
  scope: "account",
  namesIn(value) {
    if (typeof value !== "string") return [];
    return [value.startsWith("arn:") && !/:role\//i.test(value) ? value.toLowerCase() : roleName(value)];
  },
};
export const PROFILE: ObjectKind = {
  name: "instance profile",
  scope: "account",
  namesIn: (value) => [roleName(textOf(value) ?? "")],
};
/** One of the account's own, by its name or its ARN. */
export const POLICY: ObjectKind = {
  name: "IAM policy",
  scope: "account",
  namesIn: (value) => (typeof value !== "string" || value.includes(":iam::aws:") ? [] : [roleName(value)]),
};
export const ENTRY: ObjectKind = { name: "access entry", scope: "cluster", of: ROLE };

export const ISSUER: ObjectKind = {
  ...byId("OIDC provider"),
  namesIn: (url) => [withoutScheme(url)],
  hasFixedName: true,
};
/** The same, in a trust policy. */
export const TRUSTED_ISSUER: ObjectKind = { ...ISSUER, namesIn: trustedIssuers };

/** Tags are a map in aws, and a list in aws-native. A selector may ask for any value. */
export const TAG: ObjectKind = {
  ...byId("tag"),
  namesIn(tags) {
    if (!isProps(tags) || isList(tags)) return [];
    const isOne = keysOf(tags).sort().join() === "key,value";
    const pairs = isOne
      ? [[textAt(tags, "key"), textAt(tags, "value")]]
      : keysOf(tags).map((key) => [key, textOf(valueAt(tags, [key]))]);
    return pairs.flatMap(([key = "", value = ""]) => [`${key}=${value}`, `${key}=*`]);
  },
};
