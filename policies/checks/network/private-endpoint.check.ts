import { nameOfCluster } from "../../explain/wording";
import { Cluster } from "../../providers/aws/cluster";
import { LaunchConfiguration, LaunchTemplate } from "../../providers/aws/compute";
import { GROUP } from "../../providers/aws/object-kinds";
import { defineCheck, fail, ofEach, pass } from "../check";
import { endpointAccess } from "./endpoint-access";
import { type FirewallRule, rulesOf, takesPort } from "./security-groups";

/** It only warns: people may come in through a runner on the cluster, or by a rule that no stack declares. */
export const privateEndpointsStayOpen = defineCheck(
  ofEach([Cluster], (cluster, snapshot) => {
    if (endpointAccess(cluster, snapshot.asToday(cluster)).isPublic !== false) return {};
    const groups = snapshot.refs(cluster, GROUP);
    const isForOthers = ({ addresses, peers }: FirewallRule): boolean =>
      addresses.length > 0 ||
      peers.some(
        (peer) =>
          !groups.includes(peer) && snapshot.users(peer, LaunchTemplate, LaunchConfiguration).length === 0,
      );
    const open = groups
      .flatMap((group) => rulesOf(snapshot, group))
      .filter((rule) => rule.direction === "ingress" && takesPort(rule, "tcp", 443) && isForOthers(rule));
    if (open.length > 0) return { endpoint: pass(...open.map(({ giver }) => giver)) };
    return {
      endpoint: fail({
        id: "private-rule",
        couldNotTell: true,
        consequence: (_, edit) =>
          `${edit} leaves no rule that lets people or CI reach the private endpoint of ${nameOfCluster(snapshot, snapshot.clusterIdOf(cluster))}. Could not tell whether they have another way in.`,
        cause:
          "the cluster has no public endpoint, and its security groups now admit only its nodes on port 443.",
        fix: "keep a rule for the VPN, the bastion or the runner from which Pulumi runs.",
      }),
    };
  }),
);
