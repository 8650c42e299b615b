import { clusterIssuing, isEksIssuer } from "../checks/iam/issuers";
import { issuersStay } from "../checks/iam/oidc-provider.check";
import { identityIn } from "../checks/workloads/dependencies.check";
import { accountOf, WORKLOADS } from "../checks/workloads/pods";
import { callbacksOf } from "../evaluate/state-check";
import { eachNamed, explainLoss, explainUnseenUsers, OTHER_STACKS } from "../explain/loss";
import { named } from "../explain/wording";
import { idOfCluster } from "../inventory/cluster-id";
import { upstreamCluster } from "../inventory/clusters";
import { accountIn } from "../inventory/identity";
import { goesWithCluster } from "../inventory/removals";
import { type Snapshot, snapshotsOf } from "../inventory/snapshot";
import type { DeployedResource, Resource } from "../model/resource";
import { type Props, textAt } from "../model/value";
import type { Plan } from "../plan/plan";
import type { Loss } from "../plan/step";
import { Cluster } from "../providers/aws/cluster";
import { OidcProvider, Role } from "../providers/aws/iam";
import { ANNOTATED_ROLE, ServiceAccount } from "../providers/kubernetes/config";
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

/** For a role that no stack declares. One of another account trusts that account's own provider. */
function signsInThrough(snapshot: Snapshot, workload: Resource, provider: DeployedResource): boolean {
  const identity = identityIn(snapshot, accountOf(snapshot, workload));
  if (!identity?.isIrsa || (snapshot.get(identity.role) ?? snapshot.lacks(identity.role))) return false;
  const ofRole = accountIn(
    textAt(identity.giver.inputs as Props, "metadata", "annotations", ANNOTATED_ROLE.within ?? ""),
  );
  return ofRole === (accountIn(provider.id) ?? ofRole);
}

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
  const clusterId = cluster && idOfCluster(plan, cluster);
  const isSeen = clusterId !== undefined && before.hasSeenAll(clusterId, ServiceAccount, ...WORKLOADS);
  const users = after
    .at(clusterId, ...WORKLOADS)
    .filter((workload) => signsInThrough(after, workload, prior));
  if (users.length > 0)
    return {
      id: "lost",
      resource: prior,
      hits: users,
      consequence: `This update deletes ${named(prior)}, through which ${eachNamed(plan, users)} assumes a role. Those pods lose their AWS access.`,
      ...explainLoss(plan, loss),
      canBeDeliberate: true,
    };
  if (isSeen) return undefined;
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
