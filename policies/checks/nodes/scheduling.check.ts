// Every workload and every bound volume that had a node to run on still has one.
import { CLUSTER_UNREAD } from "../../explain/loss";
import { itOr } from "../../explain/wording";
import { phrase } from "../../formats/phrase";
import { matchesWildcard } from "../../formats/wildcard";
import type { ClusterId } from "../../inventory/cluster-id";
import { perSnapshot, type Snapshot } from "../../inventory/snapshot";
import type { Resource } from "../../model/resource";
import {
  at,
  contains,
  differs,
  keysOf,
  SEALED,
  textAt,
  UNKNOWN,
  type Value,
  valuesAlong,
} from "../../model/value";
import { Cluster } from "../../providers/aws/cluster";
import { FargateProfile } from "../../providers/aws/eks";
import { isSet } from "../../providers/aws/replaces";
import { NodePool } from "../../providers/kubernetes/karpenter";
import { CLAIM } from "../../providers/kubernetes/object-kinds";
import { Volume } from "../../providers/kubernetes/storage";
import {
  CronJob,
  Deployment,
  Rollout,
  RunningNode,
  RunningPod,
  StatefulSet,
} from "../../providers/kubernetes/workloads";
import { defineCheck, fail, NOT_VISIBLE, ofEach, pass, type Result } from "../check";
import { runsPods } from "../workloads/pods";
import { capacityIn, isTainted } from "./capacity";
import { type NodeSet, nodeSetsIn } from "./node-labels";
import {
  allOf,
  type Answer,
  meetsSelectors,
  meetsTerms,
  placementOf,
  podTemplateOf,
  tolerates,
} from "./placement";

const isHidden = (value: Value): boolean => contains(value, UNKNOWN) || contains(value, SEALED);

/** What a subject asks of a node, and whether some nodes give it that. */
interface Demand<Subject extends Resource> {
  readonly of: (subject: Subject) => Value;
  readonly isMetBy: (nodes: NodeSet, subject: Subject, snapshot: Snapshot) => Answer;
  readonly id: string;
  readonly effect: string;
  readonly cause: string;
}

/** `clustersHaveNodes` reports the loss of all nodes, and of all that have no taint, for the whole cluster at once. */
const losesGeneralNodes = perSnapshot((snapshot, clusterId: ClusterId): boolean => {
  const general = (some: Snapshot): Resource[] =>
    capacityIn(some, clusterId).filter((group) => !isTainted(some, group));
  const had =
    capacityIn(snapshot, clusterId).length === 0
      ? capacityIn(snapshot.today, clusterId)
      : general(snapshot.today);
  return general(snapshot).length === 0 && had.length > 0;
});

function hasNodes<Subject extends Resource>(
  snapshot: Snapshot,
  subject: Subject,
  demand: Demand<Subject>,
): Result | undefined {
  const clusterId = snapshot.clusterIdOf(subject);
  if (clusterId === undefined || isHidden(demand.of(subject))) return pass();
  const fitIn = (some: Snapshot, each: Subject, answer: Answer): Resource | undefined =>
    nodeSetsIn(some, clusterId).find((nodes) => demand.isMetBy(nodes, each, some) === answer)?.giver;
  const sure = fitIn(snapshot, subject, true);
  if (sure) return pass(sure);
  const possible = fitIn(snapshot, subject, undefined);
  // What is deployed runs somewhere, if only on nodes that the pack has not seen.
  if (snapshot === snapshot.today) return pass(possible);
  const deployed = snapshot.asToday(subject);
  // A pod's deployed settings are not decrypted, so the program's stand for them.
  const old = isHidden(demand.of(deployed)) ? subject : deployed;
  const wasSure = fitIn(snapshot.today, old, true);
  const isEdited = differs(demand.of(old), demand.of(subject));
  if (!isEdited && !wasSure && (possible ?? !fitIn(snapshot.today, old, undefined))) return NOT_VISIBLE;
  if (!isEdited && losesGeneralNodes(snapshot, clusterId)) return undefined;

  const isRead = snapshot.hasSeenAll(clusterId, RunningNode, NodePool);
  const hasOtherNodes =
    snapshot.isElsewhere(clusterId) ||
    snapshot.at(clusterId, Cluster).some(({ inputs }) => isSet(inputs.remoteNetworkConfig));
  const isCertain = !possible && wasSure !== undefined && !hasOtherNodes && (isRead || !isEdited);
  return fail({
    id: demand.id,
    by: [isEdited ? subject : wasSure],
    blamesOne: true,
    isEdit: true,
    couldNotTell: !isCertain,
    consequence: (who, edit, culprit) =>
      isCertain
        ? `${edit} leaves ${itOr(who, subject, culprit)} with no node that fits. ${demand.effect}`
        : `${edit} may leave ${itOr(who, subject, culprit)} with no node that fits. Could not tell which labels and taints the other nodes have.${isRead ? "" : ` ${CLUSTER_UNREAD}`}`,
    cause: demand.cause,
    fix: "first add nodes that fit, and make this change in a later update.",
    amendFix: (fix) =>
      phrase`${fix} The nodes that take over need the same labels and zones, and no new taint.`,
  });
}

/** A profile takes the pods of the namespaces and labels that it lists. */
function isOnFargate(snapshot: Snapshot, profile: FargateProfile, workload: Resource): Answer {
  if (isHidden(profile.inputs.selectors)) return undefined;
  const labels = at(podTemplateOf(workload), "metadata", "labels");
  return valuesAlong(profile.inputs, "selectors").some((selector) => {
    // A map in aws, and a list in aws-native.
    const wanted = valuesAlong(selector, "labels").flatMap((each) =>
      keysOf(each).sort().join() === "key,value"
        ? [[textAt(each, "key"), textAt(each, "value")]]
        : keysOf(each).map((key) => [key, textAt(each, key)]),
    );
    return (
      matchesWildcard(textAt(selector, "namespace") ?? "", snapshot.inventory.namespaceOf(workload)) &&
      wanted.every(([key = "", value = ""]) =>
        keysOf(labels).some(
          (own) => matchesWildcard(key, own) && matchesWildcard(value, textAt(labels, own) ?? ""),
        ),
      )
    );
  });
}

const OF_PODS: Demand<Resource> = {
  of: placementOf,
  isMetBy({ giver, labels, taints }, workload, snapshot) {
    const placement = placementOf(workload);
    return allOf([
      meetsSelectors(labels, placement),
      isHidden(taints) ? undefined : tolerates(placement, taints),
      !FargateProfile.is(giver) || isOnFargate(snapshot, giver, workload),
    ]);
  },
  id: "unschedulable",
  effect: "Its new pods will stay Pending.",
  cause: "its nodeSelector, affinity and tolerations no longer match the labels and taints of any nodes.",
};

/** A DaemonSet with no node has no pod, which is no fault. */
export const workloadsHaveNodes = defineCheck(
  ofEach([Deployment, StatefulSet, CronJob, Rollout, RunningPod], (workload, snapshot) =>
    runsPods(snapshot, workload) ? { nodes: hasNodes(snapshot, workload, OF_PODS) } : {},
  ),
);

const requiredBy = ({ inputs }: Resource): Value => valuesAlong(inputs, "spec.nodeAffinity.required")[0];

const OF_VOLUME: Demand<Resource> = {
  of: requiredBy,
  isMetBy: ({ giver, labels }, volume) => !FargateProfile.is(giver) && meetsTerms(labels, requiredBy(volume)),
  id: "zone",
  effect: "The pod that mounts it will stay Pending.",
  cause: "no nodes are left in the volume's zone.",
};

export const volumesHaveNodes = defineCheck(
  ofEach([Volume], (volume, snapshot) => {
    const claim = at(volume.inputs, "spec", "claimRef");
    const id = `${textAt(claim, "namespace") ?? ""}/${textAt(claim, "name") ?? ""}`;
    const isReleased = snapshot.isKnownAbsent(snapshot.inventory.key(CLAIM, id, volume));
    return requiredBy(volume) && claim && !isReleased ? { nodes: hasNodes(snapshot, volume, OF_VOLUME) } : {};
  }),
);
