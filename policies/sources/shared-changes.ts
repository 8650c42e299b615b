// The changes that could harm something which the engine does not show. With none, no source is loaded.
import { isTainted, zeroedSize } from "../checks/nodes/capacity";
import { hasKey } from "../checks/workloads/pod-keys";
import { runsPods, WORKLOADS } from "../checks/workloads/pods";
import { removalOf } from "../inventory/removals";
import { type Snapshot, snapshotsOf } from "../inventory/snapshot";
import type { Resource } from "../model/resource";
import { differs, keysOf, type Value, valueAt } from "../model/value";
import { perPlanState } from "../plan/memo";
import type { Plan } from "../plan/plan";
import { stepOf } from "../plan/predict";
import { doubtOf } from "../plan/step";
import { CloudFormationStack, LaunchTemplate, ScalingGroup } from "../providers/aws/compute";
import { AccessEntry, AccessPolicy, Addon, NodeGroup, PodIdentity } from "../providers/aws/eks";
import { chartName } from "../providers/kubernetes/chart";
import { Crd, Namespace, Release } from "../providers/kubernetes/cluster-wide";
import { AwsAuth, ConfigMap, Secret } from "../providers/kubernetes/config";
import { NodePool } from "../providers/kubernetes/karpenter";
import { isAutoNamed } from "../providers/kubernetes/model";
import { LABEL } from "../providers/kubernetes/object-kinds";
import { PersistentVolumeClaim } from "../providers/kubernetes/storage";
import { Service } from "../providers/kubernetes/traffic";

const isOneOf = (resource: Resource, types: readonly { is: (each: Resource) => boolean }[]): boolean =>
  types.some((type) => type.is(resource));

const isNeeded = (resource: Resource): boolean =>
  resource.kind.links !== undefined ||
  isOneOf(resource, [AwsAuth, Crd, Release, NodePool, CloudFormationStack]);

/** Images, sizes, versions and data change every day. Of these types, others rely only on what they are and refer to. */
const EDITED_DAILY = [
  ...[...WORKLOADS, NodeGroup, ScalingGroup, LaunchTemplate, CloudFormationStack, NodePool, Addon],
  ...[ConfigMap, Secret, PersistentVolumeClaim, Namespace, Crd, Release],
];

function reliedOn(snapshot: Snapshot, resource: Resource): Value {
  const inputs = (names: string[]): Value => names.map((name) => valueAt(resource.inputs, [name]));
  if (Service.is(resource)) return inputs(["spec"]);
  if (!isOneOf(resource, EDITED_DAILY)) return inputs(Object.keys(resource.kind.inputs));
  return [
    [...new Set(snapshot.inventory.indexKeysOf(resource))]
      .filter((indexKey) => !/ uses (?:core:|label |urn:)/.test(indexKey))
      .sort(),
    ...[runsPods(snapshot, resource), isTainted(snapshot, resource), zeroedSize(snapshot, resource) ?? ""],
    Release.is(resource) ? (chartName(resource) ?? "") : "",
  ];
}

/** A label that pods gain breaks no selector. */
function losesLabel({ inventory }: Snapshot, prior: Resource, desired: Resource): boolean {
  const now = inventory.refs(desired, LABEL);
  return inventory.refs(prior, LABEL).some((label) => !now.includes(label));
}

function reaches(plan: Plan, resource: Resource): boolean {
  if (!isNeeded(resource)) return false;
  const { prior, desired } = plan.pairOf(resource);
  const { before, after } = snapshotsOf(plan);
  // These take over from something that is there already.
  if (!prior)
    return resource.kind.links?.exclusive
      ? resource.kind.links.is === undefined
      : isOneOf(resource, [AccessEntry, AccessPolicy, AwsAuth, PodIdentity]);
  const removal = removalOf(plan, prior);
  if (
    ConfigMap.is(prior) &&
    ConfigMap.is(desired) &&
    !isAutoNamed(prior) &&
    keysOf(prior.inputs.data).some((key) => hasKey(desired, key) === false)
  )
    return true;
  // New data replaces one of these, and nobody else can name one whose name is made up.
  if (removal?.op === "replace" && (ConfigMap.is(prior) || Secret.is(prior)))
    return !isAutoNamed(prior) && after.keyOf(removal.desired) !== before.keyOf(prior);
  if (removal || doubtOf(stepOf(plan, resource))) return true;
  if (!desired || !differs(prior.inputs, desired.inputs)) return false;
  return differs(reliedOn(before, prior), reliedOn(after, desired)) || losesLabel(before, prior, desired);
}

/** The resources, as deployed if they are, that this update takes away or alters in a way that others could notice. */
export const sharedChanges = (plan: Plan): Resource[] => changesOf(plan, undefined);

const changesOf = perPlanState((plan) =>
  [
    ...plan.program.all(),
    ...plan.deployed.all().filter((prior) => !prior.inStack && !plan.successorOf(prior)),
  ]
    .filter((resource) => reaches(plan, resource))
    .map((resource) => plan.pairOf(resource).prior ?? resource),
);
