import type * as volume from "@pulumi/kubernetes/core/v1/persistentVolume";
import type * as claim from "@pulumi/kubernetes/core/v1/persistentVolumeClaim";
import type * as storageClass from "@pulumi/kubernetes/storage/v1/storageClass";
import { block, free, leftSealed, text } from "../../model/field";
import { offersNothing } from "../../model/links";
import type { Instance } from "../../model/resource-type";
import { kubernetesType } from "./object";
import { CLAIM, NODES, STORAGE_CLASS, VOLUME } from "./object-kinds";
import { edited } from "./replaces";

export const PersistentVolumeClaim = kubernetesType<
  claim.PersistentVolumeClaimArgs,
  claim.PersistentVolumeClaim
>()("core:PersistentVolumeClaim", {
  keepsAll: true,
  links: { is: CLAIM, refers: { "spec.storageClassName": STORAGE_CLASS }, offers: offersNothing },
  inputs: {
    spec: block({
      accessModes: free(edited),
      selector: free(edited),
      storageClassName: text(edited),
      volumeName: text(edited),
    }),
  },
  outputs: { spec: block({ volumeName: text(), storageClassName: text() }) },
});
export type PersistentVolumeClaim = Instance<typeof PersistentVolumeClaim>;

const source = free(edited);

export const Volume = kubernetesType<volume.PersistentVolumeArgs>()("core:PersistentVolume", {
  keepsAll: true,
  links: { is: VOLUME, selects: [NODES], offers: offersNothing },
  inputs: {
    spec: block({
      claimRef: leftSealed(free()),
      nodeAffinity: leftSealed(free()),
      persistentVolumeReclaimPolicy: text(),
      awsElasticBlockStore: source,
      azureDisk: source,
      azureFile: source,
      cephfs: source,
      cinder: source,
      csi: source,
      fc: source,
      flexVolume: source,
      flocker: source,
      gcePersistentDisk: source,
      glusterfs: source,
      hostPath: source,
      iscsi: source,
      local: source,
      nfs: source,
      rbd: source,
      photonPersistentDisk: source,
      portworxVolume: source,
      quobyte: source,
      scaleIO: source,
      storageos: source,
      vsphereVolume: source,
    }),
  },
});

export const StorageClass = kubernetesType<storageClass.StorageClassArgs>()("storage.k8s.io:StorageClass", {
  links: { is: STORAGE_CLASS, offers: offersNothing },
  inputs: { parameters: leftSealed(free(edited)), provisioner: text(edited), reclaimPolicy: text() },
});
