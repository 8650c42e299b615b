import { later, role } from "../../support/building-blocks";
import { onBothClis, type Scenario } from "../../support/scenario";
import { says } from "../../support/says";

const RULE = "irsa-trust-valid";
const ISSUER = "oidc.eks.us-west-2.amazonaws.com/id/0123456789ABCDEF";
const trust = (operator) =>
  JSON.stringify({
    Statement: [
      {
        Effect: "Allow",
        Action: "sts:AssumeRoleWithWebIdentity",
        Principal: { Federated: `arn:aws:iam::111122223333:oidc-provider/${ISSUER}` },
        Condition: { [operator]: { [`${ISSUER}:sub`]: "system:serviceaccount:apps:*" } },
      },
    ],
  });
const trusting = (assumeRolePolicy, description?) => role("app", { assumeRolePolicy, description });

const SOUND = trust("StringLike");
const edited = (from, to) => () => trusting(SOUND.replaceAll(from, to));
const mistake = (after, reason): Scenario => ({
  standInsOnly: true,
  after,
  findings: { [RULE]: reason },
  fix: () => trusting(SOUND),
});
const POD_IDENTITY = {
  Effect: "Allow",
  Action: ["sts:AssumeRole", "sts:TagSession"],
  Principal: { Service: "pods.eks.amazonaws.com" },
};
const besidePodIdentity = (text) =>
  trusting(JSON.stringify({ Statement: [...JSON.parse(text).Statement, POD_IDENTITY] }));

export const scenarios: Record<string, Scenario> = {
  "a wildcard is under StringEquals": {
    standInsOnly: true,
    after: () => trusting(trust("StringEquals")),
    findings: { "irsa-trust-valid": says("untrusted", "StringEquals", "StringLike") },
    fix: () => trusting(trust("StringLike")),
  },
  "the action is wrong": mistake(edited("WithWebIdentity", ""), /set Action to/),
  "the key is another issuer's": mistake(edited("EF:sub", "00:sub"), /start each condition key/),
  "the subject is malformed": mistake(edited("system:serviceaccount:", ""), /write the subject as/),
  "the trust policy is unchanged": {
    standInsOnly: true,
    before: () => trusting(trust("StringEquals")),
    after: () => trusting(trust("StringEquals"), "new"),
  },
  "the trust policy is unknown": { standInsOnly: true, after: () => trusting(later(trust("StringEquals"))) },
  ...onBothClis({
    "the subject is under :aud": mistake(edited(":sub", ":aud"), /has the subject under :aud/),
    "the key ends in :subject": mistake(edited(":sub", ":subject"), /a claim that no token has/),
    "the provider's ARN has https://": mistake(
      edited("oidc-provider/", "oidc-provider/https://"),
      /https:\/\/ in its provider's ARN/,
    ),
    "the region is a placeholder": mistake(edited("us-west-2", "region-code"), /a placeholder/),
    "the id is a placeholder": mistake(edited("0123456789ABCDEF", "<OIDC_ID>"), /a placeholder/),
    "the text does not parse": mistake(edited("}]}", "},]}"), /is not JSON/),
    "the audience is unusual": {
      standInsOnly: true,
      after: edited(':sub":"system:serviceaccount:apps:*', ':aud":"vault'),
      warns: { [RULE]: says("untrusted") },
      fix: edited(':sub":"system:serviceaccount:apps:*', ':aud":"sts.amazonaws.com'),
    },
    "a faulty statement stands beside a sound one for Pod Identity": {
      standInsOnly: true,
      after: () => besidePodIdentity(trust("StringEquals")),
      warns: { [RULE]: says("untrusted", "StringLike") },
      fix: () => besidePodIdentity(SOUND),
    },
  }),
};
