import { mapsIn } from "../aws/access";
import { fitsEntry, isNodeEntry, nodesWithRole } from "../aws/nodes";
import { allNamed, lossStory, unseenUsersStory } from "../explain/loss-story";
import { named } from "../explain/wording";
import type { Desired } from "../model/resource";
import { cutsOff, nodesAreAdmitted, wrongTypeStory } from "../needs/node-access";
import { callbacksOf } from "../needs/state-check";
import type { Plan } from "../plan/plan";
import type { Loss } from "../plan/step";
import { AccessEntry } from "../providers/aws/eks";
import { Role } from "../providers/aws/iam";
import { ROLE } from "../providers/aws/things";
import { type Finding, onDeclared, onLost, type Rule } from "../rule";
import { takerOf } from "../world/after";
import { worldsOf } from "../world/world";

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
  const { after } = worldsOf(plan);
  const nodes = plan.priorOf(entry)
    ? []
    : nodesWithRole(after, after.ref(entry, ROLE), after.siteOf(entry)).filter(
        (each) => !fitsEntry(each, entry),
      );
  const [first] = nodes;
  const who = allNamed(
    plan,
    nodes.map(({ resource }) => resource),
  );
  return first && { id: "type", resource: entry, consequence: cutsOff(who), ...wrongTypeStory(first, entry) };
}

function remadeRole(loss: Loss<Role>, plan: Plan): Finding[] {
  const { before, after } = worldsOf(plan);
  const role = before.keyOf(loss.prior);
  return (after.thing(role) ? before.users(role, AccessEntry) : [])
    .filter(
      (entry) =>
        isNodeEntry(entry) && plan.pairOf(entry).desired && takerOf(plan, plan.latest(entry)) === loss.prior,
    )
    .map((entry) => ({
      id: "role",
      resource: entry,
      consequence: `This update leaves ${named(entry)} dead, and its nodes locked out: an entry does not carry over to a new role of the same name.`,
      ...lossStory(plan, loss),
    }));
}

function unseenNodes(loss: Loss<AccessEntry>, plan: Plan): Finding | undefined {
  const { prior } = loss;
  const { before, after } = worldsOf(plan);
  const site = before.siteOf(prior) ?? "";
  const role = before.ref(prior, ROLE);
  const entry = after.thing(before.keyOf(prior));
  const isLetIn = AccessEntry.is(entry)
    ? entry.inputs.type === prior.inputs.type
    : mapsIn(after, site).some((map) => map.has(String(role)));
  if (
    !isNodeEntry(prior) ||
    isLetIn ||
    !after.hasSite(site) ||
    after.lacks(role) ||
    nodesWithRole(before, role, site).length > 0
  )
    return undefined;
  return {
    id: "entry",
    resource: prior,
    consequence: `This update cuts off any nodes that use ${named(prior)}. This stack has none, but Karpenter or another tool may have started some.`,
    ...unseenUsersStory(plan, loss, "kubectl get nodes"),
    canBeDeliberate: true,
    onlyWarns: true,
  };
}
