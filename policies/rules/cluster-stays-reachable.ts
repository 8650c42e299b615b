import { survivingCluster } from "../eks/cluster-fate";
import { clusterOfProvider } from "../eks/clusters";
import { endpointAccess, isNarrowed } from "../eks/endpoint-access";
import { isStillCovered } from "../eks/firewall-coverage";
import { behindTable, cutOffWithout, hasInlineDefault, keepsSeparateDefault } from "../eks/routes";
import { endsWith, firewallRule, joins, rulesAfter } from "../eks/security-groups";
import { vanishes } from "../eks/twins";
import { allNamed, lossStory } from "../explain/loss-story";
import { clusterName, named } from "../explain/wording";
import type { Desired, Resource } from "../model/resource";
import type { Instance } from "../model/resource-type";
import { differs, textOf } from "../model/value";
import type { Plan } from "../plan/plan";
import { lossOf } from "../plan/predict";
import type { Loss } from "../plan/step";
import { Cluster } from "../providers/aws/cluster";
import {
  GroupRule,
  InternetGateway,
  NatGateway,
  Route,
  RouteAssociation,
  RouteTable,
  SecurityGroup,
  Subnet,
  VpcRule,
} from "../providers/aws/network";
import { KubernetesProvider } from "../providers/kubernetes/provider";
import { type Finding, onDeclared, onLost, type Rule } from "../rule";

export const clusterStaysReachable: Rule = {
  name: "cluster-stays-reachable",
  displayName: "Cluster stays reachable",
  description:
    "A cluster and its nodes must keep their endpoint, their subnets and routes, and the rules between them.",
  remediationSteps:
    "Turn the private endpoint on before you narrow the public one. Keep subnets, routes and rules until nothing uses them.",
  protects: "The cluster, its key and its network",
  reports: "A closed endpoint, or a lost subnet, route or firewall rule",
  stopsWithNoPreview: "partly",
  level: "advisory",
  recommended: "mandatory",
  severity: "critical",
  tags: ["foundations"],
  needsState: true,
  checks: [
    onDeclared([Cluster], closedEndpoint),
    onLost([Subnet, RouteTable, RouteAssociation, Route, InternetGateway, NatGateway], lostWayOut, "program"),
    onDeclared([RouteTable], lostInlineRoute, "preview or value"),
    onDeclared([SecurityGroup], wipedRules, "preview or value"),
    onLost([GroupRule, VpcRule], lostRule, "program"),
  ],
};

function closedEndpoint(cluster: Desired<Cluster>, plan: Plan): Finding | undefined {
  const prior = survivingCluster(plan, cluster);
  const [before, after] = [prior && endpointAccess(prior, prior), endpointAccess(cluster, prior)];
  const [resource, name] = [cluster, clusterName(plan, cluster)];
  if (after.isPublic === false && after.isPrivate === false) {
    const consequence = `AWS will refuse to turn off both endpoints of ${name}, and the update will stop half done.`;
    return {
      id: "no-endpoint",
      resource,
      consequence,
      cause: "endpointPublicAccess is false, and endpointPrivateAccess is not true.",
      fix: "set endpointPrivateAccess: true.",
    };
  }
  if (!before) return undefined;
  // Nodes that used the private endpoint may come from any address.
  const reached = before.isPrivate ? ["0.0.0.0/0"] : before.ranges;
  if (after.isPrivate === false && reached && after.ranges && isNarrowed(reached, after.ranges)) {
    return {
      id: "narrowed",
      resource,
      consequence: `This update cuts off each node of ${name} whose outgoing address is not in publicAccessCidrs.`,
      cause: before.isPrivate
        ? "the private endpoint is turned off, and the public one has a list."
        : "the list gets narrower, and the cluster has no private endpoint.",
      fix: "set endpointPrivateAccess: true.",
      canBeDeliberate: true,
      reason: before.isPrivate ? "endpointPrivateAccess" : "publicAccessCidrs",
    };
  }
  const closes = before.isPublic && after.isPublic === false;
  const providers = closes
    ? plan.deployed.of(KubernetesProvider).filter((each) => clusterOfProvider(plan, each) === cluster)
    : [];
  if (providers.length === 0) return undefined;
  return {
    id: "private",
    resource,
    consequence: `After this update, ${allNamed(plan, providers)} can reach ${name} only from inside its VPC.`,
    cause: "endpointPublicAccess becomes false.",
    fix: "run Pulumi from inside the VPC, or keep the public endpoint with a narrow publicAccessCidrs.",
    onlyWarns: true,
  };
}

function withoutWayOut(
  plan: Plan,
  lost: string,
  users: readonly Resource[],
): Pick<Finding, "consequence" | "onlyWarns"> {
  const onlyWarns = users.every(Subnet.is);
  const who = onlyWarns ? "where a cluster of another stack" : "which";
  const consequence = `This update takes ${lost} from the way out of ${allNamed(plan, users)}, ${who} can then no longer pull images or reach AWS's services.`;
  return { consequence, onlyWarns };
}

function lostWayOut(loss: Loss, plan: Plan): Finding | undefined {
  const { prior } = loss;
  const users = vanishes(plan, prior) ? cutOffWithout(plan, prior) : [];
  if (users.length === 0) return undefined;
  const found = { resource: prior, ...lossStory(plan, loss), canBeDeliberate: true };
  if (!Subnet.is(prior)) return { id: "route", ...found, ...withoutWayOut(plan, named(prior), users) };
  const consequence = `This update deletes ${named(prior)}, which ${allNamed(plan, users)} still uses. The delete hangs, or takes their addresses away.`;
  return { id: "subnet", ...found, consequence };
}

function lostInlineRoute(table: Desired<Instance<typeof RouteTable>>, plan: Plan): Finding | undefined {
  const prior = plan.priorOf(table);
  // With no list, the provider leaves the routes alone.
  if (!prior || table.inputs.routes === undefined || !hasInlineDefault(prior) || hasInlineDefault(table))
    return undefined;
  const users = keepsSeparateDefault(plan, prior.id) ? [] : behindTable(plan, prior.id);
  if (users.length === 0) return undefined;
  return {
    id: "route",
    resource: table,
    ...withoutWayOut(plan, "the default route", users),
    cause: `routes of ${named(table)} no longer has 0.0.0.0/0.`,
    fix: "put it back.",
    canBeDeliberate: true,
  };
}

function wipedRules(group: Desired<SecurityGroup>, plan: Plan): Finding[] {
  const prior = plan.priorOf(group);
  return (["ingress", "egress"] as const).flatMap((direction) => {
    const isWritten =
      group.inputs[direction] !== undefined && differs(prior?.inputs[direction], group.inputs[direction]);
    if (!prior || !isWritten || lossOf(plan, group) || endsWith(plan, prior.id).length === 0) return [];
    const separate = rulesAfter(plan, prior.id).filter(({ rule }) => rule.direction === direction);
    if (separate.length === 0) return [];
    return {
      id: `inline-${direction}`,
      resource: group,
      consequence: `This update, or the first after a refresh, revokes ${allNamed(
        plan,
        separate.map(({ resource }) => resource),
      )}, while state says that it exists.`,
      cause: `${named(group)} gets an inline ${direction} list, which the provider takes for all of its rules.`,
      fix: `remove ${direction} from the group, and declare each rule as a resource of its own.`,
    };
  });
}

function lostRule(loss: Loss, plan: Plan): Finding | undefined {
  const lost = firewallRule(loss.prior);
  const ends =
    lost && vanishes(plan, loss.prior)
      ? endsWith(plan, lost.group).find((each) => joins(each, lost))
      : undefined;
  if (!lost || !ends || isStillCovered(plan, textOf(lost.group) ?? "", lost)) return undefined;
  const consequence = `This update removes ${named(loss.prior)} from between the nodes and the control plane of ${clusterName(plan, ends.cluster)}. Nodes turn NotReady, or logs and webhooks fail.`;
  return { id: "rule", resource: loss.prior, consequence, ...lossStory(plan, loss), canBeDeliberate: true };
}
