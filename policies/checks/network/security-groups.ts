import { rangeContains } from "../../formats/cidr";
import type { Reference } from "../../inventory/identity";
import type { Snapshot } from "../../inventory/snapshot";
import type { Resource } from "../../model/resource";
import {
  at,
  contains,
  isOpaque,
  itemsOf,
  textsOf,
  UNKNOWN,
  type Value,
  valuesAlong,
} from "../../model/value";
import { Cluster } from "../../providers/aws/cluster";
import { LaunchConfiguration, LaunchTemplate } from "../../providers/aws/compute";
import { GroupRule, SecurityGroup, VpcRule } from "../../providers/aws/firewall";
import { type Ports, portsIn, portsOf } from "../../providers/aws/firewall-rule";
import { GROUP, PEER } from "../../providers/aws/object-kinds";
import { nodesOf } from "../nodes/nodes";
import { ANYWHERE } from "./routes";

export interface FirewallRule extends Ports {
  /** The rule's own resource or, for an inline one, its group. */
  readonly giver: Resource;
  /** The security groups at its other end. */
  readonly peers: readonly Reference[];
}

export const separateRulesOf = (snapshot: Snapshot, group: Reference): FirewallRule[] =>
  snapshot
    .users(group, GroupRule, VpcRule)
    .filter((giver) => snapshot.ref(giver, GROUP) === group)
    .map((giver) => ({
      ...portsOf(giver),
      giver,
      peers: GroupRule.is(giver) && giver.inputs.self === true ? [group] : snapshot.refs(giver, PEER),
    }));

export function rulesOf(snapshot: Snapshot, group: Reference): FirewallRule[] {
  const giver = snapshot.get(group);
  const inline = (["ingress", "egress"] as const).flatMap((direction) => {
    const list = SecurityGroup.is(giver) ? snapshot.inputs(giver)[direction] : undefined;
    const rules: readonly Value[] = isOpaque(list) ? [list] : itemsOf(list);
    return rules.flatMap((rule): FirewallRule | [] => {
      const peers: Reference[] = valuesAlong(rule, "securityGroups").flatMap((peer) =>
        giver ? snapshot.inventory.keysIn(PEER, peer, giver) : [],
      );
      return giver
        ? { ...portsIn(rule, direction), giver, peers: at(rule, "self") === true ? [group, ...peers] : peers }
        : [];
    });
  });
  return [...separateRulesOf(snapshot, group), ...inline];
}

/** An unknown protocol or port may be any. */
export const takesAnyPort = ({ protocol, from, to }: Ports): boolean =>
  protocol === "-1" || protocol === "all" || contains([protocol, from, to], UNKNOWN);
export const isOpenToAll = ({ addresses }: Ports): boolean => addresses.includes(ANYWHERE);
export const portOf = (port: Value): number => (typeof port === "number" ? port : NaN);

/** One end of a connection: its security groups, and the ranges that its addresses lie in, if those are known. */
export interface End {
  readonly groups: readonly Reference[];
  readonly ranges?: readonly string[];
}

const NUMBERS: Readonly<Record<string, string>> = { tcp: "6", udp: "17" };
const PRIVATE = ["10.0.0.0/8", "172.16.0.0/12", "192.168.0.0/16", "100.64.0.0/10"];

export const takesPort = (rule: Ports, protocol: string, port: number): boolean =>
  takesAnyPort(rule) ||
  ([protocol, NUMBERS[protocol]].includes(rule.protocol as string) &&
    portOf(rule.from) <= port &&
    port <= portOf(rule.to));

/** Undefined if it names a private range, and the subnets at that end are in another stack. */
export function reaches(rule: FirewallRule, { groups, ranges }: End): boolean | undefined {
  if (
    isOpenToAll(rule) ||
    [...rule.peers, ...rule.addresses].some(isOpaque) ||
    rule.peers.some((peer) => groups.includes(peer))
  )
    return true;
  const listed = textsOf(rule.addresses);
  if (ranges) return ranges.every((range) => listed.some((each) => rangeContains(each, range)));
  return listed.some((each) => each.startsWith("pl-") || PRIVATE.some((range) => rangeContains(range, each)))
    ? undefined
    : false;
}

/** Whether a cluster's control plane or its nodes have this security group. */
export const guardsCluster = (snapshot: Snapshot, group: Reference | undefined): boolean =>
  snapshot.users(group, Cluster).length > 0 ||
  snapshot
    .users(group, LaunchTemplate, LaunchConfiguration)
    .some((launcher) => snapshot.at(nodesOf(snapshot, launcher)?.clusterId, Cluster).length > 0);
