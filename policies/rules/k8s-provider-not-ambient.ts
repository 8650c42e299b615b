import { quoted } from "../explain/wording";
import { type Desired, isDefaultProvider, type Resource } from "../model/resource";
import type { ResourceSet } from "../model/resource-set";
import type { Instance } from "../model/resource-type";
import { at, textsOf } from "../model/value";
import { remembered } from "../plan/memo";
import type { Plan } from "../plan/plan";
import { Cluster } from "../providers/aws/cluster";
import { LocalCommand } from "../providers/command";
import { namesNoCluster } from "../providers/kubernetes/ambient";
import { KubernetesObject } from "../providers/kubernetes/object";
import { KubernetesProvider } from "../providers/kubernetes/provider";
import { type Finding, onAudit, onDeclared, onProgram, type Rule } from "../rule";
import { outermostManifest } from "../steps/workloads/manifests";

const ANY_CLUSTER = "whichever cluster the machine that runs the update points at";

export const k8sProviderNotAmbient: Rule = {
  name: "k8s-provider-not-ambient",
  displayName: "Kubernetes provider is not ambient",
  description: "New Kubernetes resources and providers should name their cluster.",
  remediationSteps:
    "Pass the cluster's provider in the resource's options, or set kubernetes:context in the stack's config.",
  protects: "The stack's way to the cluster",
  reports: "A new resource or provider with no cluster",
  stopsWithNoPreview: "no",
  level: "advisory",
  severity: "medium",
  tags: ["provider"],
  needsState: true,
  isOwnStackOnly: true,
  checks: [
    onDeclared([KubernetesProvider], checkProvider),
    onProgram(checkObjects),
    onDeclared([LocalCommand], checkCommand),
    onAudit(ambientStack),
  ],
};

/** The first provider that names no cluster and has objects. */
const ambientProviderIn = (plan: Plan, side: ResourceSet<Resource>): KubernetesProvider | undefined =>
  side
    .of(KubernetesProvider)
    .find((each) => namesNoCluster(plan, each) && side.onProvider(each.urn).length > 0);

/** Such a stack has made its choice, and a warning for each new object would only teach people to ignore them. */
const usesAmbientCluster = remembered(
  (_, plan: Plan) => ambientProviderIn(plan, plan.deployed) !== undefined,
);

function ambientStack(plan: Plan): Finding[] {
  const own = plan.program.size > 0 ? [plan.program] : [];
  return own
    .flatMap((side) => ambientProviderIn(plan, side) ?? [])
    .map((resource) => ({
      id: "provider",
      resource,
      consequence: `This stack deploys to ${ANY_CLUSTER}.`,
      cause: `provider ${quoted(resource)} has no kubeconfig or context.`,
      fix: "give it the cluster's kubeconfig, or a context.",
      onlyWarns: true,
    }));
}

function checkProvider(resource: Desired<KubernetesProvider>, plan: Plan): Finding | undefined {
  const isNewAndExplicit = !isDefaultProvider(resource) && !plan.priorOf(resource);
  if (!isNewAndExplicit || !namesNoCluster(plan, resource) || usesAmbientCluster(plan, plan))
    return undefined;
  return {
    id: "provider",
    resource,
    consequence: `This update adds provider ${quoted(resource)}, which deploys to ${ANY_CLUSTER}.`,
    cause:
      "the program gives it no kubeconfig or context. A misspelt stack output is undefined, and has that effect.",
    fix: "give it the cluster's kubeconfig, or a context.",
  };
}

function checkObjects(plan: Plan): Finding[] {
  const providers = plan.program.of(KubernetesProvider);
  if (usesAmbientCluster(plan, plan)) return [];
  if (providers.every(isDefaultProvider) && plan.program.of(Cluster).length === 0) return [];
  return providers
    .filter((provider) => isDefaultProvider(provider) && namesNoCluster(plan, provider))
    .flatMap((provider) => plan.program.onProvider(provider.urn))
    .filter((object) => KubernetesObject.is(object) && !plan.priorOf(object))
    .map((object) => onDefaultProvider(plan, object));
}

function onDefaultProvider(plan: Plan, object: Resource): Finding {
  const resource = outermostManifest(plan, object) ?? object;
  return {
    id: "resource",
    resource,
    consequence: `This update adds ${quoted(resource)} to ${ANY_CLUSTER}.`,
    cause: "it names no provider, and the default one has no kubeconfig or context in the stack's config.",
    fix: "pass the cluster's Kubernetes provider in its options, as in { provider }.",
  };
}

const REACHES_CLUSTER =
  /(?:^|[\s;&|(/])(?:kubectl\s+(?!kustomize|version|config)|helm\s+(?:install|upgrade|uninstall|delete|rollback)\b)/;
const NAMES_CLUSTER =
  /--(?:kubeconfig|context|kube-context|server)\b|KUBECONFIG|update-kubeconfig|use-context/;

function checkCommand(resource: Desired<Instance<typeof LocalCommand>>, plan: Plan): Finding | undefined {
  const { create, update, delete: remove, environment } = resource.inputs;
  const isAmbient = textsOf([create, update, remove]).some(
    (script) => REACHES_CLUSTER.test(script) && !NAMES_CLUSTER.test(script),
  );
  if (!isAmbient || plan.priorOf(resource) || at(environment, "KUBECONFIG") !== undefined) return undefined;
  return {
    id: "command",
    resource,
    consequence: `This update adds command ${quoted(resource)}, which acts on ${ANY_CLUSTER}.`,
    cause: "it runs kubectl or helm, and names no kubeconfig or context.",
    fix: "give it KUBECONFIG in its environment, or pass --kubeconfig.",
  };
}
