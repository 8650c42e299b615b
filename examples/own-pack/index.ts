import { PolicyPack, type ResourceValidationPolicy } from "@pulumi/policy";
import { eksGuardPolicies } from "eks-guard";
import { databasesStay, parametersStayEncrypted } from "./rules";

// An ordinary CrossGuard policy works beside them.
const clustersNameTheirTeam: ResourceValidationPolicy = {
  name: "clusters-name-their-team",
  description: "A cluster has a team tag.",
  enforcementLevel: "advisory",
  validateResource({ type, props }, report): void {
    const { tags } = props as { tags?: Record<string, string> };
    if (type === "aws:eks/cluster:Cluster" && !tags?.team) report("Add tags.team.");
  },
};

new PolicyPack("platform", {
  policies: [databasesStay, parametersStayEncrypted, clustersNameTheirTeam, ...eksGuardPolicies()],
});
