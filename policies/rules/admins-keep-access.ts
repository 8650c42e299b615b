import { adminsIn, creatorMayHaveAccess, entriesIn } from "../aws/access";
import { OTHER_STACKS } from "../explain/loss-story";
import { clusterName } from "../explain/wording";
import { isElsewhere, siteOfCluster } from "../locate/site";
import type { Desired } from "../model/resource";
import { adminsStay, NO_ADMIN } from "../needs/admins";
import { callbacksOf } from "../needs/state-check";
import type { Plan } from "../plan/plan";
import { Cluster } from "../providers/aws/cluster";
import { AccessEntry } from "../providers/aws/eks";
import { type Finding, onAudit, onDeclared, type Rule } from "../rule";
import { auditedWorld, worldsOf } from "../world/world";

export const adminsKeepAccess: Rule = {
  name: "admins-keep-access",
  displayName: "Admins keep their access",
  description: "One of a cluster's admins must stay, and so must the role that the stack signs in with.",
  remediationSteps:
    "Add the new admin in one update, check that it works, and remove the old one in the next.",
  protects: "Access through access entries",
  reports: "The loss of every admin, or of the stack's own access",
  stopsWithNoPreview: "partly",
  level: "mandatory",
  severity: "critical",
  tags: ["access"],
  needsState: true,
  checks: [...callbacksOf(adminsStay), onDeclared([Cluster], bornLocked, "program"), onAudit(loneAdmins)],
};

function bornLocked(cluster: Desired<Cluster>, plan: Plan): Finding | undefined {
  if (
    plan.priorOf(cluster) ||
    creatorMayHaveAccess({ ...cluster, outputs: { ...cluster.outputs, accessConfig: undefined } })
  )
    return undefined;
  const { after } = worldsOf(plan);
  // A new cluster's name may be unknown, so any new entry whose cluster cannot be told may be for it.
  const sites = [
    siteOfCluster(plan, cluster),
    ...after.sitesOf(AccessEntry).filter((site) => isElsewhere(plan, site)),
  ];
  if (
    sites.some((site) =>
      entriesIn(after, site).some(({ isAdmin, resource }) => isAdmin && !plan.pairOf(resource).prior),
    )
  )
    return undefined;
  const consequence = `Nobody will be able to manage ${clusterName(plan, cluster)}. ${OTHER_STACKS}`;
  return { id: "no-admin", resource: cluster, consequence, ...NO_ADMIN, onlyWarns: true };
}

function loneAdmins(plan: Plan): Finding[] {
  const world = auditedWorld(plan);
  return world
    .all(Cluster)
    .filter((cluster) => !creatorMayHaveAccess(cluster))
    .filter((cluster) => adminsIn(world, siteOfCluster(plan, cluster)).length === 1)
    .map((cluster) => ({
      id: "lone-admin",
      resource: cluster,
      consequence: `This cluster is one edit from an outage: ${clusterName(plan, cluster)} has one admin.`,
      cause: "if that role is deleted or made anew, nobody can get in.",
      fix: "give a second role an access entry with AmazonEKSClusterAdminPolicy.",
    }));
}
