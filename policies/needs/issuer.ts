import { clusterIssuing, isEksIssuer } from "../aws/issuers";
import { OTHER_STACKS } from "../explain/loss-story";
import { named } from "../explain/wording";
import { USUAL_AUDIENCE } from "../formats/trust-policy";
import { contains, isList, UNKNOWN } from "../model/value";
import { OidcProvider, Role } from "../providers/aws/iam";
import { TRUSTED_ISSUER } from "../providers/aws/things";
import type { Key } from "../world/identity";
import type { World } from "../world/world";
import { type Answer, broken, defineCheck, holds, ofEach } from "./need";

const REFUSED = "Pods then get InvalidIdentityToken in place of credentials.";

function accepts(world: World, issuer: Key, doubt: string): Answer {
  const provider = world.thing(issuer);
  if (!OidcProvider.is(provider))
    return broken({
      ...{ id: "lost", by: [world.lacks(issuer)], onlyWarns: doubt !== "" },
      says: (who) => `This update deletes the OIDC provider that ${who} trusts. ${REFUSED}${doubt}`,
      fault:
        clusterIssuing(world, issuer) &&
        ((who): string => `No pod can assume ${who}: the OIDC provider that it trusts is not there.`),
      cause: "this stack has the cluster, and no IAM OIDC provider for its issuer.",
      fix: "add that provider. If it is in another stack, audit both together.",
    });
  const audiences = provider.inputs.clientIdLists;
  if (!isList(audiences) || audiences.includes(USUAL_AUDIENCE) || contains(audiences, UNKNOWN))
    return holds(provider);
  return broken({
    ...{ id: "audience", by: [provider] },
    says: (who) =>
      `After this update, the OIDC provider that ${who} trusts refuses the tokens of its pods. ${REFUSED}`,
    cause: `clientIdLists of ${named(provider)} no longer has ${USUAL_AUDIENCE}.`,
    fix: "keep that audience in the list.",
  });
}

export const issuersStay = defineCheck({
  ...ofEach([Role], (role, world) => {
    const trusted = world.refs(role, TRUSTED_ISSUER);
    // A role whose trust follows the provider's new ARN gains nothing: the cluster's tokens still name the old issuer.
    const follows = contains(role.inputs.assumeRolePolicy, UNKNOWN);
    const isRepair = trusted.some((issuer) => typeof issuer === "string" && clusterIssuing(world, issuer));
    const issuers = follows && !isRepair ? world.refs(world.asToday(role), TRUSTED_ISSUER) : trusted;
    return Object.fromEntries(
      issuers.flatMap((issuer) => {
        if (typeof issuer !== "string" || !isEksIssuer(world, issuer)) return [];
        const cluster = clusterIssuing(world, issuer);
        const doubt =
          !trusted.includes(issuer) && !cluster
            ? ` Unless their cluster has changed too. ${OTHER_STACKS}`
            : "";
        return cluster && !world.hasSite(world.siteOf(cluster))
          ? []
          : [[issuer, accepts(world, issuer, doubt)]];
      }),
    );
  }),
  inGap: "warns",
  stops: { preview: [OidcProvider] },
});
