import { aws, plainCluster, role } from "../support/building-blocks";
import type { Scenario } from "../support/scenario";
import { urnOf } from "../support/stack";

const RULE = "cluster-not-deleted";

export const scenarios: Record<string, Scenario> = {
  "it leaves the program": {
    before: () => plainCluster(),
    after: () => role("ci"),
    findings: { [RULE]: /cluster "prod" is no longer in the program/ },
  },
  "it is renamed without an alias": {
    before: () => plainCluster(),
    after: () => plainCluster({}, {}, "main"),
    findings: { [RULE]: /add aliases: \["urn:pulumi:dev::infra::aws:eks\/cluster:Cluster::prod"\]/ },
    fix: () => plainCluster({}, { aliases: [urnOf("aws:eks/cluster:Cluster", "prod")] }, "main"),
  },
  "retainOnDelete is in state": {
    before: () => plainCluster({}, { retainOnDelete: true }),
    after: () => role("ci"),
  },
  "it was only read with .get()": {
    before: () => aws.eks.Cluster.get("prod", "prod"),
    after: () => role("ci"),
  },
};
