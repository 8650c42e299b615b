import { EMPTIED, explainUnknownProvider } from "../explain/provider";
import { counted, quoted } from "../explain/wording";
import { phrase } from "../formats/phrase";
import type { DesiredResource } from "../model/resource";
import type { Plan } from "../plan/plan";
import { Manifest } from "../providers/components";
import { unknownInputOf } from "../providers/kubernetes/provider";
import { versionOf } from "../providers/version";
import { type Finding, onDeclared, onProgram, type Rule, type Settings } from "../rule";
import {
  crashingManifest,
  emptiedManifests,
  type HiddenManifest,
  hiddenManifests,
} from "../steps/workloads/manifests";

export const manifestsNeedKnownKubeconfig: Rule = {
  name: "manifests-need-known-kubeconfig",
  displayName: "Manifests need a known kubeconfig",
  description: "YAML, Helm chart and Kustomize components need a provider whose configuration is known.",
  remediationSteps:
    "Deploy the cluster, or whatever the kubeconfig depends on, before the manifest: in an earlier update or a separate stack.",
  protects: "A preview that can be trusted",
  reports: "YAML, Helm and Kustomize on an unknown provider",
  stopsWithNoPreview: "no",
  level: "mandatory",
  severity: "high",
  tags: ["core", "manifests"],
  options: {
    warnOnFirstDeployment:
      "Only warn where nothing of the manifest is deployed yet and the SDK does not crash.",
  },
  checks: [onDeclared([Manifest], crashing), onProgram(hidden), onProgram(emptied, { waitsFor: "preview" })],
};

function crashing(manifest: DesiredResource, plan: Plan): Finding | undefined {
  const found = crashingManifest(plan, manifest);
  return (
    found &&
    finding(
      plan,
      found,
      `is about to crash the preview, as it does on Kubernetes SDK ${versionOf(found.provider)}`,
    )
  );
}

function hidden(plan: Plan, { options }: Settings): Finding[] {
  return hiddenManifests(plan).map((each) => {
    const found = finding(
      plan,
      each,
      "cannot be rendered in this preview, so neither you nor any policy sees what it deploys",
    );
    if (each.deployedChildren.length > 0) return found;
    const option =
      'To let first deployments through, set "warnOnFirstDeployment": true in the config of this policy.';
    return options.has("warnOnFirstDeployment")
      ? { ...found, onlyWarns: true }
      : { ...found, fix: phrase`${found.fix} ${option}` };
  });
}

function emptied(plan: Plan): Finding[] {
  const explained = new Set(hiddenManifests(plan).map(({ manifest }) => manifest));
  return emptiedManifests(plan)
    .filter(({ manifest }) => !explained.has(manifest))
    .map(({ manifest, children }) => ({
      id: "emptied",
      resource: manifest,
      consequence: `This preview may be blind: manifest ${quoted(manifest)} shows none of its ${counted(children, "deployed resource")}.`,
      ...EMPTIED,
      couldNotTell: true,
    }));
}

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
    id: "unknown",
    resource: manifest,
    consequence: `Manifest ${quoted(manifest)} needs ${input} of provider ${quoted(provider)}, and ${effect}.${deletes}${guess}`,
    ...explainUnknownProvider(plan, provider, input),
    canBeDeliberate: true,
  };
}
