import {
  type Deployed,
  type DeployedResource,
  type Desired,
  type DesiredResource,
  isIgnored,
  type Resource,
} from "../../model/resource";
import {
  at,
  contains,
  differs,
  isOpaque,
  type Path,
  SEALED,
  UNKNOWN,
  type Value,
  valueAt,
} from "../../model/value";
import { replacingInput, tableOf } from "../../plan/inputs";
import type { Plan } from "../../plan/plan";
import type { Diff, Previewed, ProviderModel } from "../../plan/provider-model";
import type { Cause, InputCause } from "../../plan/step";
import { Release } from "./cluster-wide";
import { AwsAuth, ConfigMap, Secret } from "./config";
import { dataChanges, isImmutable, updatesDataInPlace } from "./config-map-diff";
import { identityOf, isPatch, KubernetesObject } from "./object";
import { readDryRun } from "./preview-outputs";
import { flagOf, KubernetesProvider, namespaceOf, providerOfObject } from "./provider";
import { providerChange, reachesSameServer } from "./provider-diff";

/** The provider replaces these for fields that are not declared here. */
const PARTIAL = /^kubernetes:(?:core\/v1:Pod|policy\/v1beta1:PodDisruptionBudget)$/;

const isMap = (resource: Resource): resource is ConfigMap => ConfigMap.is(resource) || AwsAuth.is(resource);

export const kubernetesModel: ProviderModel = {
  diffConfig,
  diff,
  drift: (plan, prior, desired) =>
    isMap(prior) && isMap(desired) ? dataChanges(plan, prior, desired).map(({ path }) => path) : [],
  fillsIn,
  readPreview,
  comparesLive: true,
};

const MANAGED_BY = "app.kubernetes.io/managed-by";

/** Under client-side apply it labels each object. */
function fillsIn({ inputs }: DeployedResource, path: Path): boolean {
  if (path[0] !== "metadata" || path[1] !== "labels") return false;
  const own = path[2] === MANAGED_BY ? "pulumi" : { [MANAGED_BY]: "pulumi" };
  return !differs(valueAt(inputs, path), own);
}

function diffConfig(plan: Plan, before: Resource, after: Resource): InputCause | undefined {
  const change =
    KubernetesProvider.is(before) && KubernetesProvider.is(after)
      ? providerChange(plan, before, after)
      : undefined;
  return (
    change && {
      kind: "input",
      path: [change.kind === "entry" ? "kubeconfig" : change.input],
      unknown: change.kind === "unknown",
    }
  );
}

function diff(plan: Plan, prior: DeployedResource, desired: DesiredResource): Diff {
  if (!KubernetesObject.is(desired)) return undefined;
  const isRelease = desired.kind === Release;
  const renamed = isRelease ? undefined : identityChange(plan, prior, desired);
  const ifRenamed = renamed && { ...renamed, deletesFirst: false };
  if (isPatch(desired) || (renamed && !renamed.isProviders)) return ifRenamed;
  const found =
    isMap(prior) && isMap(desired) ? dataCause(plan, prior, desired) : fieldCause(plan, prior, desired);
  if (typeof found !== "object" && ifRenamed) return ifRenamed;
  if (typeof found !== "object") return found ?? (PARTIAL.test(desired.type) ? "undeclared" : undefined);
  // Two objects cannot share a name, so the old one must go first.
  return { ...found, deletesFirst: !isRelease && !isAutoNamed(desired) };
}

export const isAutoNamed = ({ inputs }: KubernetesObject): boolean =>
  at(inputs, "metadata", "name") === undefined ||
  at(inputs, "metadata", "annotations", "pulumi.com/autonamed") === "true";

/** The property, if any, that makes this another object than the deployed one, or may. */
function identityChange(
  plan: Plan,
  prior: DeployedResource,
  desired: Desired<KubernetesObject>,
): InputCause | undefined {
  const deployed = identityOf(prior.id);
  // If the program drops the name, the provider makes one up.
  const ifDropped = KubernetesObject.is(prior) && !isAutoNamed(prior) ? "" : undefined;
  const declared: Record<"name" | "namespace", Value> = {
    name: at(desired.inputs, "metadata", "name") ?? ifDropped,
    namespace: deployed.namespace && namespaceOf(plan, desired),
  };
  const field = (["name", "namespace"] as const).find(
    (key) =>
      declared[key] !== undefined &&
      differs(deployed[key], declared[key]) &&
      !isIgnored(desired, ["metadata", key]),
  );
  if (!field) return undefined;
  const unknown = isOpaque(declared[field]);
  const isProviders = unknown && at(desired.inputs, "metadata", field) === undefined;
  return { kind: "input", path: ["metadata", field], unknown, isProviders };
}

export const isRenaming = ([first, second]: Path): boolean =>
  first === "metadata" && (second === "name" || second === "namespace");

function dataCause(
  plan: Plan,
  prior: Deployed<ConfigMap>,
  desired: Desired<ConfigMap>,
): InputCause | "hidden" | undefined {
  const provider = providerOfObject(plan, desired);
  if (!provider || updatesDataInPlace(plan, desired, provider)) return undefined;
  const changes = dataChanges(plan, prior, desired);
  const change = changes.find(({ after }) => after !== UNKNOWN) ?? changes[0];
  if (change) return { kind: "input", path: change.path, unknown: change.after === UNKNOWN };
  return contains([prior.inputs.data, prior.inputs.binaryData], SEALED) ? "hidden" : undefined;
}

function fieldCause(
  plan: Plan,
  prior: DeployedResource,
  desired: DesiredResource,
): InputCause | "hidden" | undefined {
  const provider = providerOfObject(plan, desired);
  const isMutableSecret =
    Secret.is(desired) &&
    provider &&
    flagOf(plan, provider, "enableSecretMutable") &&
    !isImmutable(desired, provider);
  const table = tableOf(desired.kind).filter(([[field]]) => !isMutableSecret || field === "type");
  return replacingInput(plan, prior, desired, table);
}

/** The dry run of another name, or on another server, says nothing of the deployed object. */
function readPreview(
  plan: Plan,
  prior: DeployedResource,
  desired: DesiredResource,
  predicted?: Cause,
): Previewed {
  if (!KubernetesObject.is(prior) || !KubernetesObject.is(desired)) return "unclear";
  // A step has one cause, and a request or a change of provider may stand in front of a move.
  const before = plan.providerOf(prior);
  const after = plan.providerOf(desired);
  const changesProvider =
    predicted?.kind === "provider" ||
    (predicted?.kind === "requested" && before && after && diffConfig(plan, before, after));
  const isElsewhere =
    (changesProvider && before && after && !reachesSameServer(plan, before, after)) ||
    (desired.kind !== Release && identityChange(plan, prior, desired));
  const isDiffHidden = (): boolean => diff(plan, prior, desired) === "hidden";
  return isElsewhere ? "unclear" : readDryRun(plan, prior, desired, isDiffHidden);
}
