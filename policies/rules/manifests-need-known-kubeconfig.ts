import { crashingManifest, type HiddenManifest, hiddenManifests } from "../plan/manifests";
import type { Plan } from "../plan/plan";
import { unknownInputOf, versionOf } from "../plan/provider";
import type { Finding, Rule } from "../rule";
import { unknownProviderStory } from "./shared/provider-story";
import { counted, quoted } from "./shared/wording";

export const manifestsNeedKnownKubeconfig: Rule = {
  name: "manifests-need-known-kubeconfig",
  displayName: "Manifests need a known kubeconfig",
  description: "YAML, Helm chart and Kustomize components need a provider whose configuration is known.",
  remediationSteps:
    "Deploy the cluster, or whatever the kubeconfig depends on, before the manifest: in an earlier update or a separate stack.",
  level: "mandatory",
  severity: "high",
  tags: ["core", "manifests"],
  checkResource(resource, plan) {
    const crashing = crashingManifest(plan, resource);
    return (
      crashing &&
      finding(
        plan,
        crashing,
        `is about to crash the preview, as it does on Kubernetes SDK ${versionOf(crashing.provider)}`,
      )
    );
  },
  checkStack: (plan) =>
    hiddenManifests(plan).map((hidden) =>
      finding(
        plan,
        hidden,
        "cannot be rendered in this preview, so neither you nor any policy sees what it deploys",
      ),
    ),
};

function finding(
  plan: Plan,
  { manifest, provider, isProviderGuessed, deployedChildren }: HiddenManifest,
  effect: string,
): Finding {
  const input = unknownInputOf(provider) ?? "kubeconfig";
  const vanished = deployedChildren.filter((child) => plan.latest(child).side === "deployed").length;
  const deletes =
    vanished > 0 ? ` The preview shows ${counted(vanished, "deployed resource")} of it as deleted.` : "";
  const guess = isProviderGuessed
    ? " A policy cannot see which provider a manifest uses, so any unknown one counts."
    : "";
  return {
    resource: manifest,
    consequence: `Manifest ${quoted(manifest)} needs ${input} of provider ${quoted(provider)}, and ${effect}.${deletes}${guess}`,
    ...unknownProviderStory(plan, provider, input),
    canBeDeliberate: true,
  };
}
