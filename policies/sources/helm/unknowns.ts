import type { Explanation } from "../../model/explanation";
import type { DesiredResource } from "../../model/resource";
import type { Plan } from "../../plan/plan";
import { ownLossOf, stepOf } from "../../plan/predict";
import { providerOfObject } from "../../providers/kubernetes/provider";
import { hasVersion } from "../../providers/version";

export const UNKNOWN_VALUE: Explanation = {
  cause: "its chart or one of its values is not known until the update.",
  fix: "deploy what that comes from first. Otherwise the update checks it, before that step.",
};

/** Older providers drop an unknown from a release's values before any policy sees them. Only its source gives it away. */
export function hiddenUnknown(plan: Plan, release: DesiredResource): Explanation | undefined {
  const provider = providerOfObject(plan, release);
  const isUpgraded = plan.priorOf(release) !== undefined && !ownLossOf(plan, release);
  if (!isUpgraded || release.outputsFrom !== "preview" || !provider || !hasVersion(provider, "<4.31.0"))
    return undefined;
  const isFromNew = (release.sources.values ?? [])
    .flatMap((urn) => plan.program.get(urn) ?? [])
    .some((source) => !source.kind.onlyEchoes && ["create", "replace"].includes(stepOf(plan, source).op));
  return isFromNew
    ? {
        ...UNKNOWN_VALUE,
        cause:
          "one of its values comes from a new resource, and may be one that is not known until the update.",
      }
    : undefined;
}
