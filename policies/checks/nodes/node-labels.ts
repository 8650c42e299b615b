// The labels and taints of the nodes that a group, a pool or a profile gives its cluster.
import type { ClusterId } from "../../inventory/cluster-id";
import { perSnapshot, type Snapshot } from "../../inventory/snapshot";
import { groupBy } from "../../model/group-by";
import type { Resource } from "../../model/resource";
import {
  at,
  isOpaque,
  textAt,
  textOf,
  textsOf,
  UNKNOWN,
  type Value,
  valueAt,
  valuesAlong,
} from "../../model/value";
import { Cluster } from "../../providers/aws/cluster";
import { CloudFormationStack, ScalingGroup } from "../../providers/aws/compute";
import { FargateProfile, NodeGroup } from "../../providers/aws/eks";
import { SUBNET } from "../../providers/aws/object-kinds";
import { NodePool } from "../../providers/kubernetes/karpenter";
import { RunningNode } from "../../providers/kubernetes/workloads";
import { capacityIn } from "./capacity";
import { type Labels, type LabelValues, NO_LABEL } from "./placement";

export interface NodeSet {
  readonly giver: Resource;
  readonly labels: Labels;
  readonly taints: readonly Value[];
}

const GROUP_LABEL = "eks.amazonaws.com/nodegroup";
const POOL_LABEL = "karpenter.sh/nodepool";
const COMPUTE_TYPE = "eks.amazonaws.com/compute-type";
/** The kubelet, EKS and Karpenter set labels in these domains. */
const SET_BY_SYSTEM =
  /^(?:[^/]*\.)?(?:kubernetes\.io|k8s\.io|k8s\.aws|aws\.com|amazonaws\.com|karpenter\.sh)\//;
const SET_BY_KARPENTER = /^karpenter\./;
const ZONE =
  /^(?:topology\.(?:kubernetes\.io|ebs\.csi\.(?:aws|eks\.amazonaws)\.com)|failure-domain\.beta\.kubernetes\.io)\/zone$/;

const oneOf = (...values: readonly Value[]): LabelValues =>
  values.length > 0 && values.every((each) => typeof each === "string") ? { oneOf: values } : undefined;

/** The labels that a pod's selector may name with or without `beta.`. */
const wellKnown = (known: Readonly<Record<string, LabelValues>>, key: string): LabelValues =>
  known[
    key
      .replace(/^beta\.kubernetes\.io\/instance-type$/, "node.kubernetes.io/instance-type")
      .replace(/^beta\./, "")
  ];

const labelOf = (node: Resource, key: string): string | undefined =>
  textOf(valueAt(node.inputs, ["metadata", "labels", key]));

const liveNodesByGroup = perSnapshot((snapshot, clusterId: ClusterId) =>
  groupBy(snapshot.at(clusterId, RunningNode), (node) => labelOf(node, GROUP_LABEL)),
);

const nameOfGroup = (snapshot: Snapshot, group: NodeGroup): Value =>
  snapshot.reported(group).outputs.nodeGroupName ?? group.inputs.nodeGroupName;

/** Undefined if the cluster shows none, or the group is a new one. */
export function liveNodesOf(
  snapshot: Snapshot,
  clusterId: ClusterId,
  group: NodeGroup,
): readonly Resource[] | undefined {
  const name = nameOfGroup(snapshot, group);
  return typeof name === "string" && snapshot.isOfToday(group)
    ? liveNodesByGroup(snapshot, clusterId).get(name)
    : undefined;
}

function ofNodeGroup(snapshot: Snapshot, clusterId: ClusterId, group: NodeGroup): NodeSet {
  const { inputs } = group;
  const reported = snapshot.reported(group);
  const name = nameOfGroup(snapshot, group);
  const hasTemplate = inputs.launchTemplate !== undefined;
  const image = textOf(inputs.amiType ?? reported.outputs.amiType ?? (hasTemplate ? undefined : "x86_64"));
  const isCustom = image === undefined || image === "CUSTOM";
  const known = {
    [GROUP_LABEL]: oneOf(name),
    [COMPUTE_TYPE]: NO_LABEL,
    "eks.amazonaws.com/capacityType": oneOf(inputs.capacityType ?? "ON_DEMAND"),
    "kubernetes.io/os": isCustom ? undefined : oneOf(image.startsWith("WINDOWS") ? "windows" : "linux"),
    "kubernetes.io/arch": isCustom ? undefined : oneOf(image.includes("ARM_64") ? "arm64" : "amd64"),
    "node.kubernetes.io/instance-type": oneOf(...valuesAlong(inputs, "instanceTypes")),
  };
  const zoneOf = (subnet: Resource | undefined): Value =>
    subnet &&
    (valueAt(subnet.inputs, ["availabilityZone"]) ??
      valueAt(snapshot.reported(subnet).outputs, ["availabilityZone"]));
  const zones = oneOf(...snapshot.refs(group, SUBNET).map(snapshot.get).map(zoneOf));
  const running = liveNodesOf(snapshot, clusterId, group);
  const labels = (key: string): LabelValues => {
    const declared = at(inputs, "labels", key);
    if (declared !== undefined) return oneOf(declared);
    if (at(reported.inputs, "labels", key) !== undefined || SET_BY_KARPENTER.test(key)) return NO_LABEL;
    const byInputs = ZONE.test(key) ? zones : SET_BY_SYSTEM.test(key) ? wellKnown(known, key) : undefined;
    if (byInputs) return byInputs;
    // A launch template's user data may add any label, and so may someone with kubectl.
    if (running) return { oneOf: running.flatMap((node) => labelOf(node, key) ?? []) };
    return hasTemplate || SET_BY_SYSTEM.test(key) ? undefined : NO_LABEL;
  };
  return { giver: group, labels, taints: valuesAlong(inputs, "taints") };
}

function ofNodePool(giver: Resource, name: Value, template: Value): NodeSet {
  const isAutoMode = textAt(template, "spec", "nodeClassRef", "group") === "eks.amazonaws.com";
  const requirements = valuesAlong(template, "spec.requirements");
  const labels = (key: string): LabelValues => {
    const declared = key === POOL_LABEL ? name : at(template, "metadata", "labels", key);
    if (declared !== undefined) return oneOf(declared);
    if (key === COMPUTE_TYPE && isAutoMode) return oneOf("auto");
    if (requirements.some(isOpaque)) return undefined;
    const own = requirements.filter((each) => at(each, "key") === key);
    const withOperator = (operator: string): Value[] =>
      own.filter((each) => at(each, "operator") === operator);
    const [listed] = withOperator("In");
    if (listed) return oneOf(...valuesAlong(listed, "values"));
    const isChosen =
      own.length > 0 ||
      (SET_BY_SYSTEM.test(key) && (isAutoMode ? key !== GROUP_LABEL : !key.startsWith("eks.amazonaws.com/")));
    return isChosen && withOperator("DoesNotExist").length === 0
      ? { anyBut: textsOf(valuesAlong(withOperator("NotIn"), "values")) }
      : NO_LABEL;
  };
  return { giver, labels, taints: valuesAlong(template, "spec.taints") };
}

const requirement = (key: string, ...values: string[]): Value => ({ key, operator: "In", values });

/** The two pools that EKS manages for Auto Mode. */
const builtInPool = (name: string): Value => ({
  spec: {
    nodeClassRef: { group: "eks.amazonaws.com" },
    requirements: [
      requirement("karpenter.sh/capacity-type", "on-demand"),
      requirement("kubernetes.io/arch", "amd64", ...(name === "system" ? ["arm64"] : [])),
    ],
    taints: name === "system" ? [{ key: "CriticalAddonsOnly", effect: "NoSchedule" }] : [],
  },
});

const ON_FARGATE = {
  [COMPUTE_TYPE]: oneOf("fargate"),
  "kubernetes.io/os": oneOf("linux"),
  "kubernetes.io/arch": oneOf("amd64"),
};

function setsOf(snapshot: Snapshot, clusterId: ClusterId, giver: Resource): NodeSet[] {
  if (NodeGroup.is(giver)) return [ofNodeGroup(snapshot, clusterId, giver)];
  if (NodePool.is(giver))
    return [
      ofNodePool(
        giver,
        at(giver.inputs, "metadata", "name") ?? UNKNOWN,
        at(giver.inputs, "spec", "template"),
      ),
    ];
  if (Cluster.is(giver))
    return textsOf(at(snapshot.inputs(giver), "computeConfig", "nodePools")).map((name) =>
      ofNodePool(giver, name, builtInPool(name)),
    );
  if (FargateProfile.is(giver))
    return [
      {
        giver,
        labels: (key) =>
          SET_BY_SYSTEM.test(key) && !SET_BY_KARPENTER.test(key) && key !== GROUP_LABEL
            ? wellKnown(ON_FARGATE, key)
            : NO_LABEL,
        taints: [],
      },
    ];
  // A self-managed group has its labels and taints in its user data.
  return [
    {
      giver,
      labels: (key) => (SET_BY_KARPENTER.test(key) || key === GROUP_LABEL ? NO_LABEL : undefined),
      taints: [],
    },
  ];
}

/** The live nodes that no declared group or pool accounts for. Nothing ties a node to its self-managed group. */
export function otherLiveNodes(snapshot: Snapshot, clusterId: ClusterId): Resource[] {
  const { today } = snapshot;
  const groups = new Set(today.at(clusterId, NodeGroup).map((group) => nameOfGroup(today, group)));
  const keepsSelfManaged = today
    .at(clusterId, ScalingGroup, CloudFormationStack)
    .every((group) => snapshot.now(group));
  return snapshot.at(clusterId, RunningNode).filter((node) => {
    const group = labelOf(node, GROUP_LABEL);
    return group === undefined
      ? keepsSelfManaged && labelOf(node, POOL_LABEL) === undefined
      : !groups.has(group);
  });
}

/** Kubernetes sets these while a node starts, drains or is in trouble. */
const isPassing = (taint: Value): boolean =>
  /^node\.(?:cloudprovider\.)?kubernetes\.io\//.test(textAt(taint, "key") ?? "");

function ofLiveNode(node: Resource): NodeSet {
  const labels = (key: string): LabelValues => ({ oneOf: [labelOf(node, key) ?? []].flat() });
  return {
    giver: node,
    labels,
    taints: valuesAlong(node.inputs, "spec.taints").filter((taint) => !isPassing(taint)),
  };
}

/** In an order that the program's does not change, so that the same one is blamed each time. */
export const nodeSetsIn = perSnapshot((snapshot, clusterId: ClusterId): readonly NodeSet[] => [
  ...capacityIn(snapshot, clusterId)
    .sort((a, b) => a.urn.localeCompare(b.urn))
    .flatMap((giver) => setsOf(snapshot, clusterId, giver)),
  ...otherLiveNodes(snapshot, clusterId).map(ofLiveNode),
]);
