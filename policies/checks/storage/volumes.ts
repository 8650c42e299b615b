import { removalOf } from "../../inventory/removals";
import { locationOf } from "../../locate/objects";
import type { DeployedResource, Resource } from "../../model/resource";
import type { Index } from "../../model/resource-set";
import type { Instance } from "../../model/resource-type";
import { at, itemsOf, textAt, textOf } from "../../model/value";
import type { Plan } from "../../plan/plan";
import { Namespace, Release } from "../../providers/kubernetes/cluster-wide";
import { identityOf, KubernetesObject } from "../../providers/kubernetes/object";
import { contentsOfRelease } from "../../providers/kubernetes/release-contents";
import { PersistentVolumeClaim, StorageClass, Volume } from "../../providers/kubernetes/storage";
import { StatefulSet } from "../../providers/kubernetes/workloads";

const BY_NAME: Index = (resource) =>
  resource.side === "deployed" && (Volume.is(resource) || StorageClass.is(resource))
    ? `${resource.kind.noun} ${resource.id}`
    : undefined;

const deployedBeside = (plan: Plan, claim: Resource, key: string): DeployedResource | undefined =>
  plan.deployed.find(BY_NAME, key).find((each) => locationOf(plan, each) === locationOf(plan, claim));

/** A volume that is made by hand is retained unless it says otherwise. */
export const isRetainedVolume = ({ inputs }: Instance<typeof Volume>): boolean =>
  (at(inputs, "spec", "persistentVolumeReclaimPolicy") ?? "Retain") === "Retain";

export const volumeNameOf = ({ inputs, outputs }: PersistentVolumeClaim): string | undefined =>
  textOf(at(outputs, "spec", "volumeName") ?? at(inputs, "spec", "volumeName"));

/** Whether state shows that the claim's volume outlives it. */
export function hasRetainedVolume(plan: Plan, claim: PersistentVolumeClaim): boolean {
  const volume = deployedBeside(plan, claim, `PersistentVolume ${volumeNameOf(claim) ?? ""}`);
  // The policy may change before or after the claim goes.
  if (Volume.is(volume)) return [volume, plan.latest(volume)].every(isRetainedVolume);
  const className = textOf(
    at(claim.outputs, "spec", "storageClassName") ?? at(claim.inputs, "spec", "storageClassName"),
  );
  const storageClass = deployedBeside(plan, claim, `StorageClass ${className ?? ""}`);
  return StorageClass.is(storageClass) && storageClass.inputs.reclaimPolicy === "Retain";
}

export const claimTemplatesOf = ({ inputs }: StatefulSet): string[] =>
  itemsOf(at(inputs, "spec", "volumeClaimTemplates")).map(
    (template) => textAt(template, "metadata", "name") ?? "",
  );

/** How many objects of these kinds a deployed release holds. */
export const heldBy = (release: Release, ...kinds: string[]): number =>
  contentsOfRelease(release).filter(({ kind }) => kinds.includes(kind.replace(/.*:/, ""))).length;

/** A claim, or something that makes claims or may. */
export function hasClaims(resource: Resource): boolean {
  if (StatefulSet.is(resource)) return claimTemplatesOf(resource).length > 0;
  return Release.is(resource)
    ? heldBy(resource, "PersistentVolumeClaim", "StatefulSet") > 0
    : PersistentVolumeClaim.is(resource);
}

const BY_NAMESPACE: Index = (resource) =>
  resource.side === "deployed" && KubernetesObject.is(resource)
    ? identityOf(resource.id).namespace
    : undefined;
const BY_NAMESPACE_NAME: Index = (resource) =>
  resource.side === "deployed" && Namespace.is(resource) ? resource.id : undefined;

/** What is deployed in a namespace whose data would go with it. */
export const dataIn = (plan: Plan, namespace: DeployedResource): DeployedResource[] =>
  plan.deployed
    .find(BY_NAMESPACE, namespace.id)
    .filter((each) => hasClaims(each) && locationOf(plan, each) === locationOf(plan, namespace))
    .filter((each) => !PersistentVolumeClaim.is(each) || !hasRetainedVolume(plan, each));

/** Whether its namespace goes too. That is then the one explanation. */
export const goesWithNamespace = (plan: Plan, prior: DeployedResource): boolean =>
  plan.deployed
    .find(BY_NAMESPACE_NAME, identityOf(prior.id).namespace)
    .some(
      (namespace) => removalOf(plan, namespace) && locationOf(plan, namespace) === locationOf(plan, prior),
    );
