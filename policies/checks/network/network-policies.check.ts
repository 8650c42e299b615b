// Once a NetworkPolicy limits a pod's egress, some policy must let it reach DNS.
import { CLUSTER_UNREAD } from "../../explain/loss";
import type { ClusterId } from "../../inventory/cluster-id";
import { perSnapshot, type Snapshot } from "../../inventory/snapshot";
import { groupBy } from "../../model/group-by";
import type { Resource } from "../../model/resource";
import { at, contains, itemsOf, SEALED, UNKNOWN, type Value, valuesAlong } from "../../model/value";
import { LABEL, NAMESPACE } from "../../providers/kubernetes/object-kinds";
import { NetworkPolicy } from "../../providers/kubernetes/traffic";
import { defineCheck, fail, NOT_VISIBLE, ofEach, pass } from "../check";
import { meetsLabelSelector, podTemplateOf } from "../nodes/placement";
import { runsPods, SERVERS } from "../workloads/pods";

const DNS_PORT = 53;
const NAMESPACE_NAME = "kubernetes.io/metadata.name";

const specOf = ({ inputs }: Resource): Value => valuesAlong(inputs, "spec")[0];
const isHidden = (policy: Resource): boolean =>
  contains(specOf(policy), UNKNOWN) || contains(specOf(policy), SEALED);

function limitsEgress(policy: Resource): boolean {
  const types = valuesAlong(specOf(policy), "policyTypes");
  return types.length > 0 ? types.includes("Egress") : valuesAlong(specOf(policy), "egress").length > 0;
}

function takesDnsPort(port: Value): boolean {
  const first = at(port, "port");
  const last = at(port, "endPort") ?? first;
  if ((at(port, "protocol") ?? "TCP") !== "UDP") return false;
  return typeof first === "number"
    ? first <= DNS_PORT && DNS_PORT <= Number(last)
    : [undefined, "dns"].includes(first as string);
}

/** Any range may hold a resolver, and kube-system may have any label. */
function mayBeDns(peer: Value, namespace: string): boolean {
  const selector = at(peer, "namespaceSelector");
  if (at(peer, "ipBlock") !== undefined) return true;
  if (selector === undefined) return namespace === "kube-system";
  return (
    meetsLabelSelector(
      (key) => (key === NAMESPACE_NAME ? { oneOf: ["kube-system"] } : undefined),
      selector,
    ) !== false
  );
}

function allowsDns(snapshot: Snapshot, policy: Resource): boolean {
  const namespace = snapshot.inventory.namespaceOf(policy);
  const anyOrSome = (list: Value, fits: (each: Value) => boolean): boolean =>
    itemsOf(list).length === 0 || itemsOf(list).some(fits);
  return (
    limitsEgress(policy) &&
    valuesAlong(specOf(policy), "egress").some(
      (rule) =>
        anyOrSome(at(rule, "ports"), takesDnsPort) &&
        anyOrSome(at(rule, "to"), (peer) => mayBeDns(peer, namespace)),
    )
  );
}

const workloadsByNamespace = perSnapshot((snapshot, clusterId: ClusterId | undefined) =>
  groupBy(snapshot.at(clusterId, ...SERVERS), (each) => snapshot.inventory.namespaceOf(each)),
);

function selectedBy(snapshot: Snapshot, policy: Resource): readonly Resource[] {
  const selector = at(specOf(policy), "podSelector");
  const keys = snapshot.inventory
    .keysIn(LABEL, at(selector, "matchLabels"), policy)
    .filter((key) => typeof key === "string");
  const candidates =
    keys.length > 0
      ? snapshot.usersOfAll(keys, LABEL, ...SERVERS)
      : (workloadsByNamespace(snapshot, snapshot.clusterIdOf(policy)).get(
          snapshot.inventory.namespaceOf(policy),
        ) ?? []);
  return candidates.filter((workload) => {
    const labels = at(podTemplateOf(workload), "metadata", "labels");
    return meetsLabelSelector(
      (key) => ({ oneOf: valuesAlong({ label: at(labels, key) }, "label").map(String) }),
      selector,
    );
  });
}

const selectsAll = (policy: Resource): boolean =>
  ["matchLabels", "matchExpressions"].every(
    (field) => Object.keys(at(specOf(policy), "podSelector", field) ?? {}).length === 0,
  );

/** What opens DNS: by namespace where it does so for every pod, and else by workload. */
const openings = perSnapshot((snapshot, clusterId: ClusterId | undefined) => {
  const open = snapshot
    .at(clusterId, NetworkPolicy)
    .filter((each) => isHidden(each) || allowsDns(snapshot, each));
  return new Map<string | Resource, Resource>(
    open.flatMap((policy): [string | Resource, Resource][] =>
      isHidden(policy) || selectsAll(policy)
        ? [[snapshot.inventory.namespaceOf(policy), policy]]
        : selectedBy(snapshot, policy).map((workload) => [workload, policy]),
    ),
  );
});

export const podsKeepDns = defineCheck(
  ofEach([NetworkPolicy], (policy, snapshot) => {
    if (isHidden(policy)) return { dns: NOT_VISIBLE };
    const isNewToday = snapshot === snapshot.today && snapshot.isNew(policy);
    if (isNewToday || !limitsEgress(policy) || allowsDns(snapshot, policy)) return { dns: pass(policy) };
    const clusterId = snapshot.clusterIdOf(policy);
    const namespace = snapshot.inventory.namespaceOf(policy);
    const open = openings(snapshot, clusterId);
    if (open.has(namespace)) return { dns: pass(open.get(namespace)) };
    const selected = selectedBy(snapshot, policy).filter(
      (each) => snapshot.isOfToday(each) && runsPods(snapshot, each),
    );
    const cutOff = selected.filter((each) => !open.has(each));
    const home = snapshot.get(snapshot.inventory.key(NAMESPACE, namespace, policy));
    const isKnown =
      selected.length > 0 || (home && snapshot.isNew(home)) || snapshot.hasSeenAll(clusterId, ...SERVERS);
    if (cutOff.length === 0 && isKnown)
      return { dns: pass(policy, ...selected.map((each) => open.get(each))) };
    return {
      dns: fail({
        id: "network-policy",
        through: [policy],
        affected: cutOff,
        onlyWarns: true,
        couldNotTell: cutOff.length === 0,
        consequence: (who, edit) =>
          cutOff.length > 0
            ? `${edit} leaves the pods of ${who} with no way to DNS, if the cluster enforces network policies.`
            : `${edit} leaves the pods that it selects with no way to DNS. Could not tell whether any run. ${CLUSTER_UNREAD}`,
        cause: "a NetworkPolicy limits their egress, and none allows UDP port 53 to kube-system.",
        fix: "add an egress rule for port 53, over UDP and TCP, to the namespace kube-system.",
      }),
    };
  }),
);
