import type * as profile from "aws-7/iam/instanceProfile";
import type * as oidc from "aws-7/iam/openIdConnectProvider";
import type * as policy from "aws-7/iam/policy";
import type * as shared from "aws-7/iam/policyAttachment";
import type * as role from "aws-7/iam/role";
import type * as rolePolicy from "aws-7/iam/rolePolicy";
import type * as attachment from "aws-7/iam/rolePolicyAttachment";
import type * as exclusive from "aws-7/iam/rolePolicyAttachmentsExclusive";
import { free, leftSealed, text, texts } from "../../model/field";
import { type Links, valuesOf } from "../../model/links";
import type { Instance } from "../../model/resource-type";
import { contains, differs, isList, textOf, UNKNOWN, type Value, valueAt } from "../../model/value";
import { awsType } from "./aws-type";
import { ISSUER, POLICY, PROFILE, ROLE, TRUSTED_ISSUER } from "./object-kinds";
import { hasDenial, permissionsIn } from "./policy-documents";
import { changed, changedFrom, changedIfSet, withoutScheme } from "./replaces";

const NAMED = { name: text(changedIfSet), namePrefix: text(changedIfSet) };

/** A policy often holds an ARN that Pulumi takes for a secret, which is no reason to decrypt the state. */
const DOCUMENT = leftSealed(free());

const listsPolicies = (input: string): Links["exclusive"] => ({
  inputs: [input],
  leavesOut({ inputs }, part): boolean {
    const listed: Value = valueAt(inputs, [input]);
    const policy: Value = valueAt(part.inputs, ["policyArn"]);
    return (
      isList(listed) && typeof policy === "string" && !contains(listed, UNKNOWN) && !listed.includes(policy)
    );
  },
});

export const Role = awsType<role.RoleArgs, role.Role>()({
  noun: "role",
  tokens: {
    "aws:iam/role:Role": {},
    "aws-native:iam:Role": {
      name: "roleName",
      assumeRolePolicy: "assumeRolePolicyDocument",
      inlinePolicies: "policies",
    },
  },
  autoNamed: "name",
  links: {
    is: ROLE,
    namedBy: "name",
    refers: { assumeRolePolicy: TRUSTED_ISSUER },
    standsFor: ({ inputs }) => [valueAt(inputs, ["name"]) ?? UNKNOWN],
    offers: (role) => [
      JSON.stringify(valuesOf("assumeRolePolicy", "managedPolicyArns")(role)),
      ...permissionsIn(role),
    ],
    sticky: ["managedPolicyArns", "inlinePolicies"],
    exclusive: listsPolicies("managedPolicyArns"),
  },
  inputs: {
    ...NAMED,
    path: text(changedFrom("/")),
    assumeRolePolicy: free(),
    managedPolicyArns: texts(),
    inlinePolicies: DOCUMENT,
  },
  outputs: { arn: text() },
});
export type Role = Instance<typeof Role>;

export const Attachment = awsType<attachment.RolePolicyAttachmentArgs, attachment.RolePolicyAttachment>()({
  noun: "policy attachment",
  tokens: { "aws:iam/rolePolicyAttachment:RolePolicyAttachment": {} },
  deletesFirst: true,
  onlyEchoes: true,
  links: {
    refers: { role: ROLE, policyArn: POLICY },
    partOf: ROLE,
    standsFor: valuesOf("role", "policyArn"),
    takesOver: ({ inputs }) => textOf(valueAt(inputs, ["policyArn"]))?.endsWith("/AWSDenyAll") === true,
  },
  inputs: { role: text(changed), policyArn: text(changed) },
});
export type Attachment = Instance<typeof Attachment>;

/** Attaches one policy to several roles. */
export const SharedAttachment = awsType<shared.PolicyAttachmentArgs, shared.PolicyAttachment>()({
  noun: "policy attachment",
  tokens: { "aws:iam/policyAttachment:PolicyAttachment": {} },
  isPartial: true,
  links: { refers: { roles: ROLE } },
  inputs: { roles: texts(), policyArn: text(changed) },
});

export const PolicyList = awsType<
  exclusive.RolePolicyAttachmentsExclusiveArgs,
  exclusive.RolePolicyAttachmentsExclusive
>()({
  noun: "exclusive list of policies",
  tokens: { "aws:iam/rolePolicyAttachmentsExclusive:RolePolicyAttachmentsExclusive": {} },
  onlyEchoes: true,
  links: {
    refers: { roleName: ROLE },
    partOf: ROLE,
    outlives: () => true,
    exclusive: listsPolicies("policyArns"),
  },
  inputs: { roleName: text(changed), policyArns: texts() },
});

export const RolePolicy = awsType<rolePolicy.RolePolicyArgs, rolePolicy.RolePolicy>()({
  noun: "role policy",
  tokens: {
    "aws:iam/rolePolicy:RolePolicy": {},
    "aws-native:iam:RolePolicy": { name: "policyName", role: "roleName", policy: "policyDocument" },
  },
  autoNamed: "name",
  links: {
    refers: { role: ROLE },
    partOf: ROLE,
    standsFor: valuesOf("role", "name"),
    offers: permissionsIn,
    takesOver: hasDenial,
  },
  inputs: { ...NAMED, role: text(changed), policy: DOCUMENT },
});

export const Policy = awsType<policy.PolicyArgs, policy.Policy>()({
  noun: "IAM policy",
  tokens: { "aws:iam/policy:Policy": {} },
  autoNamed: "name",
  isPartial: true,
  links: { is: POLICY, namedBy: "name", offers: permissionsIn, takesOver: hasDenial },
  inputs: { name: leftSealed(text()), policy: DOCUMENT },
  outputs: { arn: leftSealed(text()) },
});

export const InstanceProfile = awsType<
  profile.InstanceProfileArgs & { roles: string[] },
  profile.InstanceProfile
>()({
  noun: "instance profile",
  tokens: {
    "aws:iam/instanceProfile:InstanceProfile": {},
    "aws-native:iam:InstanceProfile": { name: "instanceProfileName" },
  },
  autoNamed: "name",
  links: { is: PROFILE, namedBy: "name", refers: { role: ROLE, roles: ROLE } },
  inputs: { ...NAMED, path: text(changedFrom("/")), role: text(), roles: texts() },
  outputs: { arn: text() },
});
export type InstanceProfile = Instance<typeof InstanceProfile>;

export const OidcProvider = awsType<oidc.OpenIdConnectProviderArgs, oidc.OpenIdConnectProvider>()({
  noun: "OIDC provider",
  tokens: {
    "aws:iam/openIdConnectProvider:OpenIdConnectProvider": {},
    "aws-native:iam:OidcProvider": { clientIdLists: "clientIdList" },
  },
  links: {
    is: ISSUER,
    namedBy: "url",
    standsFor: (provider) => valuesOf("url")(provider).map(withoutScheme),
  },
  inputs: {
    url: text(({ declared, after }) => differs(withoutScheme(declared), withoutScheme(after))),
    clientIdLists: texts(),
  },
});
export type OidcProvider = Instance<typeof OidcProvider>;
