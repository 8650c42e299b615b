import { input, phrase, setting, type Text } from "../formats/phrase";
import { componentOf } from "../inventory/clusters";
import { type Desired, isDefaultProvider } from "../model/resource";
import { at, UNKNOWN } from "../model/value";
import type { Plan } from "../plan/plan";
import type { AwsAuth } from "../providers/kubernetes/config";
import { isImmutable } from "../providers/kubernetes/config-map-diff";
import { knowsMutableConfigMaps, type KubernetesProvider } from "../providers/kubernetes/provider";
import { hasVersion, versionOf } from "../providers/version";
import { pageAt } from "../run/pages";
import { quoted } from "./wording";

const VARIABLE = "set PULUMI_K8S_ENABLE_CONFIGMAP_MUTABLE=true wherever Pulumi runs";

const isUnknownFlag = ({ inputs }: KubernetesProvider): boolean => inputs.enableConfigMapMutable === UNKNOWN;

export function whyReplaced(awsAuth: Desired<AwsAuth>, provider: KubernetesProvider): string {
  if (isImmutable(awsAuth, provider)) return "the ConfigMap is immutable";
  if (isUnknownFlag(provider))
    return `enableConfigMapMutable of provider ${quoted(provider)} is unknown in this preview, and may turn out off`;
  const version = knowsMutableConfigMaps(provider) ? "" : ` (version ${versionOf(provider)})`;
  return `provider ${quoted(provider)}${version} replaces ConfigMaps`;
}

/** How to make this aws-auth update in place, in this stack's terms. */
export function mutableFix(plan: Plan, awsAuth: Desired<AwsAuth>, provider: KubernetesProvider): Text {
  if (isImmutable(awsAuth, provider)) {
    return plan.priorOf(awsAuth)?.inputs.immutable === true
      ? `Kubernetes cannot edit an immutable ConfigMap. Keep its data as it is and grant access with access entries: see ${pageAt("guides/access-entries.md")}.`
      : phrase`leave immutable out, and set ${setting("enableConfigMapMutable", true)} on its provider.`;
  }
  const step = switchOn(plan, awsAuth, provider);
  return knowsMutableConfigMaps(provider)
    ? phrase`${step}.`
    : phrase`upgrade the Kubernetes provider to 3.17.0 or later, and ${step}.`;
}

function switchOn(plan: Plan, awsAuth: Desired<AwsAuth>, provider: KubernetesProvider): Text {
  const component = componentOf(plan, provider);
  if (isUnknownFlag(provider))
    return phrase`write ${setting("enableConfigMapMutable", true)} on provider ${quoted(provider)} as a plain value`;
  if (isDefaultProvider(provider)) return "run `pulumi config set kubernetes:enableConfigMapMutable true`";
  if (!component)
    return phrase`set ${setting("enableConfigMapMutable", true)} on provider ${quoted(provider)}`;
  // eks 2.3 brought the argument, and this annotation with it. The argument never reaches the exported provider.
  const hasArgument =
    hasVersion(provider, ">=4") && at(awsAuth.inputs, "metadata", "annotations", "pulumi.com/patchForce");
  return hasArgument && provider.name.endsWith("-eks-k8s")
    ? phrase`set ${setting("enableConfigMapMutable", true)} on eks.Cluster ${quoted(component)}`
    : VARIABLE;
}

/** Where the user lists who may sign in. */
export const mappingsArgument = (plan: Plan, awsAuth: AwsAuth): Text =>
  componentOf(plan, awsAuth) ? input("roleMappings") : "mapRoles";
