import { isNativeType } from "../stack/kinds";
import type { DeployedResource, DesiredResource, Resource } from "../stack/resource";
import { at, contains, differs, isList, SEALED, UNKNOWN, type Value } from "../stack/value";
import type { Plan } from "./plan";
import { hasVersion } from "./provider";
import { isLeftOut, isReplacedOnRequest, leaves } from "./targets";

export type ClusterReplacement =
  | { readonly kind: "input"; readonly input: string; readonly unknown: boolean }
  | { readonly kind: "requested" | "outputs" };

type Test = (before: Value, after: Value) => boolean;

const isSet = (value: Value): boolean =>
  value !== undefined && value !== "" && !(isList(value) && value.length === 0);
const sorted = (value: Value): Value =>
  isList(value) && !contains(value, UNKNOWN) && !contains(value, SEALED) ? [...value].sort() : value;

/** AWS fills these in, so leaving one out is no change. */
const changedIfGiven: Test = (before, after) => isSet(before) && isSet(after) && differs(before, after);
const changed: Test = (before, after) =>
  (isSet(before) || isSet(after)) && differs(sorted(before), sorted(after));

const COMMON: Record<string, Test> = {
  name: changedIfGiven,
  roleArn: changedIfGiven,
  "kubernetesNetworkConfig.ipFamily": changedIfGiven,
  "kubernetesNetworkConfig.serviceIpv4Cidr": changedIfGiven,
  "outpostConfig.controlPlaneInstanceType": changed,
  "outpostConfig.controlPlanePlacement.groupName": changed,
  "accessConfig.bootstrapClusterCreatorAdminPermissions": changedIfGiven,
  bootstrapSelfManagedAddons: changedIfGiven,
};
const AWS: Record<string, Test> = {
  ...COMMON,
  region: changedIfGiven,
  encryptionConfig: (before, after) => isSet(before) && !isSet(after),
  "computeConfig.nodeRoleArn": changedIfGiven,
  "vpcConfig.controlPlaneEgressMode": (before, after) =>
    before === "CUSTOMER_ROUTED" && after === "AWS_MANAGED",
};
const AWS_BEFORE_6_9: Record<string, Test> = {
  ...AWS,
  "vpcConfig.subnetIds": changed,
  "vpcConfig.securityGroupIds": changed,
};
const AWS_NATIVE: Record<string, Test> = { ...COMMON, outpostConfig: changed, encryptionConfig: changed };

export function clusterReplacement(plan: Plan, cluster: Resource): ClusterReplacement | undefined {
  const { prior, desired } = plan.pairOf(cluster);
  if (!prior || !desired || prior.pendingReplacement || isLeftOut(plan, prior, desired)) return undefined;
  if (isReplacedOnRequest(plan, prior, desired)) return { kind: "requested" };
  const tests = isNativeType(desired.type)
    ? AWS_NATIVE
    : hasVersion(plan.providerOf(desired), "<6.9.0")
      ? AWS_BEFORE_6_9
      : AWS;
  for (const [input, replaces] of Object.entries(tests)) {
    const path = input.split(".");
    const [declared, after]: Value[] = [at(prior.inputs, ...path), at(desired.inputs, ...path)];
    // An input that is given for the first time is compared with what AWS chose.
    if (differs(declared, after) && replaces(declared ?? at(prior.outputs, ...path), after)) {
      return { kind: "input", input, unknown: contains(after, UNKNOWN) };
    }
  }
  return isCreatedAnew(desired) ? { kind: "outputs" } : undefined;
}

/** The aws provider's preview of an update keeps these outputs. That of aws-native proves nothing. */
function isCreatedAnew({ type, outputs }: DesiredResource): boolean {
  return !isNativeType(type) && outputs.arn === UNKNOWN && outputs.endpoint === UNKNOWN;
}

/** The cluster as deployed, if that same cluster is still there after the update. */
export function survivingCluster(plan: Plan, cluster: Resource): DeployedResource | undefined {
  const { prior } = plan.pairOf(cluster);
  const goes = !prior || prior.pendingReplacement || (leaves(plan, prior) && !prior.retainOnDelete);
  return goes || clusterReplacement(plan, cluster) ? undefined : prior;
}
