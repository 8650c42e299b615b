// The changes that could harm something which the engine does not show. With none, no source is loaded.
import { isTainted, zeroedSize } from "../aws/capacity";
import { hasKey } from "../kubernetes/pod-keys";
import { runsPods, WORKLOADS } from "../kubernetes/pods";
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
import { Claim } from "../providers/kubernetes/storage";
import { LABEL } from "../providers/kubernetes/things";
import { Service } from "../providers/kubernetes/traffic";
import { fateOf } from "./after";
import { type World, worldsOf } from "./world";

const isOneOf = (resource: Resource, types: readonly { is: (each: Resource) => boolean }[]): boolean =>
  types.some((type) => type.is(resource));

const isNeeded = (resource: Resource): boolean =>
  resource.kind.links !== undefined ||
  isOneOf(resource, [AwsAuth, Crd, Release, NodePool, CloudFormationStack]);

/** Images, sizes, versions and data change every day. Of these types, others rely only on what they are and refer to. */
const EDITED_DAILY = [
  ...[...WORKLOADS, NodeGroup, ScalingGroup, LaunchTemplate, CloudFormationStack, NodePool, Addon],
  ...[ConfigMap, Secret, Claim, Namespace, Crd, Release],
];

function reliedOn(world: World, resource: Resource): Value {
  const inputs = (names: string[]): Value => names.map((name) => valueAt(resource.inputs, [name]));
  if (Service.is(resource)) return inputs(["spec"]);
  if (!isOneOf(resource, EDITED_DAILY)) return inputs(Object.keys(resource.kind.inputs));
  return [
    [...new Set(world.things.headingsOf(resource))]
      .filter((heading) => !/ uses (?:core:|label |urn:)/.test(heading))
      .sort(),
    ...[runsPods(world, resource), isTainted(world, resource), zeroedSize(world, resource) ?? ""],
    Release.is(resource) ? (chartName(resource) ?? "") : "",
  ];
}

/** A label that pods gain breaks no selector. */
function losesLabel({ things }: World, prior: Resource, desired: Resource): boolean {
  const now = things.refs(desired, LABEL);
  return things.refs(prior, LABEL).some((label) => !now.includes(label));
}

function reaches(plan: Plan, resource: Resource): boolean {
  if (!isNeeded(resource)) return false;
  const { prior, desired } = plan.pairOf(resource);
  const { before, after } = worldsOf(plan);
  // These take over from something that is there already.
  if (!prior)
    return resource.kind.links?.exclusive
      ? resource.kind.links.is === undefined
      : isOneOf(resource, [AccessEntry, AccessPolicy, AwsAuth, PodIdentity]);
  const fate = fateOf(plan, prior);
  if (
    ConfigMap.is(prior) &&
    ConfigMap.is(desired) &&
    !isAutoNamed(prior) &&
    keysOf(prior.inputs.data).some((key) => hasKey(desired, key) === false)
  )
    return true;
  // New data replaces one of these, and nobody else can name one whose name is made up.
  if (fate?.op === "replace" && (ConfigMap.is(prior) || Secret.is(prior)))
    return !isAutoNamed(prior) && after.keyOf(fate.desired) !== before.keyOf(prior);
  if (fate || doubtOf(stepOf(plan, resource))) return true;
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
