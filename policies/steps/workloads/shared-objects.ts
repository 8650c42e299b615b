// What anyone on a cluster may use. Seeing no user of it here does not show that there is none.
import { clusterIssuing, isEksIssuer } from "../../checks/iam/issuers";
import { TELL_OF_OBJECTS } from "../../checks/traffic/backends.check";
import { CLUSTER_UNREAD, explainUnseenUsers } from "../../explain/loss";
import { named } from "../../explain/wording";
import { POD_IDENTITY, trustsService } from "../../formats/trust-policy";
import { goesWithCluster, removalOnCluster } from "../../inventory/removals";
import { type Snapshot, snapshotsOf } from "../../inventory/snapshot";
import type { Resource } from "../../model/resource";
import { withKind } from "../../model/urn";
import { textsOf } from "../../model/value";
import type { Plan } from "../../plan/plan";
import type { Loss } from "../../plan/step";
import { Addon, PodIdentity } from "../../providers/aws/eks";
import type { Role } from "../../providers/aws/iam";
import { TRUSTED_ISSUER } from "../../providers/aws/object-kinds";
import { ServiceAccount } from "../../providers/kubernetes/config";
import { isRenaming } from "../../providers/kubernetes/model";
import { kindOf } from "../../providers/kubernetes/object";
import type { Finding } from "../../rule";

const USERS_OF_CLASS = new Map([
  ["StorageClass", "pvc,statefulsets -A"],
  ["IngressClass", "ingress -A"],
  ["GatewayClass", "gateways -A"],
  ["PriorityClass", "pods -A -o yaml"],
  ["RuntimeClass", "pods -A -o yaml"],
  ["EC2NodeClass", "nodepools"],
  ["NodeClass", "nodepools"],
]);

export function unseenUsersOfClass({ prior }: Loss, plan: Plan): Finding | undefined {
  const users = USERS_OF_CLASS.get(kindOf(prior));
  const loss = users ? removalOnCluster(plan, prior) : undefined;
  const isRenamed = loss?.op === "replace" && loss.cause.kind === "input" && isRenaming(loss.cause.path);
  if (!loss || (loss.op === "replace" && !isRenamed)) return undefined;
  return {
    id: "class",
    resource: prior,
    consequence: `This update deletes ${withKind(prior)}. Anything that still names it stops working, or cannot be created. ${CLUSTER_UNREAD}`,
    ...explainUnseenUsers(plan, loss, `kubectl get ${users ?? ""}`),
    onlyWarns: true,
    foldsUnder: [...TELL_OF_OBJECTS, "nodes-not-lost", "traffic-keeps-backends"],
  };
}

/** A role whose service accounts are seen to leave, or to use another, is silent. */
export function unseenUsersOfRole(loss: Loss<Role>, plan: Plan): Finding | undefined {
  const { prior } = loss;
  const { before, after } = snapshotsOf(plan);
  const role = before.keyOf(prior);
  const issuers = textsOf(before.refs(prior, TRUSTED_ISSUER)).filter((issuer) => isEksIssuer(before, issuer));
  const isForPods = issuers.length > 0 || trustsService(prior.inputs.assumeRolePolicy, POD_IDENTITY);
  if (!isForPods || !after.lacks(role)) return undefined;
  const clusters = issuers.map((issuer) => clusterIssuing(before, issuer));
  if (
    clusters.length > 0 &&
    clusters.every((cluster) => cluster && goesWithCluster(plan, loss, before.clusterIdOf(cluster)))
  )
    return undefined;
  const usersIn = (snapshot: Snapshot): Resource[] =>
    snapshot.users(role, ServiceAccount, PodIdentity, Addon);
  if (usersIn(before).length > 0 && usersIn(after).length === 0) return undefined;
  return {
    id: "role",
    resource: prior,
    consequence: `This update deletes ${named(prior)}, which pods can assume. Any pod that does loses its AWS access. None was found in the stacks that were read. ${CLUSTER_UNREAD}`,
    ...explainUnseenUsers(
      plan,
      loss,
      issuers.length > 0
        ? "kubectl get serviceaccounts -A -o yaml"
        : "aws eks list-pod-identity-associations",
    ),
    onlyWarns: true,
    foldsUnder: ["roles-keep-policies"],
  };
}
