import { MAPPING_KEYS } from "../../formats/aws-auth";
import { modeAfter } from "../../inventory/aws-auth/mode";
import { declaredOnSameCluster } from "../../inventory/aws-auth/write";
import { clusterOfObject } from "../../inventory/clusters";
import { isSameObject } from "../../inventory/objects";
import { isDeleted } from "../../inventory/removals";
import type { Deployed, Desired } from "../../model/resource";
import { at, itemsOf } from "../../model/value";
import type { Plan } from "../../plan/plan";
import { isSpared } from "../../plan/targets";
import { Release } from "../../providers/kubernetes/cluster-wide";
import { AWS_AUTH, AwsAuth } from "../../providers/kubernetes/config";
import { managersOf, owns } from "../../providers/kubernetes/managers";
import { isPatch } from "../../providers/kubernetes/object";
import { providerOfObject, rendersToYaml } from "../../providers/kubernetes/provider";

/** The deployed aws-auth maps that go because they have left the program. */
export function deletedAwsAuths(plan: Plan): Deployed<AwsAuth>[] {
  return plan.deployed.of(AwsAuth).filter((prior) => isDeleted(plan, prior) && isLiveAwsAuth(plan, prior));
}

/** The Helm releases that go, and hold aws-auth. A release lists an object with no namespace if it is in its own. */
export function deletedHolders(plan: Plan): Deployed<Release>[] {
  const holdsAwsAuth = ({ id, outputs }: Deployed<Release>): boolean =>
    itemsOf(at(outputs, "resourceNames", "ConfigMap/v1")).some(
      (name) => name === AWS_AUTH.id || (name === AWS_AUTH.name && id.startsWith(`${AWS_AUTH.namespace}/`)),
    );
  return plan.deployed
    .of(Release)
    .filter((release) => holdsAwsAuth(release) && isDeleted(plan, release))
    .filter((release) => modeAfter(plan, clusterOfObject(plan, release)) !== "API");
}

/** The old halves of unfinished replacements. Deleting one removes the only object of that name. */
export function leftoverAwsAuths(plan: Plan): Deployed<AwsAuth>[] {
  return plan.pendingDeletes.filter(AwsAuth.is).filter((twin) => {
    if (isPatch(twin) || twin.retainOnDelete || !isLiveAwsAuth(plan, twin)) return false;
    const current = plan.deployed.get(twin.urn);
    if (!AwsAuth.is(current)) return true;
    return !isSpared(plan, current) && isSameObject(twin, current);
  });
}

/** Kubernetes removes the fields that a deleted patch alone owned. It does not restore their old values. */
export function keysLostWithPatch(plan: Plan, patch: Deployed<AwsAuth>): string[] {
  const otherManagers = managersOf(patch).filter(({ name }) => name !== patch.outputs.__fieldManager);
  const newcomers = declaredOnSameCluster(plan, patch).filter((desired) => !plan.priorOf(desired));
  return MAPPING_KEYS.filter(
    (key) =>
      at(patch.inputs, "data", key) !== undefined &&
      !otherManagers.some((manager) => owns(manager, ["data", key])) &&
      !newcomers.some(({ inputs }) => at(inputs, "data", key) !== undefined),
  );
}

/** The new aws-auth that looks like this one under another name: on the same cluster, or on a new one. */
export function renamedAwsAuth(plan: Plan, prior: Deployed<AwsAuth>): Desired<AwsAuth> | undefined {
  const isNewcomer = (desired: Desired<AwsAuth>): boolean =>
    desired.type === prior.type && !plan.priorOf(desired);
  const sameCluster = declaredOnSameCluster(plan, prior).find(isNewcomer);
  if (sameCluster) return sameCluster;
  const newcomers = plan.program.of(AwsAuth).filter(isNewcomer);
  const cluster = clusterOfObject(plan, prior);
  const clusterLeaves = cluster?.side === "deployed" && !cluster.external;
  return clusterLeaves && newcomers.length === 1 ? newcomers[0] : undefined;
}

/** Whether state holds an aws-auth, or a patch of it, that exists on a cluster which will go on reading it. */
export function isLiveAwsAuth(plan: Plan, prior: Deployed<AwsAuth>): boolean {
  if (prior.external || prior.pendingReplacement) return false;
  return (
    !rendersToYaml(providerOfObject(plan, prior)) && modeAfter(plan, clusterOfObject(plan, prior)) !== "API"
  );
}
