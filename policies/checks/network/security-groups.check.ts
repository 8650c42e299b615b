import { named, nameOfCluster } from "../../explain/wording";
import { phrase } from "../../formats/phrase";
import type { ClusterId } from "../../inventory/cluster-id";
import { perSnapshot, type Snapshot } from "../../inventory/snapshot";
import type { Resource } from "../../model/resource";
import { at, itemsOf, textOf, textsOf, type Value, valuesAlong } from "../../model/value";
import { Cluster } from "../../providers/aws/cluster";
import { LaunchConfiguration, LaunchTemplate } from "../../providers/aws/compute";
import { GroupRule, SecurityGroup, VpcRule } from "../../providers/aws/firewall";
import { Subnet } from "../../providers/aws/network";
import { GROUP, SUBNET } from "../../providers/aws/object-kinds";
import { ApiService, Webhooks } from "../../providers/kubernetes/cluster-wide";
import { SERVICE } from "../../providers/kubernetes/object-kinds";
import { Service } from "../../providers/kubernetes/traffic";
import { defineCheck, fail, GONE, NOT_VISIBLE, pass, type Result, type Results } from "../check";
import { ofNodes } from "../nodes/node-subjects";
import { groupsOf, nodesOf } from "../nodes/nodes";
import { selectedBy } from "../workloads/pods";
import { ANYWHERE } from "./routes";
import { coverageBy } from "./rule-coverage";
import {
  type End,
  type FirewallRule,
  isOpenToAll,
  reaches,
  rulesOf,
  takesAnyPort,
  takesPort,
} from "./security-groups";

/** The port of the pods behind one port of a Service. */
function targetPortsOf(snapshot: Snapshot, service: Resource | undefined, port: Value): Value[] {
  if (!Service.is(service)) return [port];
  const served = itemsOf(at(service.inputs, "spec", "ports")).find((each) => at(each, "port") === port);
  const target = at(served, "targetPort") ?? port;
  if (typeof target !== "string") return [target];
  return (selectedBy(snapshot, service) ?? [])
    .flatMap(({ inputs }) => valuesAlong(inputs, "spec.template.spec.containers.ports"))
    .filter((each) => at(each, "name") === target)
    .map((each) => at(each, "containerPort"));
}

/** The ports on which pods take the control plane's calls to webhooks and APIServices. */
const calledPorts = perSnapshot((snapshot, clusterId: ClusterId | undefined): number[] =>
  snapshot.at(clusterId, Webhooks, ApiService).flatMap((caller) =>
    ["webhooks.clientConfig.service", "spec.service"]
      .flatMap((path) => valuesAlong(caller.inputs, path))
      .flatMap((backend) => {
        const service = snapshot.get(snapshot.inventory.keysIn(SERVICE, backend, caller)[0]);
        return targetPortsOf(snapshot, service, at(backend, "port") ?? 443);
      })
      .filter((port) => typeof port === "number"),
  ),
);

/** Pods may talk on any port, so all that was open among the nodes must stay open. */
function amongNodes(snapshot: Snapshot, nodes: End, rules: readonly FirewallRule[], where: string): Results {
  const inbound = rules.filter(({ direction }) => direction === "ingress");
  const coverage = (
    isCounted: (answer: boolean | undefined) => boolean,
  ): ((lost: FirewallRule) => boolean) => {
    const covers = coverageBy(
      inbound
        .filter((rule) => isCounted(reaches(rule, nodes)))
        .map((rule) => ({ ...rule, addresses: [ANYWHERE] })),
    );
    return (lost) =>
      takesAnyPort(lost)
        ? ["tcp", "udp"].every((protocol) => covers({ ...lost, protocol, from: 1, to: 65535 }))
        : covers(lost);
  };
  const isCovered = coverage((answer) => answer === true);
  const mayBeCovered = coverage((answer) => answer !== false);
  const resultOf = (lost: FirewallRule): Result =>
    isCovered(lost)
      ? pass()
      : fail({
          id: "rule",
          by: [lost.giver],
          couldNotTell: mayBeCovered(lost),
          consequence: (_, edit) =>
            `${edit} closes ports that were open ${where}. ${mayBeCovered(lost) ? "Could not tell whether a rule for an address range keeps them open." : "Pods on different nodes can no longer reach each other there."}`,
          cause: "the rule that lets the nodes reach each other gets narrower.",
          fix: "keep it as wide as it is. To limit traffic between pods, use network policies.",
        });
  return Object.fromEntries(
    nodes.groups
      .flatMap((group) => rulesOf(snapshot.today, group))
      .filter(
        ({ direction, peers }) =>
          direction === "ingress" && peers.some((peer) => nodes.groups.includes(peer)),
      )
      .map((lost, index) => [`among nodes ${index}`, resultOf(lost)]),
  );
}

function endOf(snapshot: Snapshot, resource: Resource, inSubnets: readonly Resource[]): End {
  const subnets = inSubnets.flatMap((each) => snapshot.refs(each, SUBNET)).map(snapshot.get);
  const ranges = textsOf(subnets.map((subnet) => Subnet.is(subnet) && subnet.inputs.cidrBlock));
  return {
    groups: snapshot.refs(resource, GROUP),
    ranges: ranges.length > 0 && ranges.length === subnets.length ? ranges : undefined,
  };
}

function trafficOf(snapshot: Snapshot, launcher: Resource, cluster: Cluster): Results {
  const plane = endOf(snapshot, cluster, [cluster]);
  const nodes = endOf(snapshot, launcher, groupsOf(snapshot.today, snapshot.asToday(launcher)));
  // The group that EKS made lets all of this through.
  const own = snapshot.inventory.key(
    GROUP,
    textOf(at(snapshot.reported(cluster).outputs, "vpcConfig", "clusterSecurityGroupId")) ?? "",
    cluster,
  );
  if (nodes.groups.length === 0 || nodes.groups.includes(own)) return {};
  const [atPlane = [], atNodes = []] = [plane, nodes].map(({ groups }) =>
    groups.flatMap((group) => rulesOf(snapshot, group)),
  );
  const between = `between the nodes and the control plane of ${nameOfCluster(snapshot, snapshot.clusterIdOf(cluster))}`;
  const flow = (
    rules: readonly FirewallRule[],
    direction: string,
    other: End,
    protocol: string,
    port: number,
    where = between,
  ): Result => {
    const open = rules.filter((rule) => rule.direction === direction && takesPort(rule, protocol, port));
    const sure = open.filter((rule) => reaches(rule, other));
    if (sure.length > 0) return pass(...sure.map(({ giver }) => giver));
    const possible = open.filter((rule) => reaches(rule, other) === undefined).map(({ giver }) => giver);
    const inDoubt = {
      consequence: (_: string, edit: string): string =>
        `${edit} may block ${protocol.toUpperCase()} port ${port} ${where}. Could not tell whether another rule allows it.`,
      cause:
        "a rule for that port names an address range, and the pack has not seen the ranges of the subnets.",
      fix: "check that a rule which stays covers those subnets.",
      explainsLoss: true,
    };
    return fail({
      id: "rule",
      by: possible,
      through: [launcher, cluster],
      ifInDoubt: inDoubt,
      consequence: (_, edit) =>
        `${edit} blocks ${protocol.toUpperCase()} port ${port} ${where}. Nodes turn NotReady, or logs, DNS and webhooks fail.`,
      cause: `no ${direction} rule lets that port through any more.`,
      fix: "keep a rule for it.",
      ...(possible.length > 0 && { ...inDoubt, couldNotTell: true }),
    });
  };
  const isCovered = [atPlane, atNodes].map(coverageBy);
  const others = [plane, nodes].flatMap(({ groups }, side) =>
    groups
      .flatMap((group) => rulesOf(snapshot.today, group))
      .filter(
        (rule) =>
          rule.peers.some((peer) => (side === 0 ? nodes : plane).groups.includes(peer)) ||
          (side === 1 && rule.direction === "egress" && isOpenToAll(rule)),
      )
      .map((rule, at): [string, Result] => [
        `${rule.giver.urn} ${at}`,
        isCovered[side]?.(rule)
          ? NOT_VISIBLE
          : fail({
              id: "rule",
              by: [rule.giver],
              onlyWarns: true,
              consequence: (_, edit) =>
                `${edit} closes ports that were open for the nodes of ${nameOfCluster(snapshot, snapshot.clusterIdOf(cluster))}. The ports that EKS needs stay open, but a chart's webhook may use one that closes.`,
              cause: "the rule gets narrower.",
              fix: "check the ports of your webhooks, and keep a rule for each.",
            }),
      ]),
  );
  return {
    api: flow(atPlane, "ingress", nodes, "tcp", 443),
    toApi: flow(atNodes, "egress", plane, "tcp", 443),
    out: flow(
      atNodes,
      "egress",
      { groups: [], ranges: [ANYWHERE] },
      "tcp",
      443,
      `from the nodes of ${nameOfCluster(snapshot, snapshot.clusterIdOf(cluster))} to the internet`,
    ),
    dns: flow(
      atNodes,
      "ingress",
      nodes,
      "udp",
      53,
      `between the nodes of ${nameOfCluster(snapshot, snapshot.clusterIdOf(cluster))}`,
    ),
    ...Object.fromEntries(
      [10250, 443, ...calledPorts(snapshot, snapshot.clusterIdOf(cluster))].map((port) => [
        port,
        flow(atNodes, "ingress", plane, "tcp", port),
      ]),
    ),
    ...amongNodes(
      snapshot,
      nodes,
      atNodes,
      `between the nodes of ${nameOfCluster(snapshot, snapshot.clusterIdOf(cluster))}`,
    ),
    ...Object.fromEntries(others),
  };
}

function keepsGroups(snapshot: Snapshot, launcher: Resource): Result {
  const lost = snapshot.refs(launcher, GROUP).flatMap((group) => snapshot.lacks(group) ?? []);
  if (lost.length === 0) return pass();
  return fail({
    id: "group",
    by: lost,
    ...GONE,
    consequence: (who, _, group) =>
      `This update deletes ${named(group)}, which the running nodes of ${who} still have. The nodes lose its rules, and the delete hangs.`,
    amendFix: (fix) =>
      phrase`${fix} To change groups, roll the nodes first, and delete the old group in a later update.`,
  });
}

export const trafficFlows = defineCheck({
  ...ofNodes([LaunchTemplate, LaunchConfiguration], (launcher, snapshot) => {
    const clusterId = nodesOf(snapshot, launcher)?.clusterId;
    const [cluster] = snapshot.at(clusterId, Cluster);
    const groups = clusterId ? keepsGroups(snapshot, launcher) : undefined;
    return { groups, ...(cluster && groups?.state === "pass" && trafficOf(snapshot, launcher, cluster)) };
  }),
  inGap: "blocks",
  isUrgent: true,
  waitsAfter: [SecurityGroup, GroupRule, VpcRule],
});
