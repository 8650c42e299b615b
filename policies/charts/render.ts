// Renders a release whose inputs change, as it is deployed and as it is declared.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { Deployed, Desired, Resource } from "../model/resource";
import { isOpaque, keysOf, SEALED, textAt } from "../model/value";
import { isIgnored } from "../plan/inputs";
import type { Plan } from "../plan/plan";
import type { Release } from "../providers/kubernetes/cluster-wide";
import { identityOf } from "../providers/kubernetes/object";
import type { Sources } from "../rule";
import { downloadChart } from "../run/chart-download";
import type { StateProblem } from "../run/export-command";
import { BY_HAND, Helm, NotRendered, type Order } from "../run/helm";
import {
  type ChartObject,
  haveSameNames,
  objectsIn,
  objectsNamedIn,
  steadyPartOf,
  withListsOpened,
} from "./manifest";
import { type ChartSettings, settingsOf, valuesForUpgrade, valuesInEffect } from "./settings";
import { UNKNOWN_VALUE } from "./unknowns";

export interface Upgrade {
  readonly before: readonly ChartObject[];
  readonly after: readonly ChartObject[];
  /** The chart's folder was edited in place, so `before` has names alone. */
  readonly hasOnlyNames: boolean;
}

export type Rendering = Upgrade | { readonly problem: StateProblem };

interface Job {
  readonly release: Deployed<Release>;
  readonly old: ChartSettings;
  readonly next: ChartSettings;
  readonly directory: string;
  readonly minor?: number;
}

function refuse(cause: string, fix = BY_HAND): never {
  throw new NotRendered({ cause, fix });
}

/** Undefined if the release's inputs do not change. `minor` is that of its cluster. */
export async function renderUpgrade(
  plan: Plan,
  desired: Desired<Release>,
  sources: Sources,
  minor: number | undefined,
): Promise<Rendering | undefined> {
  try {
    const job = await jobFor(plan, desired, sources);
    return job && (await Helm.inScratch(plan.run.env, (helm) => render(helm, { ...job, minor })));
  } catch (error) {
    if (error instanceof NotRendered) return { problem: error.problem };
    throw error;
  }
}

async function jobFor(
  plan: Plan,
  desired: Desired<Release>,
  { decrypted }: Sources,
): Promise<Job | undefined> {
  const release = plan.priorOf(desired);
  if (!release) return undefined;
  const directory = plan.run.project?.programDirectory ?? plan.run.directory;
  const next = settingsOf(desired.raw?.inputs, directory);
  if (typeof next === "symbol") throw new NotRendered(UNKNOWN_VALUE);
  let prior: Resource = release;
  if (settingsOf(prior.raw?.inputs, directory) === SEALED) {
    // The preview of any change leaves these unknown, so this saves decrypting.
    if (desired.outputsFrom === "preview" && keysOf(desired.outputs.resourceNames).length > 0)
      return undefined;
    const { resources, problem } = await decrypted();
    if (problem) throw new NotRendered(problem);
    prior = resources?.find(({ urn, pendingDelete }) => urn === release.urn && !pendingDelete) ?? prior;
  }
  const given = settingsOf(prior.raw?.inputs, directory);
  if (typeof given === "symbol") refuse("its deployed values could not be decrypted.");
  const old = { ...given, values: valuesInEffect(prior.raw?.outputs) ?? given.values };
  const version = isIgnored(desired, ["version"]) ? old.version : (next.version ?? old.version);
  if (changesIn(given, { ...next, version }).length === 0) return undefined;
  return { release, old, next: { ...next, version, values: valuesForUpgrade(next, old.values) }, directory };
}

function changesIn(old: ChartSettings, next: ChartSettings): string[] {
  const factsOf = ({
    chart,
    repository,
    version,
    values,
    postrender,
  }: ChartSettings): Record<string, unknown> => ({
    ...{ chart: [chart, textAt(repository, "repo") ?? ""], version, values, postrender },
  });
  return Object.keys(factsOf(old)).filter((key) => !isDeepStrictEqual(factsOf(old)[key], factsOf(next)[key]));
}

/** The path of its folder or archive, if it is on this machine. As in the provider, a repository wins. */
function localPath({ chart, repository }: ChartSettings, directory: string): string | undefined {
  const path = resolve(directory, chart);
  return !textAt(repository, "repo") && chart !== "" && existsSync(path) ? path : undefined;
}

function fetchChart(
  helm: Helm,
  { chart, version, repository }: ChartSettings,
  directory: string,
): Promise<string> {
  const isUrl = /^(?:oci|https?):\/\//.test(chart);
  const address = (isUrl ? chart : textAt(repository, "repo")) ?? "";
  if (!URL.canParse(address))
    refuse(
      "its chart is no file here, and has no repository URL.",
      "set repositoryOpts.repo to the repository's URL. The pack does not read helm's own list.",
    );
  const url = new URL(address);
  const username = textAt(repository, "username") || decodeURIComponent(url.username);
  const password = textAt(repository, "password") || decodeURIComponent(url.password);
  const bare = url.username ? Object.assign(url, { username: "", password: "" }).href : address;
  const pathAt = (key: string): string | undefined => {
    const file = textAt(repository, key);
    return file && resolve(directory, file);
  };
  const remote = {
    ...(isUrl ? { chart: bare } : { chart, repo: bare }),
    version,
    files: { "ca-file": pathAt("caFile"), "cert-file": pathAt("certFile"), "key-file": pathAt("keyFile") },
  };
  return username || password ? downloadChart(helm, remote, { username, password }) : helm.pull(remote);
}

/** Charts ask for these by kind, and `helm template` knows only groups. */
const SERVED = [
  ...["policy/v1/PodDisruptionBudget", "batch/v1/CronJob", "autoscaling/v2/HorizontalPodAutoscaler"],
  ...["networking.k8s.io/v1/Ingress", "networking.k8s.io/v1/IngressClass", "storage.k8s.io/v1/CSIDriver"],
];

async function render(helm: Helm, { release, old, next, directory, minor }: Job): Promise<Upgrade> {
  const changed = changesIn(old, next);
  const isSameChart = !changed.includes("chart") && !changed.includes("version");
  if (old.postrender ?? next.postrender)
    refuse("it has a postrender, and the pack runs no program of yours.");
  if (old.isNamedInSecret || next.isNamedInSecret)
    refuse(
      "its name, chart, version or repository is a secret, which must not go on a command line.",
      "give those as plain values.",
    );
  if (next.reuseValues && !next.resetValues && !isSameChart)
    refuse(
      "with reuseValues, Helm takes the old chart's defaults to the new one.",
      "leave out reuseValues, and give all the values.",
    );
  const listed = objectsNamedIn(release);
  if (release.outputs.resourceNames === undefined || isOpaque(release.outputs.resourceNames))
    refuse("state does not list its objects.", "run `pulumi refresh`.");
  const { name, namespace = "default" } = identityOf(release.id);
  const order: Omit<Order, "values"> = {
    ...{ name, namespace, kubeVersion: minor === undefined ? undefined : `1.${minor}.0` },
    apiVersions: [
      ...new Set([
        ...SERVED,
        ...listed.flatMap(({ apiVersion, kind }) => [apiVersion, `${apiVersion}/${kind}`]),
      ]),
    ].filter((api) => /^[\w./-]+$/.test(api)),
  };
  const renderWith = async (chart: string, { values }: ChartSettings): Promise<ChartObject[]> =>
    objectsIn(await helm.template(chart, { ...order, values }));

  const [oldPath, newPath] = [localPath(old, directory), localPath(next, directory)];
  const chart = newPath ?? (await fetchChart(helm, next, directory));
  const after = steadyPartOf(await renderWith(chart, next), await renderWith(chart, next));
  const byNames = { before: listed, after: withListsOpened(after), hasOnlyNames: true };
  const wasLocal = !textAt(old.repository, "repo") && !old.chart.includes("://");
  if (wasLocal && (!oldPath || (oldPath === newPath && !isSameChart))) return byNames;
  const before = await renderWith(
    isSameChart ? chart : (oldPath ?? (await fetchChart(helm, old, directory))),
    old,
  );
  if (haveSameNames(before, listed))
    return { ...byNames, before: withListsOpened(before), hasOnlyNames: false };
  if (wasLocal && !old.chart.endsWith(".tgz")) return byNames;
  return refuse(
    "the deployed version does not render the objects that state lists. The chart may look at the cluster.",
  );
}
