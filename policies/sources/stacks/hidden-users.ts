// Another stack may use what this update takes away, behind a secret or a kubeconfig that the pack cannot read.
import { accessIn } from "../../checks/access/principals";
import { isNodeEntry } from "../../checks/nodes/nodes";
import { WORKLOADS } from "../../checks/workloads/pods";
import { type ClusterId, idOfCluster } from "../../inventory/cluster-id";
import { clusterOfProvider } from "../../inventory/clusters";
import { idIn, type Reference } from "../../inventory/identity";
import { type Snapshots, snapshotsOf } from "../../inventory/snapshot";
import { groupBy } from "../../model/group-by";
import type { ObjectKind } from "../../model/links";
import type { Resource } from "../../model/resource";
import { withKind } from "../../model/urn";
import { SEALED } from "../../model/value";
import type { Plan } from "../../plan/plan";
import { AccessEntry, AccessPolicy } from "../../providers/aws/eks";
import { AwsAuth, ConfigMap, Secret, ServiceAccount } from "../../providers/kubernetes/config";
import { isAutoNamed } from "../../providers/kubernetes/model";
import { CLAIM, CONFIG_MAP, SECRET, SERVICE, SERVICE_ACCOUNT } from "../../providers/kubernetes/object-kinds";
import {
  connection,
  KubernetesProvider,
  providerOfObject,
  rendersToYaml,
  serverOf,
} from "../../providers/kubernetes/provider";
import { PersistentVolumeClaim } from "../../providers/kubernetes/storage";
import { HttpRoute, Ingress, Service } from "../../providers/kubernetes/traffic";
import type { Gap } from "../../run/other-stacks";

const NAMED_KINDS = [CONFIG_MAP, SECRET, SERVICE_ACCOUNT, CLAIM, SERVICE];

/** `estate` holds this stack and the others. */
export const hiddenUsers = (estate: Plan): Gap[] => [
  ...hiddenIdentities(estate),
  ...hiddenReferences(estate),
];

/** Whether its kubeconfig is a secret or the machine's own, and nothing else shows its cluster. */
const isClusterUnknown = (plan: Plan, provider: KubernetesProvider | undefined): boolean =>
  provider !== undefined &&
  !rendersToYaml(provider) &&
  !serverOf(plan, provider) &&
  !clusterOfProvider(plan, provider);

function losesAccess({ before, after }: Snapshots, clusterId: ClusterId): boolean {
  if (!after.hasCluster(clusterId)) return false;
  const now = accessIn(after, clusterId);
  const isForNodes = (each: Resource): boolean => AccessEntry.is(each) && isNodeEntry(each);
  const losesRole = [...accessIn(before, clusterId).values()]
    .filter(({ through }) => !through.some(isForNodes))
    .some(({ role, isAdmin }) => !now.has(role) || (isAdmin && !now.get(role)?.isAdmin));
  return losesRole || before.at(clusterId, AccessPolicy).some((policy) => !after.now(policy));
}

function hiddenIdentities(estate: Plan): Gap[] {
  const snapshots = snapshotsOf(estate);
  const clusterIds = new Set(
    snapshots.before
      .all(AccessEntry, AccessPolicy, AwsAuth)
      .filter(({ inStack }) => !inStack)
      .flatMap((each) => snapshots.before.clusterIdOf(each) ?? []),
  );
  const reduced = new Set([...clusterIds].filter((clusterId) => losesAccess(snapshots, clusterId)));
  if (reduced.size === 0) return [];
  const mayBeOnReduced = (provider: KubernetesProvider): boolean => {
    const cluster = clusterOfProvider(estate, provider);
    return cluster ? reduced.has(idOfCluster(estate, cluster)) : isClusterUnknown(estate, provider);
  };
  return estate.deployed
    .of(KubernetesProvider)
    .filter((provider) => provider.inStack && estate.deployed.onProvider(provider.urn).length > 0)
    .filter((provider) => connection(estate, provider).state !== "active" && mayBeOnReduced(provider))
    .map(({ inStack }) => ({
      stack: inStack,
      cause:
        "its kubeconfig is a secret or a file, so the pack cannot see whether it signs in with a role that loses access here.",
      fix: "check which role that stack's kubeconfig assumes, and that it keeps its access.",
    }));
}

function hiddenReferences(estate: Plan): Gap[] {
  const { before, after } = snapshotsOf(estate);
  const lost = before
    .all(ConfigMap, Secret, ServiceAccount, PersistentVolumeClaim, Service)
    .filter(
      (each) =>
        !each.inStack && after.hasCluster(before.clusterIdOf(each)) && after.lacks(before.keyOf(each)),
    )
    // Nobody else can name an object whose name is made up.
    .filter((each) => !isAutoNamed(each));
  if (lost.length === 0) return [];
  const kindOf = ({ kind }: Resource): string => kind.links?.is?.name ?? "";
  const byId = groupBy(lost, (each) => `${kindOf(each)} ${idIn(before.keyOf(each) ?? "")}`);
  const byNamespace = groupBy(lost, (each) => `${kindOf(each)} ${before.inventory.namespaceOf(each)}`);
  const isAstray = (each: Resource): boolean => isClusterUnknown(estate, providerOfObject(estate, each));

  const gapOf = (user: Resource, kind: ObjectKind, key: Reference): Gap[] => {
    if (key === SEALED) {
      const target = byNamespace
        .get(`${kind.name} ${before.inventory.namespaceOf(user)}`)
        ?.find(
          (each) => before.clusterIdOf(each) === before.clusterIdOf(user) || isAstray(user) || isAstray(each),
        );
      return target ? [gap(user, `its pods' settings are a secret, and may name ${withKind(target)}.`)] : [];
    }
    const target = byId
      .get(`${kind.name} ${idIn(String(key))}`)
      ?.find(
        (each) => before.clusterIdOf(each) !== before.clusterIdOf(user) && (isAstray(user) || isAstray(each)),
      );
    return target && !before.get(key)
      ? [
          gap(
            user,
            `it uses a ${withKind(target)} too, and a kubeconfig that is a secret or a file hides whether that is the same cluster.`,
          ),
        ]
      : [];
  };
  return before
    .all(...WORKLOADS, Ingress, HttpRoute)
    .filter(({ inStack }) => inStack)
    .flatMap((user) =>
      NAMED_KINDS.flatMap((kind) => before.refs(user, kind).flatMap((key) => gapOf(user, kind, key))),
    );
}

const gap = ({ inStack }: Resource, cause: string): Gap => ({
  stack: inStack,
  cause,
  fix: "check in that stack's program that it does not use what this update deletes.",
});
