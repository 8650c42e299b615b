import type { Change } from "../../support/changes/change";
import { autoMode } from "../../support/changes/world";
import { says } from "../../support/says";

const CSI = "aws-ebs-csi-driver";
const AGENT = "eks-pod-identity-agent";
const association = (w) =>
  w.member("PodIdentityAssociation", "web", {
    namespace: "web",
    serviceAccount: "web",
    roleArn: w.arn("web"),
  });

export const changes: Record<string, Change> = {
  "CoreDNS is scaled to zero": {
    program: (w) => [
      w.cluster(),
      w.addon("coredns", { configurationValues: JSON.stringify({ replicaCount: w.at(2, 0) }) }),
    ],
    reports: says("zero", "coredns"),
    fix: "undo",
  },
  "CoreDNS goes": {
    program: (w) => [
      w.cluster(),
      w.at(true, false, true, false) && w.addon("coredns", { preserve: w.at(undefined, undefined, true) }),
    ],
    reports: says("removed"),
    fix: "two steps",
  },
  "the CNI's resource becomes another add-on": {
    program: (w) => [w.cluster(), w.addon(w.at("vpc-cni", "metrics-server"), {}, "addon")],
    reports: says("removed", "addonName"),
    stopsWithNoPreview: true,
    fix: "undo",
  },
  "a version changes": {
    program: (w) => [w.cluster(), w.addon("kube-proxy", { addonVersion: `v1.${w.at(0, 1)}.0-eksbuild.1` })],
  },
  "an optional add-on goes": { program: (w) => [w.cluster(), w.before && w.addon("metrics-server")] },
  "it goes from a cluster with Auto Mode nodes alone": {
    program: (w) => [w.cluster(autoMode(true)), w.before && w.addon("kube-proxy")],
  },
  "it goes from an Auto Mode cluster that has other nodes too": {
    program: (w) => [w.cluster(autoMode(true)), w.nodeGroup(), w.before && w.addon("kube-proxy")],
    reports: says("removed"),
    fix: "undo",
  },
  "Cilium may have taken over": {
    program: (w) => [w.cluster(), w.release("", "cilium", "cilium"), w.before && w.addon("vpc-cni")],
    warns: says("removed"),
    fix: "undo",
  },
  "the CSI driver goes while a claim stays": {
    program: (w) => [w.cluster(), w.claim(), w.before && w.addon(CSI)],
    reports: says("removed", "PersistentVolumeClaim"),
    fix: "undo",
  },
  "the CSI driver goes, and claims may be in another stack": {
    program: (w) => [w.cluster(), w.before && w.addon(CSI)],
    warns: says("removed"),
    fix: "undo",
  },
  "the agent goes while an association stays": {
    program: (w) => [w.cluster(), association(w), w.before && w.addon(AGENT)],
    reports: says("removed"),
    fix: "undo",
  },
  "the agent goes with the associations": {
    program: (w) => [w.cluster(), w.before && [association(w), w.addon(AGENT)]],
    warns: says("removed"),
    fix: "undo",
  },
  "the disk driver goes beside another kind of CSI driver": {
    program: (w) => [
      w.cluster(),
      w.claim(),
      w.release("", "secrets-store-csi-driver", "secrets-store-csi-driver"),
      w.before && w.addon(CSI),
    ],
    reports: says("removed", "PersistentVolumeClaim"),
    fix: "undo",
  },
  "CoreDNS goes beside its autoscaler": {
    program: (w) => [
      w.cluster(),
      w.workload("Deployment", {}, { name: "coredns-autoscaler" }),
      w.before && w.addon("coredns"),
    ],
    reports: says("removed"),
    fix: "undo",
  },
  "the CNI goes beside a release that is only called cilium": {
    program: (w) => [w.cluster(), w.release("", "dashboard", "cilium"), w.before && w.addon("vpc-cni")],
    reports: says("removed"),
    fix: "undo",
  },
};
