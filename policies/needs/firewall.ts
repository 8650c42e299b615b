import { coverageBy } from "../aws/firewall-coverage";
import { groupsOf, nodesOf } from "../aws/nodes";
import { ANYWHERE } from "../aws/routes";
import {
  type End,
  type FirewallRule,
  isOpenToAll,
  reaches,
  rulesOf,
  takesPort,
} from "../aws/security-groups";
import { named, siteName } from "../explain/wording";
import type { Site } from "../locate/site";
import type { Resource } from "../model/resource";
import { at, itemsOf, textOf, textsOf, valuesAlong } from "../model/value";
import { Cluster } from "../providers/aws/cluster";
import { Launcher, LaunchTemplate } from "../providers/aws/compute";
import { RuleList } from "../providers/aws/firewall";
import { Subnet } from "../providers/aws/network";
import { GROUP, SUBNET } from "../providers/aws/things";
import { Webhooks } from "../providers/kubernetes/cluster-wide";
import { SERVICE } from "../providers/kubernetes/things";
import { Service } from "../providers/kubernetes/traffic";
import type { World } from "../world/world";
import { type Answer, type Answers, broken, defineCheck, GONE, holds, UNSEEN } from "./need";
import { ofNodes } from "./of-nodes";

/** The ports on which pods take the control plane's calls to the webhooks that this stack declares. */
const webhookPorts = (world: World, site: Site | undefined): number[] =>
  world.at(site, Webhooks).flatMap((hooks) =>
    valuesAlong(hooks.inputs, "webhooks.clientConfig.service").flatMap((backend) => {
      const [port = 443, service] = [
        at(backend, "port"),
        world.thing(world.things.keysIn(SERVICE, backend, hooks)[0]),
      ];
      const served = itemsOf(Service.is(service) ? at(service.inputs, "spec", "ports") : []).find(
        (each) => at(each, "port") === port,
      );
      return [at(served, "targetPort") ?? port].filter((each) => typeof each === "number");
    }),
  );

function endOf(world: World, resource: Resource, inSubnets: readonly Resource[]): End {
  const subnets = inSubnets.flatMap((each) => world.refs(each, SUBNET)).map(world.thing);
  const ranges = textsOf(subnets.map((subnet) => Subnet.is(subnet) && subnet.inputs.cidrBlock));
  return {
    groups: world.refs(resource, GROUP),
    ranges: ranges.length > 0 && ranges.length === subnets.length ? ranges : undefined,
  };
}

function trafficOf(world: World, launcher: Resource, cluster: Cluster): Answers {
  const [plane, nodes] = [
    endOf(world, cluster, [cluster]),
    endOf(world, launcher, groupsOf(world.today, world.asToday(launcher))),
  ];
  // The group that EKS made lets all of this through.
  const own = world.things.key(
    GROUP,
    textOf(at(world.reported(cluster).outputs, "vpcConfig", "clusterSecurityGroupId")) ?? "",
    cluster,
  );
  if (nodes.groups.length === 0 || nodes.groups.includes(own)) return {};
  const [atPlane = [], atNodes = []] = [plane, nodes].map(({ groups }) =>
    groups.flatMap((group) => rulesOf(world, group)),
  );
  const between = `between the nodes and the control plane of ${siteName(world, world.siteOf(cluster))}`;
  const flow = (
    rules: readonly FirewallRule[],
    direction: string,
    other: End,
    protocol: string,
    port: number,
    where = between,
  ): Answer => {
    const open = rules.filter((rule) => rule.direction === direction && takesPort(rule, protocol, port));
    const sure = open.filter((rule) => reaches(rule, other));
    if (sure.length > 0) return holds(...sure.map(({ giver }) => giver));
    const possible = open.filter((rule) => reaches(rule, other) === undefined).map(({ giver }) => giver);
    const inDoubt = {
      says: (_: string, culprit: Resource): string =>
        `Could not tell whether changing ${named(culprit)} blocks ${protocol.toUpperCase()} port ${port} ${where}.`,
      cause:
        "a rule for that port names an address range, and the pack has not seen the ranges of the subnets.",
      fix: "check that a rule which stays covers those subnets.",
      ownsStory: true,
    };
    return broken({
      id: "rule",
      by: possible,
      through: [launcher, cluster],
      ifInDoubt: inDoubt,
      says: (_, culprit) =>
        `Changing ${named(culprit)} blocks ${protocol.toUpperCase()} port ${port} ${where}. Nodes turn NotReady, or logs, DNS and webhooks fail.`,
      cause: `no ${direction} rule lets that port through any more.`,
      fix: "keep a rule for it.",
      ...(possible.length > 0 && { ...inDoubt, couldNotTell: true }),
    });
  };
  const isCovered = [atPlane, atNodes].map(coverageBy);
  const others = [plane, nodes].flatMap(({ groups }, side) =>
    groups
      .flatMap((group) => rulesOf(world.today, group))
      .filter(
        (rule) =>
          rule.peers.some((peer) => (side === 0 ? nodes : plane).groups.includes(peer)) ||
          (side === 1 && rule.direction === "egress" && isOpenToAll(rule)),
      )
      .map((rule, at): [string, Answer] => [
        `${rule.giver.urn} ${at}`,
        isCovered[side]?.(rule)
          ? UNSEEN
          : broken({
              ...{ id: "rule", by: [rule.giver], onlyWarns: true },
              says: () =>
                `This update closes ports that ${named(rule.giver)} held open for the nodes of ${siteName(world, world.siteOf(cluster))}. Those that the pack knows they need stay open, but a chart's webhook may use another.`,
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
      `from the nodes of ${siteName(world, world.siteOf(cluster))} to the internet`,
    ),
    dns: flow(
      atNodes,
      "ingress",
      nodes,
      "udp",
      53,
      `between the nodes of ${siteName(world, world.siteOf(cluster))}`,
    ),
    ...Object.fromEntries(
      [10250, 443, ...webhookPorts(world, world.siteOf(cluster))].map((port) => [
        port,
        flow(atNodes, "ingress", plane, "tcp", port),
      ]),
    ),
    ...Object.fromEntries(others),
  };
}

function keepsGroups(world: World, launcher: Resource): Answer {
  const lost = world.refs(launcher, GROUP).flatMap((group) => world.lacks(group) ?? []);
  if (lost.length === 0) return holds();
  return broken({
    ...{ id: "group", by: lost, ...GONE },
    says: (who, group) =>
      `This update deletes ${named(group)}, which the running nodes of ${who} still have. They lose its rules, and its delete hangs.`,
    mend: (fix) =>
      `${fix} To change groups, roll the nodes first, and delete the old group in a later update.`,
  });
}

export const trafficFlows = defineCheck({
  ...ofNodes([LaunchTemplate, Launcher], (launcher, world) => {
    const site = nodesOf(world, launcher)?.site;
    const [cluster] = world.at(site, Cluster);
    const groups = site ? keepsGroups(world, launcher) : undefined;
    return { groups, ...(cluster && groups?.state === "holds" && trafficOf(world, launcher, cluster)) };
  }),
  inGap: "blocks",
  stops: { "preview or value": [RuleList] },
});
