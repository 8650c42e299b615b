import test from "ava";
import { trustOf } from "../../support/changes/world";
import { eksCluster, resource, testCases } from "../../support/replay";
import { says } from "../../support/says";

const ISSUER = "oidc.eks.us-west-2.amazonaws.com/id/A";
const assumeRolePolicy = trustOf(
  { Federated: `arn:aws:iam::111122223333:oidc-provider/${ISSUER}` },
  "sts:AssumeRoleWithWebIdentity",
);
const stack = [
  eksCluster({ identities: [{ oidcs: [{ issuer: `https://${ISSUER}` }] }] }),
  resource("aws:iam/role:Role", "web", { assumeRolePolicy }),
  resource("aws:iam/openIdConnectProvider:OpenIdConnectProvider", "oidc", { url: `https://${ISSUER}` }),
];
const AUDIT = { mode: "audit" };

testCases(test, "oidc-provider-not-lost", [
  [
    "an audit lists a role that trusts a deleted provider",
    [],
    stack.slice(0, 2),
    says("lost", '"web"'),
    AUDIT,
  ],
  ["and not one whose provider is there", [], stack, false, AUDIT],
  [
    "a role gets another name as its provider goes",
    stack,
    [stack[0], resource("aws:iam/role:Role", "shop", { assumeRolePolicy })],
    says("lost", "OIDC", '"shop"'),
  ],
  ["a new role that could not be assumed today either loses nothing", [stack[0]], stack.slice(0, 2), false],
  ["bringing it back is a repair", stack.slice(0, 2), stack, false],
]);
