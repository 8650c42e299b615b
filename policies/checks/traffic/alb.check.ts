// What makes the AWS Load Balancer Controller give up on a load balancer, which then stops following its pods.
import { CLUSTER_UNREAD } from "../../explain/loss";
import { listed, named } from "../../explain/wording";
import type { Reference } from "../../inventory/identity";
import { perSnapshot, type Snapshot } from "../../inventory/snapshot";
import { groupBy } from "../../model/group-by";
import type { Resource } from "../../model/resource";
import { at, itemsOf, textOf, textsOf } from "../../model/value";
import { Cluster } from "../../providers/aws/cluster";
import { LaunchConfiguration, LaunchTemplate } from "../../providers/aws/compute";
import { SecurityGroup } from "../../providers/aws/firewall";
import { GROUP, TAG } from "../../providers/aws/object-kinds";
import { NodeClass } from "../../providers/kubernetes/karpenter";
import { ALB_GROUP } from "../../providers/kubernetes/object-kinds";
import { Ingress, Service } from "../../providers/kubernetes/traffic";
import { defineCheck, fail, ofEach, pass } from "../check";
import { selectedByTerm } from "../nodes/node-class-selectors";
import { nodesOf } from "../nodes/nodes";
import { balancedIn, settingOf } from "./load-balancers";

/** An Ingress that names no scheme takes that of the others. */
const membersByScheme = perSnapshot((snapshot, group: Reference | undefined) =>
  groupBy(
    snapshot.users(group, Ingress).filter((each) => settingOf(each, "scheme")),
    (each) => settingOf(each, "scheme"),
  ),
);

export const groupsAgreeOnScheme = defineCheck<Reference>({
  subjects: (today) => [...new Set(today.all(Ingress).flatMap((each) => today.refs(each, ALB_GROUP)))],
  evaluate(group, snapshot) {
    const members = membersByScheme(snapshot, group);
    if (members.size < 2) return { scheme: pass() };
    const [deployed] = membersByScheme(snapshot.today, group).keys();
    const others = [...members].flatMap(([scheme, some]) => (scheme === deployed ? [] : some));
    return {
      scheme: fail({
        id: "scheme",
        by: others,
        affected: members.get(deployed) ?? others,
        consequence: (who, edit) =>
          `${edit} gives the ALB group of ${who} two schemes. The controller then stops updating that load balancer.`,
        fault: (who) => `The ALB group of ${who} has two schemes, so the controller does not update it.`,
        cause: "Ingresses with one group.name ask for both internal and internet-facing.",
        fix: "give it the scheme of its group, or another group.name.",
      }),
    };
  },
});

function groupsWithClusterTag(snapshot: Snapshot, launcher: Resource, cluster: Cluster): Reference[] {
  const { inputs, outputs } = snapshot.reported(cluster);
  const name = textOf(outputs.name ?? inputs.name) ?? "";
  const [tag] = snapshot.inventory.keysIn(TAG, { [`kubernetes.io/cluster/${name}`]: "*" }, cluster);
  const [own] = snapshot.inventory.keysIn(GROUP, at(outputs, "vpcConfig", "clusterSecurityGroupId"), cluster);
  const groups = NodeClass.is(launcher)
    ? itemsOf(at(launcher.inputs, "spec", "securityGroupSelectorTerms")).flatMap((term) => [
        ...snapshot.inventory.keysIn(GROUP, at(term, "id"), launcher),
        ...selectedByTerm(snapshot, launcher, term, SecurityGroup).flatMap(
          (each) => snapshot.keyOf(each) ?? [],
        ),
      ])
    : snapshot.refs(launcher, GROUP);
  const isTagged = (group: Resource | undefined): boolean =>
    group !== undefined && textsOf(snapshot.refs(group, TAG)).includes(String(tag));
  return [...new Set(groups)].filter((group) => group === own || isTagged(snapshot.get(group)));
}

/** With groups of its own, a load balancer leaves those of the nodes alone, unless it is told otherwise. */
const editsNodeRules = (object: Resource): boolean =>
  !settingOf(object, "security-groups") ||
  settingOf(object, "manage-backend-security-group-rules") === "true";

export const nodesHaveOneTaggedGroup = defineCheck(
  ofEach([LaunchTemplate, LaunchConfiguration, NodeClass], (launcher, snapshot) => {
    const clusterId = nodesOf(snapshot, launcher)?.clusterId;
    const [cluster] = snapshot.at(clusterId, Cluster);
    const tagged = cluster ? groupsWithClusterTag(snapshot, launcher, cluster) : [];
    if (
      clusterId === undefined ||
      tagged.length < 2 ||
      (snapshot === snapshot.today && snapshot.isNew(launcher))
    )
      return { groups: pass() };
    const users = balancedIn(snapshot, clusterId).filter(editsNodeRules);
    if (users.length === 0 && snapshot.hasSeenAll(clusterId, Ingress, Service)) return {};
    return {
      groups: fail({
        id: "tagged-groups",
        by: [launcher, ...tagged.map(snapshot.get)],
        affected: users,
        blamesOne: true,
        isEdit: true,
        couldNotTell: users.length === 0,
        consequence: (_, edit) =>
          `${edit} gives nodes two security groups with their cluster's tag. The load balancer controller then stops registering pods there. ${
            users.length > 0
              ? `That affects ${listed(users.map(named))}.`
              : `Could not tell whether any load balancer needs it. ${CLUSTER_UNREAD}`
          }`,
        cause:
          "the controller expects exactly one group of a node to have the tag kubernetes.io/cluster/<name>.",
        fix: "take that tag off your own group, or give the nodes only one of the two.",
      }),
    };
  }),
);
