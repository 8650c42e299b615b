import { componentOf } from "../locate/clusters";
import { isDefaultProvider } from "../model/resource";
import type { Plan } from "../plan/plan";
import type { KubernetesProvider } from "../providers/kubernetes/provider";
import { quoted } from "./wording";

/** A flag's input, and its variable without `PULUMI_K8S_`. */
export type ProviderFlag = readonly [input: string, variable: string];

/** How to turn flags on, which depends on who makes the provider. */
export function switchOnFlags(
  plan: Plan,
  provider: KubernetesProvider,
  flags: readonly ProviderFlag[],
): string {
  const each = (spell: (flag: ProviderFlag) => string): string => flags.map(spell).join(" and ");
  if (isDefaultProvider(provider))
    return `run ${each(([input]) => `\`pulumi config set kubernetes:${input} true\``)}`;
  if (componentOf(plan, provider))
    return `set ${each(([, variable]) => `PULUMI_K8S_${variable}=true`)} where Pulumi runs`;
  return `set ${each(([input]) => `${input}: true`)} on provider ${quoted(provider)}`;
}
