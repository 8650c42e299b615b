import type { Deployed, Resource } from "../model/resource";
import { at, isOpaque, itemsOf, SEALED, textAt, textOf, textsOf, type Value } from "../model/value";
import { groupBy, perPlanState } from "../plan/memo";
import type { Plan } from "../plan/plan";
import { lossOf } from "../plan/predict";
import { Cluster } from "../providers/aws/cluster";
import { Launcher, LaunchTemplate } from "../providers/aws/compute";
import { GroupRule, VpcRule } from "../providers/aws/network";
import { siteOfLauncher } from "./capacity";
import { isDoomed } from "./site";
import { existsAfter } from "./twins";
import { declaredUsers, deployedUsers, groupsOfLauncher } from "./usage";

/** A rule of a security group, whichever type declares it. */
export interface FirewallRule {
  readonly group: Value;
  readonly direction: Value;
  readonly protocol: Value;
  readonly from: Value;
  readonly to: Value;
  /** The security group at the other end, if that is one. */
  readonly peer: Value;
  readonly addresses: Value;
}

export function firewallRule(resource: Resource): FirewallRule | undefined {
  if (GroupRule.is(resource)) {
    const {
      securityGroupId: group,
      type,
      protocol,
      fromPort,
      toPort,
      self,
      sourceSecurityGroupId,
    } = resource.inputs;
    const { cidrBlocks, ipv6CidrBlocks, prefixListIds } = resource.inputs;
    const lists: Value[] = [cidrBlocks, ipv6CidrBlocks, prefixListIds];
    const addresses = lists.flatMap((each): readonly Value[] => (isOpaque(each) ? [each] : itemsOf(each)));
    return {
      group,
      direction: type,
      protocol,
      from: fromPort,
      to: toPort,
      peer: self === true ? group : sourceSecurityGroupId,
      addresses,
    };
  }
  if (!VpcRule.is(resource)) return undefined;
  const {
    securityGroupId: group,
    ipProtocol,
    fromPort,
    toPort,
    referencedSecurityGroupId: peer,
    cidrIpv4,
  } = resource.inputs;
  const direction = /Ingress/.test(resource.type) ? "ingress" : "egress";
  // With neither a peer nor an IPv4 range it has one that is not kept, so nothing can be said to be its twin.
  const addresses = cidrIpv4 === undefined ? (peer === undefined ? [SEALED] : []) : [cidrIpv4];
  return {
    group,
    direction,
    protocol: ipProtocol,
    from: fromPort,
    to: toPort,
    peer,
    addresses,
  } as FirewallRule;
}

export const isAll = (protocol: Value): boolean => protocol === "-1" || protocol === "all";
export const isOpenToAll = ({ addresses }: FirewallRule): boolean => textsOf(addresses).includes("0.0.0.0/0");

export const portOf = (port: Value): number => (typeof port === "number" ? port : NaN);

/** The security groups on each end of a cluster's own traffic. */
export interface Ends {
  readonly cluster: Cluster;
  readonly controlPlane: ReadonlySet<string>;
  readonly nodes: ReadonlySet<string>;
  /** Each node has the group that EKS made too, which lets all of that traffic through. */
  readonly shareOwnGroup: boolean;
}

function endsOf(plan: Plan, cluster: Deployed<Cluster>, launchers: readonly Resource[]): Ends {
  const own = textAt(cluster.outputs, "vpcConfig", "clusterSecurityGroupId");
  const groups = launchers
    .map((launcher) => groupsOfLauncher(plan.latest(launcher)))
    .filter((each) => each.length > 0);
  return {
    cluster: plan.latest(cluster),
    controlPlane: new Set(
      textsOf([own, ...itemsOf(at(plan.latest(cluster).inputs, "vpcConfig", "securityGroupIds"))]),
    ),
    nodes: new Set(groups.flat()),
    shareOwnGroup: groups.every((each) => own !== undefined && each.includes(own)),
  };
}

const endsByGroup = perPlanState((plan) => {
  const launchers = plan.deployed
    .of(LaunchTemplate, Launcher)
    .filter((each) => lossOf(plan, each)?.op !== "delete");
  const bySite = groupBy(launchers, (launcher) => siteOfLauncher(plan, launcher));
  const all = plan.deployed
    .of(Cluster)
    .filter((cluster) => !isDoomed(plan, cluster))
    .map((cluster) => endsOf(plan, cluster, bySite.get(plan.latest(cluster)) ?? []));
  const pairs = all.flatMap((ends) =>
    [...new Set([...ends.controlPlane, ...ends.nodes])].map((group) => ({ group, ends })),
  );
  return groupBy(pairs, ({ group }) => group);
});

/** The lasting clusters whose control plane or nodes have this security group. */
export const endsWith = (plan: Plan, group: Value): Ends[] =>
  (endsByGroup(plan, undefined).get(textOf(group) ?? "") ?? []).map(({ ends }) => ends);

/** The separate rules that a security group has after the update. */
export const rulesAfter = (plan: Plan, group: string): { resource: Resource; rule: FirewallRule }[] =>
  [...declaredUsers(plan, group), ...deployedUsers(plan, group)].flatMap((resource) => {
    const rule = firewallRule(resource);
    return rule && existsAfter(plan, resource) ? { resource, rule } : [];
  });

/** Whether a rule carries traffic between a cluster's nodes and its control plane. */
export function joins({ controlPlane, nodes, shareOwnGroup }: Ends, rule: FirewallRule): boolean {
  const [group = "", peer = ""] = [textOf(rule.group), textOf(rule.peer)];
  const facing = nodes.has(group) ? controlPlane : nodes;
  return (
    !shareOwnGroup &&
    (facing.has(peer) || (rule.direction === "egress" && nodes.has(group) && isOpenToAll(rule)))
  );
}
