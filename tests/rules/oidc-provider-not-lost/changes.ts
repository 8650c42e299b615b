import type { Change } from "../../support/changes/change";
import { trustOf } from "../../support/changes/world";
import { says } from "../../support/says";

const issuerOf = (cluster) => cluster.identities[0].oidcs[0].issuer;
const oidc = (w, url, digit = "a", audience = "sts.amazonaws.com") =>
  w.aws("iam.OpenIdConnectProvider", "oidc", {
    url,
    clientIdLists: [audience],
    thumbprintLists: [digit.repeat(40)],
  });

/** The provider's ARN is written out, so that Pulumi sees no dependency. */
const trusting = (w, issuer) =>
  w.role("web", {
    assumeRolePolicy: issuer.apply((url) =>
      trustOf(
        { Federated: url.replace("https://", "arn:aws:iam::111122223333:oidc-provider/") },
        "sts:AssumeRoleWithWebIdentity",
      ),
    ),
  });

const withIssuer = (declare) => (w) => declare(w, issuerOf(w.cluster()));

export const changes: Record<string, Change> = {
  "it goes while a role trusts it": {
    program: withIssuer((w, issuer) => [trusting(w, issuer), w.before && oidc(w, issuer)]),
    reports: says("lost", "InvalidIdentityToken"),
    fix: "undo",
  },
  "its URL changes": {
    program: withIssuer((w, issuer) => [
      oidc(w, w.at(issuer, "https://127.0.0.1/other")),
      trusting(w, issuer),
    ]),
    reports: says("lost"),
    stopsWithNoPreview: true,
    fix: "undo",
  },
  "it goes, and no role here trusts it": {
    program: withIssuer((w, issuer) => w.before && oidc(w, issuer)),
    warns: says("lost"),
    fix: "undo",
  },
  "its thumbprint changes": {
    program: withIssuer((w, issuer) => [oidc(w, issuer, w.at("a", "b")), trusting(w, issuer)]),
  },
  "the role goes too": {
    program: withIssuer((w, issuer) => w.before && [oidc(w, issuer), trusting(w, issuer)]),
    warns: says("lost"),
    also: ["workloads-keep-dependencies"],
    fix: "undo",
  },
  "the role moves to Pod Identity": {
    program: withIssuer((w, issuer) =>
      w.before
        ? [oidc(w, issuer), trusting(w, issuer)]
        : w.role("web", { assumeRolePolicy: trustOf({ Service: "pods.eks.amazonaws.com" }) }),
    ),
  },
  "another issuer's provider goes": { program: (w) => w.before && oidc(w, `https://127.0.0.1/${w.id}`) },
  "it loses the audience": {
    program: withIssuer((w, issuer) => [
      oidc(w, issuer, "a", w.at("sts.amazonaws.com", "vault")),
      trusting(w, issuer),
    ]),
    reports: says("audience", "sts.amazonaws.com"),
    stopsWithNoPreview: true,
    fix: "undo",
  },
};
