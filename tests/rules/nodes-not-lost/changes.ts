import type { Change } from "../../support/changes/change";
import { autoMode } from "../../support/changes/world";
import { says } from "../../support/says";

const sized = (desiredSize, maxSize = 3) => ({ scalingConfig: { desiredSize, minSize: 0, maxSize } });

function pools(w, names) {
  const schema = { openAPIV3Schema: { type: "object" } };
  const spec = {
    group: "karpenter.sh",
    scope: "Cluster",
    names: { kind: "NodePool", plural: "nodepools" },
    versions: [{ name: "v1", served: true, storage: true, schema }],
  };
  const crd = w.object("apiextensions.v1.CustomResourceDefinition", "crd", {
    metadata: { name: "nodepools.karpenter.sh" },
    spec,
  });
  for (const name of names)
    w.object(
      "apiextensions.CustomResource",
      name,
      { apiVersion: "karpenter.sh/v1", kind: "NodePool" },
      { dependsOn: [crd] },
    );
}

export const changes: Record<string, Change> = {
  "the only group that a workload may run on loses its label": {
    program: (w) => [
      w.cluster(),
      w.nodeGroup({ labels: { pool: w.at("gpu", "large") } }),
      w.pods("web", { spec: { nodeSelector: { pool: "gpu" } } }),
    ],
    reports: says("unschedulable", "web"),
    fix: "undo",
  },
  "the only node group goes": {
    program: (w) => [w.cluster(), w.before && w.nodeGroup()],
    reports: says("last"),
    fix: "undo",
  },
  "the only Fargate profile goes, on purpose": {
    program: (w) => [w.cluster(), w.before && w.fargate()],
    reports: says("last"),
    fix: "waiver",
  },
  "an instance profile alone is no capacity": {
    program: (w) => [
      w.cluster(),
      w.aws("iam.InstanceProfile", "profile", { role: w.role("idle").name }),
      w.before && w.nodeGroup(),
    ],
    reports: says("last"),
    fix: "undo",
  },
  "one group of two goes": {
    program: (w) => [w.cluster(), w.nodeGroup({}, "spare"), w.before && w.nodeGroup()],
  },
  "the only group gives way to another": {
    also: ["traffic-not-interrupted"],
    program: (w) => [w.cluster(), w.nodeGroup({}, w.at("blue", "green"))],
  },
  "the only group goes, and Auto Mode stays": {
    program: (w) => [w.cluster(autoMode(true)), w.before && w.nodeGroup()],
  },
  "the last group in this stack goes from a cluster of another": {
    program: (w) => w.before && w.nodeGroup(),
    warns: says("last"),
    fix: "undo",
  },
  "the group goes with its cluster": {
    program: (w) => w.before && [w.cluster(), w.nodeGroup(), w.addon("coredns"), w.admin("ops")],
    also: ["cluster-not-deleted"],
  },
  "the only group is scaled to zero": {
    program: (w) => [
      w.cluster(),
      w.nodeGroup(sized(w.at(2, 0)), "workers", {
        ignoreChanges: w.at([], [], ["scalingConfig.desiredSize"]),
      }),
    ],
    reports: says("zero", "scalingConfig.desiredSize", "0"),
    stopsWithNoPreview: true,
    fix: "one step",
  },
  "other scaling": { program: (w) => [w.cluster(), w.nodeGroup(w.at(sized(4, 6), sized(3, 3)))] },
  "a group shrinks by a third": {
    program: (w) => [w.cluster(), w.nodeGroup(sized(w.at(3, 2)))],
    warns: says("shrinks"),
    fix: "undo",
  },
  "the general group goes, and only tainted nodes stay": {
    program: (w) => [
      w.cluster(),
      w.nodeGroup({ taints: [{ key: "gpu", effect: "NO_SCHEDULE" }] }, "gpu"),
      w.before && w.nodeGroup(),
    ],
    reports: says("tainted"),
    fix: "undo",
  },
  "a taint that is only a preference": {
    program: (w) => [
      w.cluster(),
      w.nodeGroup(w.at({}, { taints: [{ key: "spot", effect: "PREFER_NO_SCHEDULE" }] })),
    ],
  },
  "one group of two is scaled to zero": {
    program: (w) => [w.cluster(), w.nodeGroup(sized(w.at(2, 0))), w.nodeGroup({}, "spare")],
  },
  "a named group is deleted before its replacement": {
    program(w) {
      w.cluster();
      const large = { instanceTypes: ["m5.large"] };
      if (w.at(true, true, true, false))
        w.nodeGroup({ nodeGroupName: w.name("workers"), ...w.at({}, large, {}) });
      if (w.at(false, false, true)) w.nodeGroup(large, "large");
    },
    reports: says("deleted-first", "instanceTypes"),
    stopsWithNoPreview: true,
    fix: "two steps",
  },
  "a new subnet replaces a named group": {
    program(w) {
      w.cluster();
      const subnetIds = w.at(["a"], ["a", "b"]).map((name, half) => w.subnet(name, half).id);
      w.nodeGroup({ nodeGroupName: w.name("workers"), subnetIds });
    },
    reports: says("deleted-first", "subnetIds"),
    fix: "undo",
  },
  "Auto Mode is turned off": {
    program: (w) => w.cluster(autoMode(w.before)),
    reports: says("auto-mode"),
    stopsWithNoPreview: true,
    fix: "undo",
  },
  "Auto Mode's pools are emptied": {
    program: (w) => w.cluster(autoMode(true, w.at(["system"], []))),
    reports: says("auto-mode", "nodePools"),
    fix: "undo",
  },
  "Auto Mode gains a pool": {
    program: (w) => w.cluster(autoMode(true, w.at(["system"], ["system", "general-purpose"]))),
  },
  "the last NodePool is renamed": {
    program: (w) => pools(w, w.at(["blue"], ["green"], ["blue", "green"], ["green"])),
    reports: says("last-pool"),
    fix: "two steps",
  },
  "a named group of size 0 is replaced": {
    program: (w) => [
      w.cluster(),
      w.nodeGroup({}, "spare"),
      w.nodeGroup({ nodeGroupName: w.name("workers"), diskSize: w.at(20, 50), ...sized(0) }),
    ],
    warns: says("deleted-first", "0"),
    fix: "undo",
  },
};
