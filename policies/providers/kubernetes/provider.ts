import { canonicalEndpoint } from "../../formats/endpoint";
import type { UserEntry } from "../../formats/kubeconfig";
import { free, leftSealed } from "../../model/field";
import { type Deployed, isDefaultProvider, type Resource } from "../../model/resource";
import { type Instance, resourceType } from "../../model/resource-type";
import { at, contains, isOpaque, UNKNOWN, type Value, valueAt } from "../../model/value";
import { remembered } from "../../plan/memo";
import type { Plan } from "../../plan/plan";
import { hasVersion } from "../version";
import { type Connection, connectionOf } from "./kubeconfig-source";
import type { KubernetesObject } from "./object";

const setting = leftSealed(free());

/** Its flags may be text or booleans, and its kubeconfig text or an object. */
export const KubernetesProvider = resourceType({
  noun: "provider",
  tokens: { "pulumi:providers:kubernetes": {} },
  keepsAll: true,
  inputs: {
    kubeconfig: free(),
    context: free(),
    cluster: free(),
    clusterIdentifier: free(),
    renderYamlToDirectory: free(),
    namespace: setting,
    enableConfigMapMutable: setting,
    enableSecretMutable: setting,
    enableServerSideApply: setting,
    enablePatchForce: setting,
    upsertExistingObjects: setting,
  },
  outputs: {},
});
export type KubernetesProvider = Instance<typeof KubernetesProvider>;

export function providerOfObject(plan: Plan, object: Resource): KubernetesProvider | undefined {
  const provider = plan.providerOf(object);
  return KubernetesProvider.is(provider) ? provider : undefined;
}

const FLAG_VARIABLES = {
  enableConfigMapMutable: "PULUMI_K8S_ENABLE_CONFIGMAP_MUTABLE",
  enableSecretMutable: "PULUMI_K8S_ENABLE_SECRET_MUTABLE",
  enableServerSideApply: "PULUMI_K8S_ENABLE_SERVER_SIDE_APPLY",
  enablePatchForce: "PULUMI_K8S_ENABLE_PATCH_FORCE",
  upsertExistingObjects: "PULUMI_K8S_UPSERT_EXISTING_OBJECTS",
} as const;

export const connection = remembered((plan, { inputs }: Resource): Connection =>
  connectionOf(inputs, plan.run.project?.programDirectory ?? plan.run.directory),
);

/** The API server that a provider's kubeconfig leads to, where that is known. */
export const serverOf = remembered((plan, provider: Resource): string | undefined => {
  const reached = connection(plan, provider);
  return reached.state === "active" ? canonicalEndpoint(reached.cluster.server) : undefined;
});

/** One unknown input is enough to keep the engine from configuring a provider. */
export function unknownInputOf({ inputs }: Resource): string | undefined {
  return Object.keys(inputs).find((input) => contains(valueAt(inputs, [input]), UNKNOWN));
}

export const rendersToYaml = (provider: Resource | undefined): boolean =>
  KubernetesProvider.is(provider) && Boolean(provider.inputs.renderYamlToDirectory);

/** A default provider's name holds its version, so an upgrade makes a new one. All share the stack's config. */
export function formerDefault(plan: Plan, provider: Resource): Deployed<KubernetesProvider> | undefined {
  if (!isDefaultProvider(provider) || plan.pairOf(provider).prior) return undefined;
  return plan.deployed.of(KubernetesProvider).find((old) => isDefaultProvider(old) && !plan.successorOf(old));
}

/** An input wins over the environment, and the provider takes only `true`. An unknown flag may turn out off. */
export function flagOf(
  plan: Plan,
  provider: KubernetesProvider,
  flag: keyof typeof FLAG_VARIABLES,
): boolean | undefined {
  const value = provider.inputs[flag] ?? plan.run.env[FLAG_VARIABLES[flag]];
  return value === undefined ? undefined : !isOpaque(value) && (value === true || value === "true");
}

export const knowsMutableConfigMaps = (provider: KubernetesProvider): boolean =>
  hasVersion(provider, ">=3.17.0");

export function hasMutableConfigMaps(plan: Plan, provider: KubernetesProvider): boolean {
  return knowsMutableConfigMaps(provider) && flagOf(plan, provider, "enableConfigMapMutable") === true;
}

export function usesServerSideApply(plan: Plan, provider: KubernetesProvider): boolean {
  return (
    hasVersion(provider, ">=3.20.0") &&
    (flagOf(plan, provider, "enableServerSideApply") ?? hasVersion(provider, "3.22.0 || >=4"))
  );
}

/** Whether creating an object that already exists succeeds. If not, it fails with AlreadyExists. */
export function createsOverExisting(plan: Plan, provider: KubernetesProvider): boolean {
  if (!usesServerSideApply(plan, provider)) return false;
  return hasVersion(provider, "<4.29.0") || flagOf(plan, provider, "upsertExistingObjects") === true;
}

export function activeUser(plan: Plan, resource: Resource): UserEntry | undefined {
  const reached = KubernetesProvider.is(resource) ? connection(plan, resource) : undefined;
  return reached?.state === "active" ? reached.user : undefined;
}

/** The provider fills in a missing namespace, but not while any of its inputs is unknown. Undefined if nothing tells. */
export function namespaceOf(plan: Plan, desired: KubernetesObject): Value {
  const provider = providerOfObject(plan, desired);
  const given: Value = at(desired.inputs, "metadata", "namespace") || provider?.inputs.namespace;
  if (given || !provider) return given;
  const reached = connection(plan, provider);
  if (reached.state === "unknown") return UNKNOWN;
  return reached.state === "active" ? reached.namespace || "default" : undefined;
}
