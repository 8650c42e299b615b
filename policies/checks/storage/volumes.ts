import type { Snapshot } from "../../inventory/snapshot";
import type { ObjectKind } from "../../model/links";
import type { Resource } from "../../model/resource";
import type { Instance } from "../../model/resource-type";
import { at, itemsOf, textAt, textOf, type Value, valueAt } from "../../model/value";
import { Release } from "../../providers/kubernetes/cluster-wide";
import { STORAGE_CLASS, VOLUME } from "../../providers/kubernetes/object-kinds";
import { contentsOfRelease } from "../../providers/kubernetes/release-contents";
import { PersistentVolumeClaim, StorageClass, Volume } from "../../providers/kubernetes/storage";
import { StatefulSet } from "../../providers/kubernetes/workloads";

/** A volume that is made by hand is retained unless it says otherwise. */
export const isRetainedVolume = ({ inputs }: Instance<typeof Volume>): boolean =>
  (at(inputs, "spec", "persistentVolumeReclaimPolicy") ?? "Retain") === "Retain";

export const volumeNameOf = ({ inputs, outputs, observed }: PersistentVolumeClaim): string | undefined =>
  observed?.volumeName ?? textOf(at(outputs, "spec", "volumeName") ?? at(inputs, "spec", "volumeName"));

/** Whether the volume of one of today's claims is seen to outlive it. */
export function hasRetainedVolume(snapshot: Snapshot, claim: PersistentVolumeClaim): boolean {
  const find = (kind: ObjectKind, name: Value): Resource | undefined =>
    snapshot.today.get(snapshot.inventory.keysIn(kind, name, claim)[0]);
  const volume = find(VOLUME, volumeNameOf(claim));
  // The policy may change before or after the claim goes.
  if (Volume.is(volume)) return [volume, snapshot.latest(volume)].every(isRetainedVolume);
  const storageClass = find(
    STORAGE_CLASS,
    at(claim.outputs, "spec", "storageClassName") ?? at(claim.inputs, "spec", "storageClassName"),
  );
  return StorageClass.is(storageClass) && storageClass.inputs.reclaimPolicy === "Retain";
}

/** The drivers of a claim's volume, or of the classes that it or a StatefulSet names. Undefined for one that is not seen. */
export function driversOf(today: Snapshot, user: Resource): (string | undefined)[] {
  const volumeName = PersistentVolumeClaim.is(user) ? volumeNameOf(user) : undefined;
  const volume = today.get(today.inventory.keysIn(VOLUME, volumeName, user)[0]);
  if (Volume.is(volume)) {
    const { spec } = volume.inputs;
    return [
      at(spec, "awsElasticBlockStore") ? "kubernetes.io/aws-ebs" : (textAt(spec, "csi", "driver") ?? "none"),
    ];
  }
  const classNames: Value[] = StatefulSet.is(user)
    ? itemsOf(at(user.inputs, "spec", "volumeClaimTemplates")).map((template) =>
        at(template, "spec", "storageClassName"),
      )
    : [valueAt(user.inputs, ["spec", "storageClassName"])];
  return classNames.map((name) => {
    const storageClass = today.get(today.inventory.keysIn(STORAGE_CLASS, name, user)[0]);
    return StorageClass.is(storageClass) ? textOf(storageClass.inputs.provisioner) : undefined;
  });
}

export const claimTemplatesOf = ({ inputs }: StatefulSet): string[] =>
  itemsOf(at(inputs, "spec", "volumeClaimTemplates")).map(
    (template) => textAt(template, "metadata", "name") ?? "",
  );

export const deletesItsClaims = ({ inputs }: StatefulSet): boolean =>
  at(inputs, "spec", "persistentVolumeClaimRetentionPolicy", "whenDeleted") === "Delete";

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
