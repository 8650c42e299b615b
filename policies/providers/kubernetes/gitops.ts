// These are custom resources, so no SDK has their types.
import { block, flag, free, leftSealed, text } from "../../model/field";
import { kubernetesType, METADATA, wholeSpec } from "./object";

export const ArgoApplication = kubernetesType<{
  metadata: Record<keyof typeof METADATA | "finalizers", string>;
}>()("argoproj.io:Application", {
  keptWhole: wholeSpec,
  inputs: { metadata: leftSealed(block({ ...METADATA, finalizers: free() })) },
});

export const FluxKustomization = kubernetesType<{
  spec: { prune: boolean; suspend: boolean; deletionPolicy: string };
}>()("kustomize.toolkit.fluxcd.io:Kustomization", {
  keptWhole: wholeSpec,
  inputs: { spec: leftSealed(block({ prune: flag(), suspend: flag(), deletionPolicy: text() })) },
});
