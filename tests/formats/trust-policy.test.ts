import test from "ava";
import { irsaFault } from "../../policies/formats/trust-policy";

const ISSUER = "oidc.eks.eu-west-1.amazonaws.com/id/ABC";
const PROVIDER = `arn:aws:iam::111122223333:oidc-provider/${ISSUER}`;
const SUBJECT = "system:serviceaccount:apps:web";
const statement = (more = {}) => ({
  Effect: "Allow",
  Action: "sts:AssumeRoleWithWebIdentity",
  Principal: { Federated: PROVIDER },
  ...more,
});
const when = (operator, value, key = `${ISSUER}:sub`) =>
  statement({ Condition: { [operator]: { [key]: value } } });

for (const [title, Statement, reason] of [
  ["another issuer's key", when("StringEquals", SUBJECT, `${ISSUER}D:sub`), /another issuer/],
  ["the provider's whole ARN", when("StringEquals", SUBJECT, `${PROVIDER}:sub`), /whole ARN/],
  ["a key with https://", when("StringEquals", SUBJECT, `https://${ISSUER}:sub`), /https/],
  ["a subject with no namespace", when("StringEquals", "system:serviceaccount:web"), /malformed subject/],
  ["a pattern for no subject", when("StringLike", "apps:*"), /malformed subject/],
  ["a wildcard under StringEquals", when("StringEquals", "system:serviceaccount:apps:*"), /wildcard/],
  [
    "the wrong action",
    [{ Effect: "Deny" }, statement({ Action: ["sts:AssumeRole"] })],
    /statement 2 does not allow/,
  ],
] as const) {
  test(`${title} cannot match`, (t) => t.regex(irsaFault({ Statement }).reason, reason));
}

for (const [title, Statement] of Object.entries({
  "no condition": statement(),
  "an exact subject, with the key in another case": when(
    "StringEquals",
    SUBJECT,
    `${ISSUER.toLowerCase()}:sub`,
  ),
  "one good value of two": when("StringEquals", ["web", SUBJECT]),
  "one good statement of two": [when("StringEquals", "web"), when("StringEquals", SUBJECT)],
  "an audience": when("StringEquals", "sts.amazonaws.com", `${ISSUER}:aud`),
  "an aws: key": when("StringEquals", "111122223333", "aws:SourceAccount"),
  "a negated operator": when("StringNotEquals", "web", "other:sub"),
  "an IfExists operator": when("StringEqualsIfExists", "web", "other:sub"),
  "a wildcard action": statement({ Action: "STS:Assume*" }),
  "Pod Identity": statement({ Principal: { Service: "pods.eks.amazonaws.com" }, Action: "sts:AssumeRole" }),
  "another kind of issuer": {
    ...when("StringEquals", "repo"),
    Principal: { Federated: "arn:aws:iam::1:oidc-provider/token.example.com" },
  },
})) {
  test(`${title} passes`, (t) => t.is(irsaFault({ Statement }), undefined));
}

test("a pattern passes wherever its wildcard stands", (t) => {
  for (const value of ["*", "system:serviceaccount:*", "system:*:web", "*:apps:web"])
    t.is(irsaFault({ Statement: when("StringLike", value) }), undefined);
});
