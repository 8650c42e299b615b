import { joined, phrase, setting, type Text } from "../formats/phrase";
import { componentOf } from "../inventory/clusters";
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
): Text {
  const each = (spell: (flag: ProviderFlag) => Text): Text => joined(flags.map(spell), " and ");
  if (isDefaultProvider(provider))
    return phrase`run ${each(([input]) => `\`pulumi config set kubernetes:${input} true\``)}`;
  if (componentOf(plan, provider))
    return phrase`set ${each(([, variable]) => `PULUMI_K8S_${variable}=true`)} where Pulumi runs`;
  return phrase`set ${each(([name]) => setting(name, true))} on provider ${quoted(provider)}`;
}
