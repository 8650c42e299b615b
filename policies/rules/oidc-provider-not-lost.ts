import { clusterIssuing, isEksIssuer } from "../checks/iam/issuers";
import { issuersStay } from "../checks/iam/oidc-provider.check";
import { callbacksOf } from "../evaluate/state-check";
import { explainLoss, explainUnseenUsers, OTHER_STACKS } from "../explain/loss";
import { named } from "../explain/wording";
import { idOfCluster } from "../inventory/cluster-id";
import { upstreamCluster } from "../inventory/clusters";
import { goesWithCluster } from "../inventory/removals";
import { snapshotsOf } from "../inventory/snapshot";
import type { Plan } from "../plan/plan";
import type { Loss } from "../plan/step";
import { Cluster } from "../providers/aws/cluster";
import { OidcProvider, Role } from "../providers/aws/iam";
import { type Finding, onLost, type Rule } from "../rule";

export const oidcProviderNotLost: Rule = {
  name: "oidc-provider-not-lost",
  displayName: "OIDC provider is not lost",
  description: "A cluster's IAM OIDC provider must stay while roles trust it.",
  remediationSteps: "Keep the provider and its URL until every service account has moved to Pod Identity.",
  protects: "Workloads, their data and their roles",
  reports: "The loss of an OIDC provider that roles trust",
  stopsWithNoPreview: "partly",
  level: "mandatory",
  severity: "critical",
  tags: ["foundations", "irsa"],
  needsState: true,
  guards(plan) {
    const { before } = snapshotsOf(plan);
    return before.all(OidcProvider).some((provider) => isEksIssuer(before, before.keyOf(provider) ?? ""));
  },
  checks: [...callbacksOf(issuersStay), onLost([OidcProvider], unseenRoles, "preview")],
};

function unseenRoles(loss: Loss<OidcProvider>, plan: Plan): Finding | undefined {
  const { prior } = loss;
  const { before, after } = snapshotsOf(plan);
  const issuer = before.keyOf(prior) ?? "";
  const cluster = [clusterIssuing(before, issuer) ?? upstreamCluster(plan, prior)].find(Cluster.is);
  const isRepair =
    !clusterIssuing(before, issuer) &&
    loss.op === "replace" &&
    clusterIssuing(before, after.keyOf(loss.desired) ?? "");
  if (
    !isEksIssuer(before, issuer) ||
    isRepair ||
    !after.lacks(issuer) ||
    goesWithCluster(plan, loss, cluster && idOfCluster(plan, cluster)) ||
    // A role that stays is judged itself: it either loses its provider, or has moved to Pod Identity.
    before.users(issuer, Role).some((role) => after.now(role))
  )
    return undefined;
  return {
    id: "lost",
    resource: prior,
    consequence: `This update deletes ${named(prior)}, so pods can no longer assume a role that trusts it. This stack has no such role that stays. ${OTHER_STACKS}`,
    ...(loss.op === "delete"
      ? explainUnseenUsers(plan, loss, "aws iam list-roles")
      : explainLoss(plan, loss)),
    canBeDeliberate: true,
    onlyWarns: true,
  };
}
