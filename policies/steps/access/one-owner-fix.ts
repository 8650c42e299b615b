import { mappingsArgument, mutableFix } from "../../explain/mutable-fix";
import { quoted } from "../../explain/wording";
import { phrase, setting, type Text } from "../../formats/phrase";
import { firstOwnerOf } from "../../inventory/aws-auth/write";
import { componentOf } from "../../inventory/clusters";
import type { Desired } from "../../model/resource";
import type { Plan } from "../../plan/plan";
import type { AwsAuth } from "../../providers/kubernetes/config";
import { updatesDataInPlace } from "../../providers/kubernetes/config-map-diff";
import { providerOfObject } from "../../providers/kubernetes/provider";

/** For a second resource that declares aws-auth. Each would write over the other, and either one's removal deletes the map. */
export function oneOwnerFix(plan: Plan, second: Desired<AwsAuth>): Text | undefined {
  const first = firstOwnerOf(plan, second);
  if (!first) return undefined;
  const component = componentOf(plan, first);
  const provider = providerOfObject(plan, first);
  const retain = plan.priorOf(second)
    ? phrase`deploy ${setting("retainOnDelete", true)} on ${quoted(second)}. In the next update, `
    : "";
  const place = phrase`${mappingsArgument(plan, first)} of ${component ? `eks.Cluster ${quoted(component)}` : quoted(first)}`;
  const inPlace =
    provider && !updatesDataInPlace(plan, first, provider)
      ? phrase` Also ${mutableFix(plan, first, provider)}`
      : "";
  return phrase`${retain}remove ${quoted(second)}, and add its entries to ${place}, so that aws-auth has one owner.${inPlace}`;
}
