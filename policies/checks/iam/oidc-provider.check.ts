import { OTHER_STACKS } from "../../explain/loss";
import { named } from "../../explain/wording";
import { USUAL_AUDIENCE } from "../../formats/trust-policy";
import type { Key } from "../../inventory/identity";
import type { Snapshot } from "../../inventory/snapshot";
import { contains, isList, UNKNOWN } from "../../model/value";
import { OidcProvider, Role } from "../../providers/aws/iam";
import { TRUSTED_ISSUER } from "../../providers/aws/object-kinds";
import { type Result, fail, defineCheck, pass, ofEach } from "../check";
import { clusterIssuing, isEksIssuer } from "./issuers";

const REFUSED = "Pods then get InvalidIdentityToken in place of credentials.";

function accepts(snapshot: Snapshot, issuer: Key, doubt: string): Result {
  const provider = snapshot.get(issuer);
  if (!OidcProvider.is(provider))
    return fail({
      id: "lost",
      by: [snapshot.lacks(issuer)],
      onlyWarns: doubt !== "",
      consequence: (who) => `This update deletes the OIDC provider that ${who} trusts. ${REFUSED}${doubt}`,
      fault:
        clusterIssuing(snapshot, issuer) &&
        ((who): string => `No pod can assume ${who}: the OIDC provider that it trusts is not there.`),
      cause: "this stack has the cluster, and no IAM OIDC provider for its issuer.",
      fix: "add that provider. If it is in another stack, audit both together.",
    });
  const audiences = provider.inputs.clientIdLists;
  if (!isList(audiences) || audiences.includes(USUAL_AUDIENCE) || contains(audiences, UNKNOWN))
    return pass(provider);
  return fail({
    id: "audience",
    by: [provider],
    consequence: (who, edit) =>
      `${edit} makes AWS refuse the tokens of the pods that assume ${who}. ${REFUSED}`,
    cause: `clientIdLists of ${named(provider)} no longer has ${USUAL_AUDIENCE}.`,
    fix: "keep that audience in the list.",
  });
}

export const issuersStay = defineCheck({
  ...ofEach([Role], (role, snapshot) => {
    const trusted = snapshot.refs(role, TRUSTED_ISSUER);
    // A role whose trust follows the provider's new ARN gains nothing: the cluster's tokens still name the old issuer.
    const follows = contains(role.inputs.assumeRolePolicy, UNKNOWN);
    const isRepair = trusted.some((issuer) => typeof issuer === "string" && clusterIssuing(snapshot, issuer));
    const issuers = follows && !isRepair ? snapshot.refs(snapshot.asToday(role), TRUSTED_ISSUER) : trusted;
    return Object.fromEntries(
      issuers.flatMap((issuer) => {
        if (typeof issuer !== "string" || !isEksIssuer(snapshot, issuer)) return [];
        const cluster = clusterIssuing(snapshot, issuer);
        const doubt =
          !trusted.includes(issuer) && !cluster
            ? ` That does no harm if their cluster has changed too. ${OTHER_STACKS}`
            : "";
        return cluster && !snapshot.hasCluster(snapshot.clusterIdOf(cluster))
          ? []
          : [[issuer, accepts(snapshot, issuer, doubt)]];
      }),
    );
  }),
  inGap: "warns",
  isUrgent: true,
});
