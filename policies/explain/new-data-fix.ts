import { input, phrase, type Text } from "../formats/phrase";
import type { Resource } from "../model/resource";
import { valueAt } from "../model/value";
import type { Plan } from "../plan/plan";
import { replacementOf } from "../plan/predict";
import { originOf } from "../plan/reasons";
import { ConfigMap, Secret } from "../providers/kubernetes/config";
import { isAutoNamed, isRenaming } from "../providers/kubernetes/model";
import { providerOfObject } from "../providers/kubernetes/provider";
import { type ProviderFlag, switchOnFlags } from "./provider-flags";
import { quoted } from "./wording";

/** If new data in a ConfigMap or a Secret with a fixed name is what replaces this workload: how to roll it instead. */
export function newDataFix(plan: Plan, workload: Resource): Text | undefined {
  const source = originOf(plan, workload);
  const step = source && replacementOf(plan, source);
  if (!source || !step || (!ConfigMap.is(source) && !Secret.is(source)) || isAutoNamed(source))
    return undefined;
  const { cause } = step;
  if (cause.kind !== "outputs" && (cause.kind !== "input" || isRenaming(cause.path))) return undefined;
  const provider = providerOfObject(plan, source);
  const letPulumiName = phrase`let Pulumi name the ${source.kind.noun} ${quoted(source)}, by leaving out ${input("metadata.name")}`;
  const canBeEdited =
    valueAt(step.prior.inputs, ["immutable"]) !== true &&
    !(cause.kind === "input" && cause.path[0] === "type");
  if (!provider || !canBeEdited) return phrase`${letPulumiName}.`;
  const flag: ProviderFlag = Secret.is(source)
    ? ["enableSecretMutable", "ENABLE_SECRET_MUTABLE"]
    : ["enableConfigMapMutable", "ENABLE_CONFIGMAP_MUTABLE"];
  return phrase`${letPulumiName}, so that new data rolls the pods. Or ${switchOnFlags(plan, provider, [flag])}, and restart them yourself.`;
}
