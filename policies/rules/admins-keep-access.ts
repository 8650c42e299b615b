import { adminsStay, NO_ADMIN } from "../checks/access/admins.check";
import { adminsIn, creatorMayHaveAccess, entriesIn } from "../checks/access/principals";
import { callbacksOf } from "../evaluate/state-check";
import { OTHER_STACKS } from "../explain/loss";
import { clusterName } from "../explain/wording";
import { idOfCluster, isElsewhere } from "../inventory/cluster-id";
import { auditedSnapshot, snapshotsOf } from "../inventory/snapshot";
import type { Desired } from "../model/resource";
import type { Plan } from "../plan/plan";
import { Cluster } from "../providers/aws/cluster";
import { AccessEntry } from "../providers/aws/eks";
import { type Finding, onAudit, onDeclared, type Rule } from "../rule";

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
  const { after } = snapshotsOf(plan);
  // A new cluster's name may be unknown, so any new entry whose cluster cannot be told may be for it.
  const clusterIds = [
    idOfCluster(plan, cluster),
    ...after.clusterIdsOf(AccessEntry).filter((clusterId) => isElsewhere(plan, clusterId)),
  ];
  if (
    clusterIds.some((clusterId) =>
      entriesIn(after, clusterId).some(({ isAdmin, resource }) => isAdmin && !plan.pairOf(resource).prior),
    )
  )
    return undefined;
  const consequence = `This update creates ${clusterName(plan, cluster)} with no admin, so nobody will be able to manage it. ${OTHER_STACKS}`;
  return { id: "no-admin", resource: cluster, consequence, ...NO_ADMIN, onlyWarns: true };
}

function loneAdmins(plan: Plan): Finding[] {
  const snapshot = auditedSnapshot(plan);
  return snapshot
    .all(Cluster)
    .filter((cluster) => !creatorMayHaveAccess(cluster))
    .filter((cluster) => adminsIn(snapshot, idOfCluster(plan, cluster)).length === 1)
    .map((cluster) => ({
      id: "lone-admin",
      resource: cluster,
      consequence: `This cluster is one edit from an outage: ${clusterName(plan, cluster)} has one admin.`,
      cause: "if that role is deleted or recreated, nobody can get in.",
      fix: "give a second role an access entry with AmazonEKSClusterAdminPolicy.",
    }));
}
