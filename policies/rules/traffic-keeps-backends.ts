import { balancersFindSubnets } from "../checks/network/balancer-subnets.check";
import { groupsAgreeOnScheme, nodesHaveOneTaggedGroup } from "../checks/traffic/alb.check";
import { routesReachPods } from "../checks/traffic/backends.check";
import { gatewayRoutesAttach } from "../checks/traffic/gateways.check";
import { nodePortsAreInRange } from "../checks/traffic/node-ports.check";
import { apiServerKeepsBackends } from "../checks/traffic/webhooks.check";
import { callbacksOf } from "../evaluate/state-check";
import type { Rule } from "../rule";

export const trafficKeepsBackends: Rule = {
  name: "traffic-keeps-backends",
  displayName: "Traffic keeps its backends",
  description: "A route or a Service that reaches pods must still reach some.",
  remediationSteps:
    "Start the new backend in one update. Move the route and remove the old backend in the next.",
  protects: "Workloads, their data and their roles",
  reports: "A route or webhook that loses its Service or port, or a Service that loses its pods",
  stopsWithNoPreview: "no",
  level: "mandatory",
  severity: "critical",
  tags: ["workloads"],
  needsState: true,
  checks: [
    ...callbacksOf(...routesReachPods, gatewayRoutesAttach, apiServerKeepsBackends, nodePortsAreInRange),
    ...callbacksOf(groupsAgreeOnScheme, nodesHaveOneTaggedGroup, balancersFindSubnets),
  ],
};
