// A pod is two hops from instance metadata. Some controllers read their region, their VPC or their credentials there.
import { CLUSTER_UNREAD } from "../../explain/loss";
import { listed, named } from "../../explain/wording";
import { phrase, setting } from "../../formats/phrase";
import type { ClusterId } from "../../inventory/cluster-id";
import type { Snapshot } from "../../inventory/snapshot";
import type { Resource } from "../../model/resource";
import { at, isOpaque, textOf, textsOf, valueAt, valuesAlong } from "../../model/value";
import { LaunchTemplate } from "../../providers/aws/compute";
import { Addon, PodIdentity } from "../../providers/aws/eks";
import { ROLE } from "../../providers/aws/object-kinds";
import { chartName } from "../../providers/kubernetes/chart";
import { Release } from "../../providers/kubernetes/cluster-wide";
import { NodeClass } from "../../providers/kubernetes/karpenter";
import { Deployment } from "../../providers/kubernetes/workloads";
import { defineCheck, fail, NOT_VISIBLE, ofEach, pass } from "../check";
import { nodesOf } from "../nodes/nodes";
import { ALB_CONTROLLER } from "../traffic/ingress-controllers";
import { identityIn } from "../workloads/dependencies.check";
import { accountOf } from "../workloads/pods";

/** By default Karpenter allows one hop. A launch template leaves that to its image. */
function podsReachMetadata(launcher: Resource): boolean | undefined {
  const [options] = ["metadataOptions", "spec.metadataOptions"].flatMap((path) =>
    valuesAlong(launcher.inputs, path),
  );
  const hops = at(options, "httpPutResponseHopLimit") ?? (NodeClass.is(launcher) ? 1 : undefined);
  if (at(options, "httpEndpoint") === "disabled") return false;
  return typeof hops === "number" ? hops > 1 : undefined;
}

function releaseNeedsMetadata(release: Release): boolean {
  const { values } = release.inputs;
  if (chartName(release) !== ALB_CONTROLLER.chart || isOpaque(values) || values?.hostNetwork === true)
    return false;
  return !values?.region || !(values.vpcId ?? values.vpcTags);
}

function deploymentNeedsMetadata(snapshot: Snapshot, deployment: Resource): boolean {
  const { inputs } = deployment;
  if (!textOf(valueAt(inputs, ["metadata", "name"]))?.endsWith(ALB_CONTROLLER.chart)) return false;
  if (valuesAlong(inputs, "spec.template.spec.hostNetwork").includes(true)) return false;
  const flags = textsOf(valuesAlong(inputs, "spec.template.spec.containers.args"));
  return (
    !["--aws-region", "--aws-vpc-"].every((flag) => flags.some((each) => each.startsWith(flag))) ||
    !identityIn(snapshot, accountOf(snapshot, deployment))
  );
}

function dependentsIn(snapshot: Snapshot, clusterId: ClusterId): Resource[] {
  const hasAssociation = snapshot
    .at(clusterId, PodIdentity)
    .some(({ inputs }) => inputs.serviceAccount === "ebs-csi-controller-sa");
  return [
    ...snapshot
      .at(clusterId, Addon)
      .filter(({ inputs }) => inputs.addonName === "aws-ebs-csi-driver" && !hasAssociation)
      .filter((addon) => !snapshot.ref(addon, ROLE)),
    ...snapshot.at(clusterId, Release).filter(releaseNeedsMetadata),
    ...snapshot.at(clusterId, Deployment).filter((each) => deploymentNeedsMetadata(snapshot, each)),
  ];
}

export const controllersKeepMetadata = defineCheck(
  ofEach([LaunchTemplate, NodeClass], (launcher, snapshot) => {
    if (podsReachMetadata(launcher) !== false || snapshot === snapshot.today)
      return { metadata: pass(launcher) };
    const clusterId = nodesOf(snapshot, launcher)?.clusterId;
    if (clusterId === undefined || podsReachMetadata(snapshot.asToday(launcher)) === false)
      return { metadata: NOT_VISIBLE };
    const dependents = dependentsIn(snapshot, clusterId);
    if (dependents.length === 0 && snapshot.hasSeenAll(clusterId, Deployment)) return {};
    return {
      metadata: fail({
        id: "metadata",
        by: [launcher],
        affected: dependents,
        isEdit: true,
        onlyWarns: true,
        consequence: (_, edit) =>
          `${edit} cuts the pods on new nodes off from instance metadata. ${
            dependents.length > 0
              ? `That is the only source of a region, a VPC or credentials for ${listed(dependents.map(named))}.`
              : `Could not tell whether a controller needs that. ${CLUSTER_UNREAD}`
          }`,
        cause: "its hop limit falls to 1, or its metadata endpoint is turned off.",
        fix: phrase`first give each controller its own role, region and VPC. Until then, set ${setting("httpPutResponseHopLimit", 2)}.`,
      }),
    };
  }),
);
