import { componentOf } from "../locate/clusters";
import { isDefaultProvider } from "../model/resource";
import type { Plan } from "../plan/plan";
import {
  createsOverExisting,
  type KubernetesProvider,
  usesServerSideApply,
} from "../providers/kubernetes/provider";
import { hasVersion } from "../providers/version";
import { quoted } from "./wording";

/** How to let this provider create an object that a retained resource has left in place, unless it does so already. */
export function upsertFix(plan: Plan, provider: KubernetesProvider | undefined): string | undefined {
  if (!provider || createsOverExisting(plan, provider)) return undefined;
  const flags = [
    ...(usesServerSideApply(plan, provider) ? [] : [["enableServerSideApply", "ENABLE_SERVER_SIDE_APPLY"]]),
    ...(hasVersion(provider, ">=4.29.0") ? [["upsertExistingObjects", "UPSERT_EXISTING_OBJECTS"]] : []),
  ];
  const each = (spell: (input?: string, variable?: string) => string): string =>
    flags.map(([input, variable]) => spell(input, variable)).join(" and ");
  if (isDefaultProvider(provider))
    return `run ${each((input) => `\`pulumi config set kubernetes:${input ?? ""} true\``)}`;
  if (componentOf(plan, provider))
    return `set ${each((_, variable) => `PULUMI_K8S_${variable ?? ""}=true`)} where Pulumi runs`;
  return `set ${each((input) => `${input ?? ""}: true`)} on provider ${quoted(provider)}`;
}
