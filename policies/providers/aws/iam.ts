import type * as profile from "aws-7/iam/instanceProfile";
import type * as oidc from "aws-7/iam/openIdConnectProvider";
import type * as role from "aws-7/iam/role";
import type * as rolePolicy from "aws-7/iam/rolePolicy";
import type * as attachment from "aws-7/iam/rolePolicyAttachment";
import { free, text, texts } from "../../model/field";
import type { Instance } from "../../model/resource-type";
import { differs } from "../../model/value";
import { awsType } from "./aws-type";
import { changed, changedFrom, givenAnew, withoutScheme } from "./replaces";

const NAMED = { name: text(givenAnew), namePrefix: text(givenAnew) };

export const Role = awsType<role.RoleArgs, role.Role>()({
  noun: "role",
  tokens: {
    "aws:iam/role:Role": {},
    "aws-native:iam:Role": { name: "roleName", assumeRolePolicy: "assumeRolePolicyDocument" },
  },
  autoNamed: "name",
  inputs: { ...NAMED, path: text(changedFrom("/")), assumeRolePolicy: free(), managedPolicyArns: texts() },
  outputs: { arn: text() },
});
export type Role = Instance<typeof Role>;

export const Attachment = awsType<attachment.RolePolicyAttachmentArgs, attachment.RolePolicyAttachment>()({
  noun: "policy attachment",
  tokens: { "aws:iam/rolePolicyAttachment:RolePolicyAttachment": {} },
  deletesFirst: true,
  onlyEchoes: true,
  inputs: { role: text(changed), policyArn: text(changed) },
});
export type Attachment = Instance<typeof Attachment>;

export const RolePolicy = awsType<rolePolicy.RolePolicyArgs, rolePolicy.RolePolicy>()({
  noun: "role policy",
  tokens: {
    "aws:iam/rolePolicy:RolePolicy": {},
    "aws-native:iam:RolePolicy": { name: "policyName", role: "roleName" },
  },
  autoNamed: "name",
  inputs: { ...NAMED, role: text(changed) },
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
  inputs: { ...NAMED, path: text(changedFrom("/")), role: text(), roles: texts() },
  outputs: { arn: text() },
});
export type InstanceProfile = Instance<typeof InstanceProfile>;

export const OidcProvider = awsType<oidc.OpenIdConnectProviderArgs, oidc.OpenIdConnectProvider>()({
  noun: "OIDC provider",
  tokens: { "aws:iam/openIdConnectProvider:OpenIdConnectProvider": {}, "aws-native:iam:OidcProvider": {} },
  inputs: { url: text(({ declared, after }) => differs(withoutScheme(declared), withoutScheme(after))) },
});
export type OidcProvider = Instance<typeof OidcProvider>;
