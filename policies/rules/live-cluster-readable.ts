import type { Rule } from "../rule";
import { liveSource } from "../sources/live/source";

export const liveClusterReadable: Rule = {
  name: "live-cluster-readable",
  displayName: "Live cluster is readable",
  description: "The pack should be able to see what runs on the cluster, when an update could break it.",
  remediationSteps:
    "Let the identity in the provider's kubeconfig reach the cluster, and bind the pack's ClusterRole to it.",
  protects: "Other stacks, Helm releases and the live cluster",
  reports: "What could not be read of a cluster. Turning it off keeps the pack from contacting one",
  stopsWithNoPreview: "no",
  level: "advisory",
  severity: "medium",
  tags: ["estate"],
  needsState: true,
  source: liveSource,
  checks: [],
};
