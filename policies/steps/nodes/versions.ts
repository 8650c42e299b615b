import { minorOf, removedIn } from "../../formats/kubernetes-version";
import { idOfCluster } from "../../inventory/cluster-id";
import { snapshotsOf } from "../../inventory/snapshot";
import { isIgnored, type Resource } from "../../model/resource";
import type { Plan } from "../../plan/plan";
import { stepOf } from "../../plan/predict";
import { isLeftOut } from "../../plan/targets";
import type { Cluster } from "../../providers/aws/cluster";
import type { NodeGroup } from "../../providers/aws/eks";
import { Release } from "../../providers/kubernetes/cluster-wide";
import { KubernetesObject } from "../../providers/kubernetes/object";
import { listedBy } from "../../providers/kubernetes/release-contents";

/** The minor that a cluster or a node group runs. */
export const runningMinor = ({ inputs, outputs }: Cluster | NodeGroup): number | undefined =>
  minorOf(outputs.version) ?? minorOf(inputs.version);

export interface Move {
  readonly from?: number;
  readonly to?: number;
}

/** Its minor before and after the update. `to` is undefined where nothing tells. */
export function moveOf(plan: Plan, resource: Cluster | NodeGroup): Move {
  const { prior, desired } = plan.pairOf(resource);
  const step = stepOf(plan, resource);
  const from = prior && runningMinor(prior);
  if (!prior || step.op === "replace") return { to: minorOf(desired?.inputs.version) };
  const isSetNow =
    desired?.inputs.version !== undefined &&
    !isIgnored(desired, ["version"]) &&
    !isLeftOut(plan, prior, desired);
  return { from, to: isSetNow ? minorOf(desired.inputs.version) : from };
}

/** The objects and releases on a cluster that use an API which this upgrade removes. */
export function onRemovedApis(
  plan: Plan,
  cluster: Cluster,
  from: number,
  to: number,
): { resource: Resource; api: string }[] {
  return snapshotsOf(plan)
    .after.at(idOfCluster(plan, cluster), KubernetesObject)
    .flatMap((resource) => {
      // Helm reads the deployed manifest before any upgrade of the release.
      const apis = Release.is(resource)
        ? [plan.pairOf(resource).prior ?? []]
            .flat()
            .flatMap(listedBy)
            .map(({ apiVersion, kind }) => `${apiVersion}:${kind}`)
        : [resource.type.replace(/^kubernetes:|Patch$/g, "")];
      const api = apis.find((each) => from < removedIn(each) && removedIn(each) <= to);
      return api ? { resource, api } : [];
    });
}
