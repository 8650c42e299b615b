import type { Text } from "../formats/phrase";
import type { Plan } from "../plan/plan";
import {
  createsOverExisting,
  type KubernetesProvider,
  usesServerSideApply,
} from "../providers/kubernetes/provider";
import { hasVersion } from "../providers/version";
import { type ProviderFlag, switchOnFlags } from "./provider-flags";

/** How to let this provider create an object that a retained resource has left in place, unless it does so already. */
export function upsertFix(plan: Plan, provider: KubernetesProvider | undefined): Text | undefined {
  if (!provider || createsOverExisting(plan, provider)) return undefined;
  const flags: ProviderFlag[] = [];
  if (!usesServerSideApply(plan, provider)) flags.push(["enableServerSideApply", "ENABLE_SERVER_SIDE_APPLY"]);
  if (hasVersion(provider, ">=4.29.0")) flags.push(["upsertExistingObjects", "UPSERT_EXISTING_OBJECTS"]);
  return switchOnFlags(plan, provider, flags);
}
