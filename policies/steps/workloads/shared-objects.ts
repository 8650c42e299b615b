// What anyone on a cluster may use. Seeing no user of it here does not show that there is none.
import { clusterIssuing, isEksIssuer } from "../../checks/iam/issuers";
import { TELL_OF_OBJECTS } from "../../checks/traffic/backends.check";
import { WORKLOADS } from "../../checks/workloads/pods";
import { CLUSTER_UNREAD, explainUnseenUsers } from "../../explain/loss";
import { named } from "../../explain/wording";
import { POD_IDENTITY, trustsService } from "../../formats/trust-policy";
import { goesWithCluster, removalOnCluster } from "../../inventory/removals";
import { type Snapshot, snapshotsOf } from "../../inventory/snapshot";
import type { Resource } from "../../model/resource";
import type { ResourceType } from "../../model/resource-type";
import { withKind } from "../../model/urn";
import { at, textsOf } from "../../model/value";
import type { Plan } from "../../plan/plan";
import type { Loss } from "../../plan/step";
import { Addon, PodIdentity } from "../../providers/aws/eks";
import type { Role } from "../../providers/aws/iam";
import { TRUSTED_ISSUER } from "../../providers/aws/object-kinds";
import { ServiceAccount } from "../../providers/kubernetes/config";
import { NodePool } from "../../providers/kubernetes/karpenter";
import { isRenaming } from "../../providers/kubernetes/model";
import { kindOf, type KubernetesObject } from "../../providers/kubernetes/object";
import { PersistentVolumeClaim } from "../../providers/kubernetes/storage";
import { Gateway, Ingress } from "../../providers/kubernetes/traffic";
import { StatefulSet } from "../../providers/kubernetes/workloads";
import type { Finding } from "../../rule";

/** For each kind of class: how `kubectl get` lists its users, and their types. */
const USERS_OF_CLASS = new Map<string, readonly [string, ...ResourceType[]]>([
  ["StorageClass", ["pvc,statefulsets -A", PersistentVolumeClaim, StatefulSet]],
  ["IngressClass", ["ingress -A", Ingress]],
  ["GatewayClass", ["gateways -A", Gateway]],
  ["PriorityClass", ["pods -A -o yaml", ...WORKLOADS]],
  ["RuntimeClass", ["pods -A -o yaml", ...WORKLOADS]],
  ["EC2NodeClass", ["nodepools", NodePool]],
  ["NodeClass", ["nodepools", NodePool]],
]);

/** What names no class gets this one. */
const isDefaultClass = ({ inputs }: KubernetesObject): boolean =>
  ["storageclass", "ingressclass"].some(
    (kind) => at(inputs, "metadata", "annotations", `${kind}.kubernetes.io/is-default-class`) === "true",
  );

export function unseenUsersOfClass({ prior }: Loss<KubernetesObject>, plan: Plan): Finding | undefined {
  const [users, ...types] = USERS_OF_CLASS.get(kindOf(prior)) ?? [];
  const loss = users ? removalOnCluster(plan, prior) : undefined;
  const isRenamed = loss?.op === "replace" && loss.cause.kind === "input" && isRenaming(loss.cause.path);
  if (!loss || (loss.op === "replace" && !isRenamed)) return undefined;
  const { before } = snapshotsOf(plan);
  // With every user in sight, the state checks have judged each of them.
  const isSeen = before.hasSeenAll(before.clusterIdOf(prior), ...types);
  if (isSeen && !isDefaultClass(prior)) return undefined;
  return {
    id: "class",
    resource: prior,
    consequence: isSeen
      ? `This update deletes ${withKind(prior)}, which is the default one. Anything that names no class stops working, or cannot be created.`
      : `This update deletes ${withKind(prior)}. Anything that still names it stops working, or cannot be created. ${CLUSTER_UNREAD}`,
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
  // Pod Identity associations are in AWS, so no cluster shows all who use such a role.
  const isSeen =
    !trustsService(prior.inputs.assumeRolePolicy, POD_IDENTITY) &&
    clusters.every(
      (cluster) => cluster && before.hasSeenAll(before.clusterIdOf(cluster), ServiceAccount, ...WORKLOADS),
    );
  if (isSeen && after.users(role, Addon).length === 0) return undefined;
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
