import { cutsOff, explainWrongType, nodesAreAdmitted } from "../checks/access/node-access.check";
import { mapsIn } from "../checks/access/principals";
import { fitsEntry, isNodeEntry, nodesWithRole } from "../checks/nodes/nodes";
import { callbacksOf } from "../evaluate/state-check";
import { allNamed, explainLoss, explainUnseenUsers } from "../explain/loss";
import { editOf, named } from "../explain/wording";
import { cascadeSourceOf } from "../inventory/removals";
import { snapshotsOf } from "../inventory/snapshot";
import type { Desired } from "../model/resource";
import type { Plan } from "../plan/plan";
import type { Loss } from "../plan/step";
import { AccessEntry } from "../providers/aws/eks";
import { Role } from "../providers/aws/iam";
import { ROLE } from "../providers/aws/object-kinds";
import { type Finding, onDeclared, onLost, type Rule } from "../rule";

export const nodesKeepAccess: Rule = {
  name: "nodes-keep-access",
  displayName: "Nodes keep their access",
  description: "Running nodes must keep the access entry or the mapping that lets them in.",
  remediationSteps: "Keep an access entry of a node type for each node role, until its nodes have gone.",
  protects: "Access through access entries",
  reports: "Nodes that lose their access entry",
  stopsWithNoPreview: "partly",
  level: "mandatory",
  severity: "critical",
  tags: ["access"],
  needsState: true,
  checks: [
    onDeclared([AccessEntry], wrongType, "preview or value"),
    onLost([Role], remadeRole, "program"),
    ...callbacksOf(nodesAreAdmitted),
    onLost([AccessEntry], unseenNodes, "preview"),
  ],
};

/** Whatever lets the nodes in today may be in another stack, and the new entry wins over it. */
function wrongType(entry: Desired<AccessEntry>, plan: Plan): Finding | undefined {
  const { after } = snapshotsOf(plan);
  const nodes = plan.priorOf(entry)
    ? []
    : nodesWithRole(after, after.ref(entry, ROLE), after.clusterIdOf(entry)).filter(
        (each) => !fitsEntry(each, entry),
      );
  const [first] = nodes;
  const who = allNamed(
    plan,
    nodes.map(({ resource }) => resource),
  );
  return (
    first && {
      id: "type",
      resource: entry,
      consequence: cutsOff(who, editOf(plan, entry)),
      ...explainWrongType(first, entry),
    }
  );
}

function remadeRole(loss: Loss<Role>, plan: Plan): Finding[] {
  const { before, after } = snapshotsOf(plan);
  const role = before.keyOf(loss.prior);
  return (after.get(role) ? before.users(role, AccessEntry) : [])
    .filter(
      (entry) =>
        isNodeEntry(entry) &&
        plan.pairOf(entry).desired &&
        cascadeSourceOf(plan, plan.latest(entry)) === loss.prior,
    )
    .map((entry) => ({
      id: "role",
      resource: entry,
      consequence: `${editOf(plan, loss.prior)} locks out the nodes that use ${named(entry)}. An access entry does not carry over to a new role of the same name.`,
      ...explainLoss(plan, loss),
    }));
}

function unseenNodes(loss: Loss<AccessEntry>, plan: Plan): Finding | undefined {
  const { prior } = loss;
  const { before, after } = snapshotsOf(plan);
  const clusterId = before.clusterIdOf(prior) ?? "";
  const role = before.ref(prior, ROLE);
  const entry = after.get(before.keyOf(prior));
  const isLetIn = AccessEntry.is(entry)
    ? entry.inputs.type === prior.inputs.type
    : mapsIn(after, clusterId).some((map) => map.has(String(role)));
  if (
    !isNodeEntry(prior) ||
    isLetIn ||
    !after.hasCluster(clusterId) ||
    after.lacks(role) ||
    nodesWithRole(before, role, clusterId).length > 0
  )
    return undefined;
  return {
    id: "entry",
    resource: prior,
    consequence: `${editOf(plan, prior)} cuts off any nodes that use it. This stack has none, but Karpenter or another tool may have started some.`,
    ...explainUnseenUsers(plan, loss, "kubectl get nodes"),
    canBeDeliberate: true,
    onlyWarns: true,
  };
}
