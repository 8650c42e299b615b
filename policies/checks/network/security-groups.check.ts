import { named, nameOfCluster } from "../../explain/wording";
import { phrase } from "../../formats/phrase";
import type { ClusterId } from "../../inventory/cluster-id";
import type { Snapshot } from "../../inventory/snapshot";
import type { Resource } from "../../model/resource";
import { at, itemsOf, textOf, textsOf, valuesAlong } from "../../model/value";
import { Cluster } from "../../providers/aws/cluster";
import { LaunchConfiguration, LaunchTemplate } from "../../providers/aws/compute";
import { GroupRule, SecurityGroup, VpcRule } from "../../providers/aws/firewall";
import { Subnet } from "../../providers/aws/network";
import { GROUP, SUBNET } from "../../providers/aws/object-kinds";
import { Webhooks } from "../../providers/kubernetes/cluster-wide";
import { SERVICE } from "../../providers/kubernetes/object-kinds";
import { Service } from "../../providers/kubernetes/traffic";
import { defineCheck, fail, GONE, NOT_VISIBLE, pass, type Result, type Results } from "../check";
import { ofNodes } from "../nodes/node-subjects";
import { groupsOf, nodesOf } from "../nodes/nodes";
import { ANYWHERE } from "./routes";
import { coverageBy } from "./rule-coverage";
import { type End, type FirewallRule, isOpenToAll, reaches, rulesOf, takesPort } from "./security-groups";

/** The ports on which pods take the control plane's calls to the webhooks that this stack declares. */
const webhookPorts = (snapshot: Snapshot, clusterId: ClusterId | undefined): number[] =>
  snapshot.at(clusterId, Webhooks).flatMap((hooks) =>
    valuesAlong(hooks.inputs, "webhooks.clientConfig.service").flatMap((backend) => {
      const port = at(backend, "port") ?? 443;
      const service = snapshot.get(snapshot.inventory.keysIn(SERVICE, backend, hooks)[0]);
      const served = itemsOf(Service.is(service) ? at(service.inputs, "spec", "ports") : []).find(
        (each) => at(each, "port") === port,
      );
      return [at(served, "targetPort") ?? port].filter((each) => typeof each === "number");
    }),
  );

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
      [10250, 443, ...webhookPorts(snapshot, snapshot.clusterIdOf(cluster))].map((port) => [
        port,
        flow(atNodes, "ingress", plane, "tcp", port),
      ]),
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
