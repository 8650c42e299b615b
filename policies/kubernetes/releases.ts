import type { Deployed, Desired } from "../model/resource";
import { textOf } from "../model/value";
import { groupBy, perPlanState } from "../plan/memo";
import type { Plan } from "../plan/plan";
import { chartName } from "../providers/kubernetes/chart";
import { Release } from "../providers/kubernetes/cluster-wide";
import { locationOf } from "../locate/objects";

const nameOf = ({ inputs }: Release): string => textOf(inputs.name) ?? "";

/** The provider names a release after its resource, unless the program does. Its chart then tells it from others. */
const keyOf = (plan: Plan, release: Release): string =>
  JSON.stringify([
    locationOf(plan, release),
    textOf(release.inputs.namespace) || "default",
    nameOf(release).replace(/-[0-9a-f]{8}$/, "") === release.name && nameOf(release) !== release.name
      ? { chart: chartName(release) }
      : nameOf(release),
  ]);

const newcomers = perPlanState((plan) =>
  groupBy(
    plan.program.of(Release).filter((release) => !plan.priorOf(release)),
    (release) => keyOf(plan, release),
  ),
);

/** The one new resource that looks like this release under another name. */
export function renamedRelease(plan: Plan, prior: Deployed<Release>): Desired<Release> | undefined {
  const [only, second] = newcomers(plan, undefined).get(keyOf(plan, prior)) ?? [];
  return second ? undefined : only;
}
