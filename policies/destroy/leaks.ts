// Load balancers and volumes that a controller has to remove from AWS, while it still runs.
import { CAPABILITIES, type Capability } from "../checks/add-ons/capabilities";
import { giversIn } from "../checks/add-ons/capabilities.check";
import { capacityIn } from "../checks/nodes/capacity";
import {
  deletesItsClaims,
  driversOf,
  hasClaims,
  hasRetainedVolume,
  volumeNameOf,
} from "../checks/storage/volumes";
import { allNamed } from "../explain/loss";
import { clusterName } from "../explain/wording";
import { dependsOn, phrase } from "../formats/phrase";
import { type ClusterId, idOfCluster } from "../inventory/cluster-id";
import { isDeleted } from "../inventory/removals";
import { snapshotsOf } from "../inventory/snapshot";
import type { Resource } from "../model/resource";
import type { Plan } from "../plan/plan";
import type { Cluster } from "../providers/aws/cluster";
import { Release } from "../providers/kubernetes/cluster-wide";
import { NAMESPACE } from "../providers/kubernetes/object-kinds";
import { PersistentVolumeClaim } from "../providers/kubernetes/storage";
import { StatefulSet } from "../providers/kubernetes/workloads";
import type { Finding } from "../rule";
import { isDeletedBefore, stepFor } from "./order";
import { deletedSetOf } from "./remains";

const MOST_TARGETS = 20;

/** The step that deletes an object. A StatefulSet's claims go only with their Namespace, or by its retention policy. */
export function deleterOf(plan: Plan, object: Resource): Resource | undefined {
  const set = StatefulSet.is(object) ? object : deletedSetOf(plan, object);
  if (!set) return stepFor(plan, object);
  if (deletesItsClaims(set)) return stepFor(plan, set);
  const { before } = snapshotsOf(plan);
  const namespace = before.get(before.inventory.key(NAMESPACE, before.inventory.namespaceOf(set), set));
  return namespace && stepFor(plan, namespace);
}

/** False for a claim whose volume is retained, or that has none. The cluster's own claims stand for what made them. */
export function holdsVolume(plan: Plan, object: Resource): boolean {
  const { before } = snapshotsOf(plan);
  const areClaimsSeen = before.hasSeenAll(before.clusterIdOf(object), PersistentVolumeClaim);
  if (!PersistentVolumeClaim.is(object)) return !areClaimsSeen && hasClaims(object);
  return !hasRetainedVolume(before, object) && (volumeNameOf(object) !== undefined || !areClaimsSeen);
}

const isOfStorage = (object: Resource): boolean =>
  PersistentVolumeClaim.is(object) || StatefulSet.is(object) || Release.is(object);

/** What stops a controller before `step` has ended: its own deletion, or that of the last nodes. */
function stoppersOf(plan: Plan, clusterId: ClusterId, givers: Resource[], step: Resource): Resource[] {
  const goEarly = (all: Resource[]): Resource[] => {
    const steps = all.map((each) => stepFor(plan, each));
    const early = steps.filter((each) => each && each !== step && !isDeletedBefore(plan, step, each));
    return early.length === all.length ? early.filter((each) => each !== undefined) : [];
  };
  return [...goEarly(givers), ...goEarly(capacityIn(snapshotsOf(plan).before, clusterId))];
}

function outlivesController(plan: Plan, clusterId: ClusterId, capability: Capability): Finding[] {
  const { before } = snapshotsOf(plan);
  const givers = giversIn(before, clusterId)(capability);
  const late = (givers.length > 0 ? (capability.users?.(before, clusterId) ?? []) : [])
    .filter((user) => !isOfStorage(user) || holdsVolume(plan, user))
    .flatMap((user) => {
      const step = deleterOf(plan, user);
      const stoppers = step ? stoppersOf(plan, clusterId, givers, step) : [];
      return step && stoppers.length > 0 ? { user, step, stoppers } : [];
    });
  const isSure = ({ user }: { user: Resource }): boolean =>
    !isOfStorage(user) || (!Release.is(user) && driversOf(before, before.reported(user)).every(Boolean));
  const told = late.some(isSure) ? late.filter(isSure) : late;
  const stoppers = [...new Set(told.flatMap((each) => each.stoppers))];
  const [resource] = stoppers;
  if (!resource) return [];
  const users = told.map(({ user }) => user);
  return [
    {
      id: `controller-first:${capability.name}`,
      resource,
      consequence: `This destroy does not wait for ${allNamed(plan, users)} before it deletes ${allNamed(plan, stoppers)}. Without ${capability.name} running, ${capability.leaks ?? ""}.`,
      cause: "nothing in state makes the engine delete them in that order.",
      fix: phrase`first destroy ${allNamed(plan, users)}, by giving this command the flags below. Then run it again without them. Or give those resources ${dependsOn("controller")}, and the same for the nodes, and deploy that.`,
      details: [
        "--target-dependents",
        ...[...new Set(told.map(({ step }) => `--target ${JSON.stringify(step.urn)}`))].slice(
          0,
          MOST_TARGETS,
        ),
      ],
      couldNotTell: !told.some(isSure),
      canBeDeliberate: true,
    },
  ];
}

export const controllersGoFirst = (plan: Plan, clusterId: ClusterId): Finding[] =>
  CAPABILITIES.filter(({ leaks }) => leaks).flatMap((each) => outlivesController(plan, clusterId, each));

export function volumesLeft(plan: Plan, cluster: Cluster): Finding | undefined {
  if (!isDeleted(plan, cluster)) return undefined;
  const left = snapshotsOf(plan)
    .before.at(idOfCluster(plan, cluster), StatefulSet, PersistentVolumeClaim)
    .filter((each) => (StatefulSet.is(each) ? stepFor(plan, each) : deletedSetOf(plan, each)))
    .filter((each) => holdsVolume(plan, each) && !deleterOf(plan, each));
  if (left.length === 0) return undefined;
  return {
    id: "volumes",
    resource: cluster,
    consequence: `This destroy deletes ${clusterName(plan, cluster)}, and leaves the volumes of ${allNamed(plan, left)} behind in AWS, where they go on costing money.`,
    cause: "Kubernetes keeps a StatefulSet's claims, and nothing in the destroy deletes them.",
    fix: "first destroy the StatefulSets with --target, then delete their claims with kubectl, and then run this again.",
    canBeDeliberate: true,
  };
}
