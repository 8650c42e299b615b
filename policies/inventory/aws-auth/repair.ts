import type { Deployed, Desired } from "../../model/resource";
import { at, contains, textAt, UNKNOWN } from "../../model/value";
import type { Plan } from "../../plan/plan";
import { stepOf } from "../../plan/predict";
import { AwsAuth } from "../../providers/kubernetes/config";
import { isPatch } from "../../providers/kubernetes/object";
import {
  createsOverExisting,
  flagOf,
  providerOfObject,
  unknownInputOf,
  usesServerSideApply,
} from "../../providers/kubernetes/provider";
import { locationOf } from "../location";

/** What state holds of the live aws-auth on the same cluster: the map, and patches of it. */
export function deployedViews(plan: Plan, desired: Desired<AwsAuth>): Deployed<AwsAuth>[] {
  return plan.deployed
    .of(AwsAuth)
    .filter((view) => !view.pendingReplacement && locationOf(plan, view) === locationOf(plan, desired));
}

/** Whether it takes fields over from whoever wrote them. If not, it fails on a map that EKS has written. */
export function isForced(plan: Plan, desired: Desired<AwsAuth>): boolean {
  const provider = providerOfObject(plan, desired);
  return (
    at(desired.inputs, "metadata", "annotations", "pulumi.com/patchForce") === "true" ||
    (provider !== undefined && flagOf(plan, provider, "enablePatchForce") === true)
  );
}

/** A refresh that finds aws-auth gone drops it from state, so its repair looks like a first create. */
export function mayRestore(plan: Plan, desired: Desired<AwsAuth>): boolean {
  const provider = providerOfObject(plan, desired);
  if (!AwsAuth.is(desired) || isPatch(desired) || plan.priorOf(desired)) return false;
  return (
    provider !== undefined &&
    plan.pairOf(provider).prior !== undefined &&
    deployedViews(plan, desired).length === 0
  );
}

/** Whether this brings back an aws-auth that is gone. Any map is better than none, so no rule stops that. */
export function isRepair(plan: Plan, desired: Desired<AwsAuth>): boolean {
  const step = stepOf(plan, desired);
  if (plan.priorOf(desired)) return step.op === "create" && step.repairs;
  // A dry run gives an object a uid, and only one that is stored has a resource version.
  const [uid, version] = (["uid", "resourceVersion"] as const).map((key) =>
    textAt(desired.outputs, "metadata", key),
  );
  const provider = providerOfObject(plan, desired);
  // Where a create cannot overwrite, there may be no dry run. It then either restores the map or fails.
  const meetsNoMap = uid
    ? version === undefined
    : provider !== undefined && !createsOverExisting(plan, provider) && !meetsLiveMap(plan, desired);
  return meetsNoMap && mayRestore(plan, desired);
}

/**
 * Whether a preview shows that a new resource meets a map. If the resource has the `import` option, which no policy is
 * shown, it then writes over that map even on a provider whose create would fail.
 */
export function meetsLiveMap(plan: Plan, desired: Desired<AwsAuth>): boolean {
  const provider = providerOfObject(plan, desired);
  if (!provider || desired.outputsFrom !== "preview") return false;
  if (textAt(desired.outputs, "metadata", "uid"))
    return textAt(desired.outputs, "metadata", "resourceVersion") !== undefined;
  // The dry run of a create is refused where the object exists.
  return (
    usesServerSideApply(plan, provider) && !unknownInputOf(provider) && !contains(desired.inputs, UNKNOWN)
  );
}

/** Only a preview's dry run shows whether this is a repair. */
export function repairWait(desired: Desired<AwsAuth>, plan: Plan): "outputs" | undefined {
  const mayRepair = plan.priorOf(desired) ? plan.run.flags.refresh : mayRestore(plan, desired);
  return mayRepair ? "outputs" : undefined;
}

/** The same, for a verdict on the map's text, which a preview may not have known. */
export function textWait(desired: Desired<AwsAuth>, plan: Plan): "outputs" | "preview or value" | undefined {
  if (!repairWait(desired, plan)) return undefined;
  return (plan.priorOf(desired) ?? hasNewUpstream(plan)) ? "preview or value" : "outputs";
}

/** A new resource is what usually leaves a value unknown in a preview. Kubernetes makes up no ARN. */
const hasNewUpstream = (plan: Plan): boolean =>
  plan.program
    .all()
    .some((each) => each.provider && !each.type.startsWith("kubernetes:") && !plan.priorOf(each));
