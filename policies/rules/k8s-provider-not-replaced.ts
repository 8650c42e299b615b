import { explainCluster } from "../explain/cluster";
import { explainLostChoice, explainOtherServer, explainProvider } from "../explain/provider";
import { counted, listed, quoted } from "../explain/wording";
import { phrase } from "../formats/phrase";
import { isLeftBehind } from "../inventory/cluster-fate";
import { clusterOfProvider } from "../inventory/clusters";
import type { Desired, DesiredResource } from "../model/resource";
import { withKind } from "../model/urn";
import { UNKNOWN } from "../model/value";
import type { Plan } from "../plan/plan";
import { isLeftOut } from "../plan/targets";
import { lostChoice } from "../providers/kubernetes/ambient";
import { KubernetesObject } from "../providers/kubernetes/object";
import {
  connection,
  formerDefault,
  KubernetesProvider,
  providerOfObject,
  rendersToYaml,
} from "../providers/kubernetes/provider";
import { providerChange, reachesSameServer } from "../providers/kubernetes/provider-diff";
import { type Finding, onDeclared, type Rule } from "../rule";

const AMBIENT = "to whichever cluster the machine that runs it points at";

export const k8sProviderNotReplaced: Rule = {
  name: "k8s-provider-not-replaced",
  displayName: "Kubernetes provider is not replaced",
  description: "A Kubernetes provider with deployed resources must stay on its cluster.",
  remediationSteps:
    "Restore the kubeconfig's active cluster entry, or the provider input that the finding names.",
  protects: "The stack's way to the cluster",
  reports: "A provider that is replaced, or changes cluster",
  stopsWithNoPreview: "yes",
  level: "mandatory",
  severity: "critical",
  tags: ["provider"],
  needsState: true,
  isOwnStackOnly: true,
  checks: [
    // Routine updates make a kubeconfig unknown, and only the end of a preview shows for sure that its cluster goes.
    onDeclared([KubernetesProvider], checkProvider, (provider, plan) =>
      isUncertain(plan, provider) ? "program" : undefined,
    ),
    onDeclared([KubernetesObject], checkMove),
  ],
};

const isUncertain = (plan: Plan, provider: KubernetesProvider): boolean =>
  connection(plan, provider).state === "unknown" ||
  provider.inputs.clusterIdentifier === UNKNOWN ||
  provider.inputs.renderYamlToDirectory === UNKNOWN;

function checkProvider(provider: Desired<KubernetesProvider>, plan: Plan): Finding | undefined {
  const prior = plan.priorOf(provider) ?? formerDefault(plan, provider);
  if (!prior || rendersToYaml(prior)) return undefined;
  const live = plan.deployed
    .onProvider(prior.urn)
    .filter((object) => KubernetesObject.is(object) && !object.external && !object.pendingReplacement);
  if (live.length === 0) return undefined;
  const resources = `${counted(live.length, "resource")} (${listed(live.map(withKind))})`;
  const found = { resource: provider, canBeDeliberate: true };
  const lost = lostChoice(plan, prior, provider);
  if (lost) {
    const consequence = `This update sends the ${resources} of provider ${quoted(provider)} ${AMBIENT}.`;
    return { ...found, id: "ambient", consequence, ...explainLostChoice(prior, provider, lost) };
  }

  const cluster = clusterOfProvider(plan, prior);
  const followsCluster = isLeftBehind(plan, cluster);
  const change = providerChange(plan, prior, provider);
  // With a new cluster an unknown kubeconfig is sure to differ, so the preview must say so.
  const isUnknown = connection(plan, provider).state === "unknown" || change?.kind === "unknown";
  if (isUnknown && !followsCluster) return undefined;
  if (change && (prior.urn === provider.urn || !plan.priorOf(provider))) {
    const consequence = `This update replaces provider ${quoted(provider)}, and its ${resources} with it.`;
    return {
      ...found,
      id: followsCluster ? "with-cluster" : "replaced",
      consequence,
      ...explainProvider(plan, change),
    };
  }
  if (!isUnknown && reachesSameServer(plan, prior, provider) !== false) return undefined;
  const { cause, fix } = explainOtherServer(plan, prior, provider);
  return {
    ...found,
    id: followsCluster ? "with-cluster" : "other-server",
    consequence: `This update points provider ${quoted(provider)} at another cluster without moving its ${resources}. State will say that they exist there.`,
    ...(explainCluster(plan, cluster) ?? {
      cause: phrase`${cause}, and ${change ? "an alias" : "a constant clusterIdentifier"} hides that from the engine.`,
      fix: phrase`${fix} If it is the same cluster at a new address, waive this once.`,
    }),
  };
}

/** An object that leaves its provider for one that names no cluster, as it does with `provider: undefined`. */
function checkMove(object: DesiredResource, plan: Plan): Finding | undefined {
  const prior = plan.priorOf(object);
  if (!prior || prior.provider === object.provider) return undefined;
  const before = providerOfObject(plan, prior);
  const after = providerOfObject(plan, object);
  if (
    !before ||
    !after ||
    plan.latest(before) === after ||
    formerDefault(plan, after) === before ||
    isLeftOut(plan, prior, object)
  )
    return undefined;
  const lost = lostChoice(plan, before, after);
  if (!lost) return undefined;
  return {
    id: "ambient",
    resource: object,
    consequence: `This update sends ${quoted(object)} ${AMBIENT}.`,
    cause: `it moves from provider ${quoted(before)} to ${quoted(after)}, which does not have its ${lost}.`,
    fix: `keep it on provider ${quoted(before)}, or give ${quoted(after)} the same ${lost}.`,
    canBeDeliberate: true,
  };
}
