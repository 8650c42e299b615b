import { locationOf } from "../../inventory/location";
import { groupBy } from "../../model/group-by";
import type { Deployed, Desired } from "../../model/resource";
import { keysOf, textOf } from "../../model/value";
import { perPlanState } from "../../plan/memo";
import type { Plan } from "../../plan/plan";
import type { Loss } from "../../plan/step";
import { chartName } from "../../providers/kubernetes/chart";
import { Release } from "../../providers/kubernetes/cluster-wide";
import { identityOf } from "../../providers/kubernetes/object";

/** A deployed release has its name and namespace in its id too, which is never a secret. */
const inId = (release: Release): { name?: string; namespace?: string } =>
  release.side === "deployed" ? identityOf(release.id) : {};

const nameOf = (release: Release): string => textOf(release.inputs.name) ?? inId(release).name ?? "";

/** The provider names a release after its resource, unless the program does. */
const hasMadeUpName = (release: Release): boolean =>
  nameOf(release).replace(/-[0-9a-f]{8}$/, "") === release.name && nameOf(release) !== release.name;

/** Where the name is made up, its chart tells it from others. */
const releaseKey = (plan: Plan, release: Release): string =>
  JSON.stringify([
    locationOf(plan, release),
    (textOf(release.inputs.namespace) ?? inId(release).namespace) || "default",
    hasMadeUpName(release) ? { chart: chartName(release) } : nameOf(release),
  ]);

const newcomers = perPlanState((plan) =>
  groupBy(
    plan.program.of(Release).filter((release) => !plan.priorOf(release)),
    (release) => releaseKey(plan, release),
  ),
);

/** The one new resource that looks like this release under another name. */
export function renamedRelease(plan: Plan, prior: Deployed<Release>): Desired<Release> | undefined {
  const [only, second] = newcomers(plan, undefined).get(releaseKey(plan, prior)) ?? [];
  return second ? undefined : only;
}

/** The resource that installs a release under this one's name, while this one is still there. */
export function installedOver(plan: Plan, loss: Loss<Release>): Desired<Release> | undefined {
  const { prior } = loss;
  const desired = loss.op === "delete" ? renamedRelease(plan, prior) : loss.desired;
  if (!desired || nameOf(desired) === "" || hasMadeUpName(desired)) return undefined;
  if (loss.op === "replace" && (loss.deletesFirst || !loss.certain)) return undefined;
  // The preview of an import lists the release's objects, and that of an install does not.
  const isImported = loss.op === "delete" && loss.retains && keysOf(desired.outputs.resourceNames).length > 0;
  return !isImported && releaseKey(plan, prior) === releaseKey(plan, desired) ? desired : undefined;
}
