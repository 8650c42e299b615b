import { endpointAccess, isNarrowed } from "../checks/network/endpoint-access";
import { subnetsReachInternet } from "../checks/network/internet-access.check";
import { aclsLetTrafficThrough } from "../checks/network/network-acls.check";
import { podsKeepDns } from "../checks/network/network-policies.check";
import { privateEndpointsStayOpen } from "../checks/network/private-endpoint.check";
import { guardsCluster, separateRulesOf } from "../checks/network/security-groups";
import { trafficFlows } from "../checks/network/security-groups.check";
import { vpcsKeepDns } from "../checks/network/vpc-dns.check";
import { callbacksOf } from "../evaluate/state-check";
import { allNamed } from "../explain/loss";
import { clusterName, editOf, named } from "../explain/wording";
import { input, phrase, setting } from "../formats/phrase";
import { survivingCluster } from "../inventory/cluster-fate";
import { clusterOfProvider } from "../inventory/clusters";
import { snapshotsOf } from "../inventory/snapshot";
import type { Desired } from "../model/resource";
import { differs } from "../model/value";
import type { Plan } from "../plan/plan";
import { replacementOf } from "../plan/predict";
import { Cluster } from "../providers/aws/cluster";
import { SecurityGroup } from "../providers/aws/firewall";
import { KubernetesProvider } from "../providers/kubernetes/provider";
import { type Finding, onDeclared, type Rule } from "../rule";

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
  level: "mandatory",
  severity: "critical",
  tags: ["foundations"],
  needsState: true,
  checks: [
    onDeclared([Cluster], closedEndpoint),
    onDeclared([SecurityGroup], wipedRules, "preview or value"),
    ...callbacksOf(...subnetsReachInternet),
    ...callbacksOf(trafficFlows, privateEndpointsStayOpen, aclsLetTrafficThrough, vpcsKeepDns, podsKeepDns),
  ],
};

function closedEndpoint(cluster: Desired<Cluster>, plan: Plan): Finding | undefined {
  const prior = survivingCluster(plan, cluster);
  const before = prior && endpointAccess(prior, prior);
  const after = endpointAccess(cluster, prior);
  const resource = cluster;
  const name = clusterName(plan, cluster);
  if (after.isPublic === false && after.isPrivate === false) {
    const consequence = `This update turns off both endpoints of ${name}, which AWS refuses. The update will stop half done.`;
    return {
      id: "no-endpoint",
      resource,
      consequence,
      cause: "endpointPublicAccess is false, and endpointPrivateAccess is not true.",
      fix: phrase`set ${setting("endpointPrivateAccess", true)}.`,
    };
  }
  if (!before) return undefined;
  // Nodes that used the private endpoint may come from any address.
  const reached = before.isPrivate ? ["0.0.0.0/0"] : before.ranges;
  if (after.isPrivate === false && reached && after.ranges && isNarrowed(reached, after.ranges)) {
    return {
      id: "narrowed",
      resource,
      consequence: `Narrowing the endpoint of ${name} cuts off each node whose outgoing address is not in publicAccessCidrs.`,
      cause: before.isPrivate
        ? "the private endpoint is turned off, and the public one has a list."
        : "the list gets narrower, and the cluster has no private endpoint.",
      fix: phrase`set ${setting("endpointPrivateAccess", true)}.`,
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
    consequence: `This update closes the public endpoint of ${name}, so ${allNamed(plan, providers)} can reach it only from inside its VPC.`,
    cause: "endpointPublicAccess becomes false.",
    fix: phrase`run Pulumi from inside the VPC, or keep the public endpoint with a narrow ${input("publicAccessCidrs")}.`,
    onlyWarns: true,
  };
}

function wipedRules(group: Desired<SecurityGroup>, plan: Plan): Finding[] {
  const prior = plan.priorOf(group);
  return (["ingress", "egress"] as const).flatMap((direction) => {
    const isWritten =
      group.inputs[direction] !== undefined && differs(prior?.inputs[direction], group.inputs[direction]);
    if (!prior || !isWritten || replacementOf(plan, group)) return [];
    const { after } = snapshotsOf(plan);
    const key = after.keyOf(group) ?? "";
    const separate = guardsCluster(after, key)
      ? separateRulesOf(after, key).filter((rule) => rule.direction === direction)
      : [];
    if (separate.length === 0) return [];
    return {
      id: `inline-${direction}`,
      resource: group,
      consequence: `${editOf(plan, group)} revokes ${allNamed(
        plan,
        separate.map(({ giver }) => giver),
      )}, now or in the first update after a refresh. Pulumi's state will still show the rule.`,
      cause: `${named(group)} gets an inline ${direction} list, which the provider takes for all of its rules.`,
      fix: `remove ${direction} from the group, and declare each rule as a resource of its own.`,
    };
  });
}
