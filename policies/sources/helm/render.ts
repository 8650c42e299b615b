// Renders a release, as it is deployed and as it is declared.
import { versionRemovedIn } from "../../formats/kubernetes-version";
import { input, phrase } from "../../formats/phrase";
import { inventoryOf } from "../../inventory/inventory";
import type { Explanation } from "../../model/explanation";
import type { Desired, Resource } from "../../model/resource";
import { isOpaque, textAt, textOf, valueAt } from "../../model/value";
import type { Plan } from "../../plan/plan";
import { Release } from "../../providers/kubernetes/cluster-wide";
import { identityOf } from "../../providers/kubernetes/object";
import type { StateAccess } from "../../rule";
import { BY_HAND, Helm, HelmFailed, HelmUnusable, NotRendered, type Order, refuse } from "../../run/helm";
import { fetchChart, localPath, mayBeEditedSince } from "./chart-files";
import { type Job, jobFor, stayingSettingsOf } from "./job";
import {
  type ChartObject,
  isHook,
  missingFrom,
  nameOf,
  objectsIn,
  objectsNamedIn,
  steadyPartOf,
  withListsOpened,
} from "./manifest";
import { asOnCluster, type ChartOnCluster } from "./on-cluster";
import { servedApis } from "./served-apis";
import { type ChartSettings, isSameChart } from "./settings";

export interface Upgrade {
  /** False for a release that is new, or that Helm leaves as it is. */
  readonly isUpgraded: boolean;
  readonly before: readonly ChartObject[];
  readonly after: readonly ChartObject[];
  /** Of the new chart, if the release is upgraded. */
  readonly hooks?: readonly ChartObject[];
  readonly usesLookup?: boolean;
  /** The chart's folder was edited in place, so `before` has names alone. */
  readonly hasOnlyNames: boolean;
  /** `before` is a revision that failed, so the live objects may not have its fields. */
  readonly isBeforeInDoubt: boolean;
  /** The Kubernetes minor that it was rendered for, if that is known. */
  readonly minor?: number;
  /** Why a part of the upgrade could not be checked. */
  readonly gap?: Explanation;
}

export type Rendering =
  | Upgrade
  | { readonly problem: Explanation; readonly isUpgraded: boolean; readonly isSetupProblem?: boolean };

const READ_THE_DIFF =
  "read the chart's diff for selectors, ports and claim templates. To have them checked, give each version a folder or an archive of its own.";
const GAPS = {
  edited: {
    cause:
      "its chart's folder or file is no longer as it was deployed. Only the objects that it drops were checked.",
    fix: READ_THE_DIFF,
  },
  mayBeEdited: {
    cause:
      "its chart's folder has files that are newer than the release, and state keeps no copy of the old ones.",
    fix: READ_THE_DIFF,
  },
  unsteady: {
    cause: "the chart gives some of its objects other names each time it is rendered.",
    fix: BY_HAND,
  },
  unrendered: {
    cause:
      "the deployed version does not render all the objects that state lists. The chart may look at the cluster.",
    fix: BY_HAND,
  },
};

/** Undefined if Helm leaves the release as it is. `minor` is that of its cluster. */
export async function renderUpgrade(
  plan: Plan,
  desired: Desired<Release>,
  sources: StateAccess,
  minor: number | undefined,
): Promise<Rendering | undefined> {
  try {
    const job = await jobFor(plan, desired, sources);
    if (!job) return undefined;
    refuseUnfit(job);
    return await Helm.inScratch(plan.run.env, (helm) => render(helm, job, minor));
  } catch (error) {
    if (error instanceof NotRendered)
      return { problem: error.problem, isUpgraded: true, isSetupProblem: error instanceof HelmUnusable };
    throw error;
  }
}

/** A release that is new, or stays as it is, in this stack or another. */
export async function renderAsItStays(
  plan: Plan,
  release: Resource,
  minor: number | undefined,
): Promise<Rendering> {
  try {
    const { settings, directory, revision } = stayingSettingsOf(plan, release);
    refuseUnsafe(settings);
    const prior = [plan.pairOf(release).prior].find(Release.is);
    const listed = prior ? objectsNamedIn(prior) : [];
    const objects = await Helm.inScratch(plan.run.env, async (helm) => {
      const source = localPath(settings, directory) ?? (await fetchChart(helm, settings, directory));
      const chart = asOnCluster(source, helm.scratch, { revision, isRemoved: removedAmong(listed, minor) });
      const name = prior
        ? identityOf(prior.id).name
        : (textOf(valueAt(release.inputs, ["name"])) ?? release.name);
      const order = orderFor(name, inventoryOf(plan).namespaceOf(release), listed, minor);
      return (await template(helm, chart, { ...order, values: settings.values, isUpgrade: revision > 1 }))
        .objects;
    });
    const unlisted = new Set(prior ? missingFrom(listed, objects) : []);
    const unrendered = missingFrom(objects, listed);
    const after = [...withListsOpened(objects.filter((object) => !unlisted.has(object))), ...unrendered];
    const gap = unrendered.length > 0 ? GAPS.unrendered : undefined;
    return {
      isUpgraded: false,
      before: prior ? after : [],
      after,
      hasOnlyNames: false,
      isBeforeInDoubt: false,
      gap,
    };
  } catch (error) {
    if (error instanceof NotRendered) return { problem: error.problem, isUpgraded: false };
    throw error;
  }
}

const orderFor = (
  name: string,
  namespace: string,
  listed: readonly ChartObject[],
  minor: number | undefined,
): Omit<Order, "values" | "isUpgrade"> => ({
  name,
  namespace,
  kubeVersion: minor === undefined ? undefined : `1.${minor}.0`,
  apiVersions: servedApis(listed),
});

/** What the `listed` objects use is served. With no version to go by, a cluster is taken to be a supported one. */
function removedAmong(listed: readonly ChartObject[], minor: number | undefined): (api: string) => boolean {
  const inUse = new Set(listed.map(({ apiVersion }) => apiVersion));
  return (api) => versionRemovedIn(api) <= (minor ?? Number.MAX_VALUE) && !inUse.has(api);
}

function refuseUnsafe({ postrender, isNamedInSecret }: ChartSettings): void {
  if (postrender) refuse("it has a postrender, and the pack runs no program of yours.");
  if (isNamedInSecret)
    refuse(
      "its name, chart, version or repository is a secret, which must not go on a command line.",
      "give those as plain values.",
    );
}

function refuseUnfit({ release, old, next }: Job): void {
  refuseUnsafe(old);
  refuseUnsafe(next);
  if (next.reuseValues && !next.resetValues && !isSameChart(old, next))
    refuse(
      "with reuseValues, Helm takes the old chart's defaults to the new one.",
      phrase`leave out ${input("reuseValues")}, and give all the values.`,
    );
  if (release.outputs.resourceNames === undefined || isOpaque(release.outputs.resourceNames))
    refuse("state does not list its objects.", "run `pulumi refresh`.");
}

async function render(helm: Helm, job: Job, minor: number | undefined): Promise<Upgrade> {
  const { release, old, next, directory, revision, afterFailure } = job;
  const listed = objectsNamedIn(release);
  const { name, namespace = "default" } = identityOf(release.id);
  const order = orderFor(name, namespace, listed, minor);

  const oldPath = localPath(old, directory);
  const newPath = localPath(next, directory);
  const newSource = newPath ?? (await fetchChart(helm, next, directory));
  const chart = asOnCluster(newSource, helm.scratch, {
    revision: revision + 1,
    isRemoved: removedAmong(minor === undefined ? listed : [], minor),
  });
  const first = await template(helm, chart, { ...order, values: next.values, isUpgrade: true });
  const second = await template(helm, chart, first.order);
  const after = withListsOpened(steadyPartOf(first.objects, second.objects));
  const isUnsteady = missingFrom(second.objects, first.objects).length > 0;
  const upgrade = {
    isUpgraded: true,
    minor,
    after,
    hooks: first.hooks,
    usesLookup: chart.usesLookup,
    hasOnlyNames: false,
    isBeforeInDoubt: afterFailure === "old has failed",
  };
  const byNames = { ...upgrade, before: listed, hasOnlyNames: true, gap: GAPS.edited };

  const wasLocal = !textAt(old.repository, "repo") && !old.chart.includes("://");
  if (wasLocal && (!oldPath || (oldPath === newPath && !isSameChart(old, next)))) return byNames;
  const oldSource = isSameChart(old, next)
    ? newSource
    : (oldPath ?? (await fetchChart(helm, old, directory)));
  const oldChart = asOnCluster(oldSource, helm.scratch, { revision, isRemoved: removedAmong(listed, minor) });
  const { objects } = await template(helm, oldChart, {
    ...order,
    values: old.values,
    isUpgrade: revision > 1,
  });
  const mayBeEdited =
    oldPath !== undefined && oldPath === newPath && mayBeEditedSince(oldPath, release.modified);
  const gap = isUnsteady ? GAPS.unsteady : mayBeEdited ? GAPS.mayBeEdited : undefined;
  // State lists the objects of the revision that failed.
  if (afterFailure === "old is deployed") return { ...upgrade, before: withListsOpened(objects), gap };

  const unrendered = missingFrom(objects, listed);
  const unlisted = new Set(missingFrom(listed, objects));
  if (wasLocal && !old.chart.endsWith(".tgz") && unrendered.length + unlisted.size > 0 && !isUnsteady)
    return byNames;
  // Nothing shows what becomes of these, so they count as unchanged, and the gap says so.
  const afterByName = new Map(after.map((object) => [nameOf(object), object]));
  const unchecked = unrendered.map((object) => afterByName.get(nameOf(object)) ?? object);
  return {
    ...upgrade,
    before: [...withListsOpened(objects.filter((object) => !unlisted.has(object))), ...unchecked],
    after: [...after, ...missingFrom(after, unchecked)],
    gap: gap ?? (unchecked.length > 0 ? GAPS.unrendered : undefined),
  };
}

/** Returns the order that worked, too. A chart may fail only because helm has no cluster to ask. */
async function template(
  helm: Helm,
  chart: ChartOnCluster,
  order: Order,
): Promise<{ objects: ChartObject[]; hooks: ChartObject[]; order: Order }> {
  try {
    const all = objectsIn(await helm.template(chart.path, order));
    return { objects: all.filter((object) => !isHook(object)), hooks: all.filter(isHook), order };
  } catch (error) {
    if (!(error instanceof HelmFailed)) throw error;
    // It insists on an operator's API, such as that of ServiceMonitor.
    const wanted = chart.askedApis.filter((api) => error.mentions(api) && !order.apiVersions.includes(api));
    if (wanted.length > 0)
      return template(helm, chart, { ...order, apiVersions: [...order.apiVersions, ...wanted] });
    // On an upgrade it looks up the password that it made.
    if (order.isUpgrade) return template(helm, chart, { ...order, isUpgrade: false });
    throw error;
  }
}
