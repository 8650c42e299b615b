import { later, role } from "../support/building-blocks";
import type { Scenario } from "../support/scenario";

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

export const scenarios: Record<string, Scenario> = {
  "a wildcard is under StringEquals": {
    only: "stand-ins",
    after: () => trusting(trust("StringEquals")),
    findings: { "irsa-trust-valid": /wildcard under StringEquals[^]*use StringLike/ },
    fix: () => trusting(trust("StringLike")),
  },
  "the trust policy is unchanged": {
    only: "stand-ins",
    before: () => trusting(trust("StringEquals")),
    after: () => trusting(trust("StringEquals"), "new"),
  },
  "the trust policy is unknown": { only: "stand-ins", after: () => trusting(later(trust("StringEquals"))) },
};
