import { CLUSTER_UNREAD, lookFirst } from "../../explain/loss";
import { listed, named, nameOfCluster, sentences } from "../../explain/wording";
import { phrase, setting } from "../../formats/phrase";
import { parseYaml } from "../../formats/yaml";
import type { ClusterId } from "../../inventory/cluster-id";
import type { Snapshot } from "../../inventory/snapshot";
import { type Resource, spelt } from "../../model/resource";
import { textOf, type Value, valueAt, valuesAlong } from "../../model/value";
import { Cluster } from "../../providers/aws/cluster";
import { Addon } from "../../providers/aws/eks";
import { Release } from "../../providers/kubernetes/cluster-wide";
import { NodePool } from "../../providers/kubernetes/karpenter";
import { defineCheck, fail, pass, type Result } from "../check";
import { capacityIn } from "../nodes/capacity";
import { isAutoMode } from "../nodes/nodes";
import { runsPods } from "../workloads/pods";
import { CAPABILITIES, type Capability, does, SOFTWARE } from "./capabilities";

/** An add-on names a cluster of another stack by its name, and a provider by its address. They may be the same. */
export function giversIn(snapshot: Snapshot, clusterId: ClusterId): (capability: Capability) => Resource[] {
  const addons = snapshot.at(clusterId, Addon);
  const isNear = (other: ClusterId): boolean =>
    snapshot.isElsewhere(other) && snapshot.today.at(clusterId, Addon).length > 0;
  const clusterIds = new Set([
    clusterId,
    ...(snapshot.isElsewhere(clusterId) ? snapshot.clusterIdsOf(...SOFTWARE).filter(isNear) : []),
  ]);
  // A live workload that nobody is seen to deploy is an add-on's own, or what EKS has put on every cluster.
  const software = [...clusterIds]
    .flatMap((each) => snapshot.at(each, ...SOFTWARE))
    .filter(({ isOnlyLive, observed }) => !isOnlyLive || observed?.deployedBy);
  return (capability) => [
    ...addons.filter(({ inputs }) => inputs.addonName === capability.name),
    ...software.filter((each) => does(snapshot, each, capability)),
  ];
}

const runsOnAutoModeAlone = (snapshot: Snapshot, clusterId: ClusterId): boolean =>
  snapshot.at(clusterId, Cluster).some((cluster) => isAutoMode(snapshot, cluster)) &&
  capacityIn(snapshot, clusterId).every((each) => NodePool.is(each) || Cluster.is(each));

function isDone(
  snapshot: Snapshot,
  clusterId: ClusterId,
  capability: Capability,
  today: readonly Resource[],
  now: readonly Resource[],
): Result | undefined {
  const addon = today.find(Addon.is);
  if (now.some(Addon.is) || (!addon && now.length > 0)) return pass(...now);
  const { found: users, isComplete } = snapshot.prove(() => capability.users?.(snapshot, clusterId));
  if (users?.length === 0 && isComplete) return undefined;
  if (capability.isInAutoMode && runsOnAutoModeAlone(snapshot, clusterId)) return undefined;
  const [standIn] = now;
  const howToLook = !standIn && users?.length === 0 ? capability.listUsers : undefined;
  const doubt = standIn
    ? ` That is safe only if ${named(standIn)} has taken over.`
    : howToLook
      ? ` No user of it was found in the stacks that were read. ${CLUSTER_UNREAD}`
      : "";
  return fail({
    id: "removed",
    affected: users,
    by: addon ? [addon] : today,
    onlyWarns: doubt !== "",
    foldsUnder: ["manifests-need-known-kubeconfig"],
    consequence: (_, __, culprit) =>
      `This update uninstalls ${named(culprit)} from ${nameOfCluster(snapshot, clusterId)}. Without it, ${capability.without}.${users?.length ? ` That affects ${listed([...new Set(users.map(named))])}.` : ""}${doubt}`,
    cause: "it gets another chart or name, or no longer does that job.",
    fix: "install what takes over in one update, and remove this in a later one.",
    amendFix: (fix, culprit) =>
      sentences(
        howToLook ? lookFirst(howToLook) : fix,
        Addon.is(culprit) &&
          phrase`To leave its software running, deploy ${setting(spelt(culprit, ["preserve"]).join(), true)} in an earlier update.`,
      ),
  });
}

/** CoreDNS and the like take this in their add-on's settings. */
function hasNoReplicas({ inputs }: Addon): boolean {
  const settings = parseYaml(textOf(inputs.configurationValues) ?? "");
  const values = settings.ok ? (settings.value as Value) : undefined;
  return (
    valueAt(values, ["autoScaling", "enabled"]) !== true &&
    ["replicaCount", "controller.replicaCount"].some((path) => valuesAlong(values, path).includes(0))
  );
}

/** A release says nothing of its replicas, and its rendered Deployment does. */
function keepsPods(
  snapshot: Snapshot,
  clusterId: ClusterId,
  capability: Capability,
  givers: readonly Resource[],
): Result | undefined {
  const scaled = givers.filter((each) => !Release.is(each));
  if (scaled.length === 0) return undefined;
  const runs = (each: Resource): boolean =>
    Addon.is(each) ? !hasNoReplicas(each) : runsPods(snapshot, each);
  if (scaled.some(runs)) return pass(...scaled);
  const { found: users, isComplete } = snapshot.prove(() => capability.users?.(snapshot, clusterId));
  if (users?.length === 0 && isComplete) return undefined;
  if (capability.isInAutoMode && runsOnAutoModeAlone(snapshot, clusterId)) return undefined;
  return fail({
    id: "zero",
    affected: users,
    by: scaled,
    onlyWarns: users?.length === 0,
    consequence: (_, edit) =>
      `${edit} stops every pod of ${capability.name} on ${nameOfCluster(snapshot, clusterId)}. Without it, ${capability.without}.`,
    cause: "it is scaled to zero.",
    fix: "keep at least one replica.",
  });
}

export const softwareStays = defineCheck<ClusterId>({
  subjects: (today) => today.clusterIdsOf(Addon, ...SOFTWARE),
  evaluate(clusterId, snapshot) {
    if (!snapshot.hasCluster(clusterId)) return {};
    const before = giversIn(snapshot.today, clusterId);
    const now = giversIn(snapshot, clusterId);
    const done = CAPABILITIES.map((capability) => ({ capability, today: before(capability) })).filter(
      ({ today }) => today.length > 0,
    );
    return Object.fromEntries(
      done.flatMap(({ capability, today }) => [
        [capability.name, isDone(snapshot, clusterId, capability, today, now(capability))],
        [`${capability.name} pods`, keepsPods(snapshot, clusterId, capability, now(capability))],
      ]),
    );
  },
  inGap: "blocks",
  isUrgent: true,
  passesOver: (snapshot, resource) =>
    SOFTWARE.some((type) => type.is(resource)) &&
    !CAPABILITIES.some((each) => does(snapshot, resource, each)),
});
