// Puts what the charts render into a plan, as objects of the stack. Every need then applies to them.
import type { DeployedResource, DesiredResource, Resource } from "../model/resource";
import { valueAt } from "../model/value";
import { parseUrn } from "../model/urn";
import type { Plan } from "../plan/plan";
import { Release } from "../providers/kubernetes/cluster-wide";
import { groupAndKind, identityOf } from "../providers/kubernetes/object";
import { KubernetesProvider } from "../providers/kubernetes/provider";
import { StorageClass, Volume } from "../providers/kubernetes/storage";
import { fromEvent } from "../run/deployment";
import type { ChartObject } from "./manifest";
import type { Rendering, Upgrade } from "./render";

/** By the program, which every copy of a run's plan shares, and then by the declared release's URN. */
const rendered = new WeakMap<Plan["program"], Map<string, Rendering | undefined>>();

export function renderingsOf({ program }: Plan): Map<string, Rendering | undefined> {
  const known = rendered.get(program) ?? new Map<string, Rendering | undefined>();
  rendered.set(program, known);
  return known;
}

const CLUSTER_WIDE =
  /^(?:Namespace|CustomResourceDefinition|PersistentVolume|Cluster.*|.*Class|.*WebhookConfiguration|NodePool|APIService|CSIDriver)$/;

function placeOf(
  release: DeployedResource,
  { apiVersion, kind, metadata }: ChartObject,
): Pick<DeployedResource, "urn" | "type" | "id"> {
  const type = `kubernetes:${apiVersion.includes("/") ? "" : "core/"}${apiVersion}:${kind}`;
  const namespace = metadata.namespace || (identityOf(release.id).namespace ?? "default");
  const id = CLUSTER_WIDE.test(kind) ? metadata.name : `${namespace}/${metadata.name}`;
  const { stack = "", project = "", qualifiedType = "" } = parseUrn(release.urn) ?? {};
  return {
    type,
    id,
    urn: `urn:pulumi:${stack}::${project}::${qualifiedType}$${groupAndKind(type)}::${release.name}/${id}`,
  };
}

function asDeployed(plan: Plan, release: DeployedResource, object: ChartObject): DeployedResource {
  const place = placeOf(release, object);
  const { name, namespace } = identityOf(place.id);
  const state = fromEvent(
    { ...place, inputs: { ...object, metadata: { ...object.metadata, namespace } } },
    plan.providers,
  );
  const policy = valueAt(state.inputs, ["metadata", "annotations", "helm.sh/resource-policy"]);
  return {
    ...state,
    ...{
      name,
      parent: release.urn,
      provider: release.provider,
      renderedBy: release.urn,
      raw: { inputs: object },
    },
    // A secret value may be anywhere in it.
    holdsSecret: true,
    retainOnDelete: policy === "keep",
  };
}

function objectsOf(
  plan: Plan,
  release: DesiredResource,
  upgrade: Upgrade,
): [DeployedResource[], DesiredResource[]] {
  const prior = plan.priorOf(release);
  if (!prior) return [[], []];
  const byUrn = (objects: readonly ChartObject[]): Map<string, DeployedResource> =>
    new Map(objects.map((object) => asDeployed(plan, prior, object)).map((each) => [each.urn, each]));
  const [before, after] = [byUrn(upgrade.before), byUrn(upgrade.after)];
  const declared = [...after.values()].map((object): DesiredResource => ({
    ...object,
    ...{ side: "desired", aliases: [], parent: release.urn, provider: release.provider },
    // State lists the old names in plain text. A new one is rendered text, and may come from a secret.
    name: before.has(object.urn) ? object.name : `(new in ${release.name})`,
  }));
  return [
    [...before.values()].map((object) => (upgrade.hasOnlyNames && after.get(object.urn)) || object),
    declared,
  ];
}

/** Its objects now stand for themselves. */
const emptied = <R extends Resource>(release: R): R => ({
  ...release,
  outputs: { ...release.outputs, resourceNames: {} },
});

export const upgradeOf = (plan: Plan, release: Resource): Upgrade | undefined => {
  const rendering = Release.is(release) ? renderingsOf(plan).get(plan.latest(release).urn) : undefined;
  return rendering && "after" in rendering ? rendering : undefined;
};

function opened(
  plan: Plan,
  deployed: readonly DeployedResource[],
  program: readonly DesiredResource[],
): [DeployedResource[], DesiredResource[]] {
  const objects = program.flatMap((release) => {
    const upgrade = upgradeOf(plan, release);
    return upgrade ? [objectsOf(plan, release, upgrade)] : [];
  });
  const open = <R extends Resource>(each: R): R => (upgradeOf(plan, each) ? emptied(each) : each);
  return [
    [...deployed.map(open), ...objects.flatMap(([before]) => before)],
    [...program.map(open), ...objects.flatMap(([, after]) => after)],
  ];
}

/** The plan itself if nothing was rendered. */
export function withCharts(plan: Plan): Plan {
  if (!plan.program.of(Release).some((release) => upgradeOf(plan, release))) return plan;
  return plan.holding(...opened(plan, plan.state.resources ?? [], plan.program.all()));
}

/** One release and its objects, for when the rest of the program is not known yet. What keeps its volumes stays. */
export function chartAlone(plan: Plan, release: DesiredResource): Plan {
  const own = [plan.priorOf(release) ?? [], release]
    .flat()
    .flatMap((each) => [plan.providerOf(each) ?? [], each].flat());
  const storage = plan.deployed
    .of(KubernetesProvider, Volume, StorageClass)
    .filter((each) => !own.includes(each))
    .map((each) => ({ ...each, external: true }));
  const deployed = [...storage, ...own.filter((each) => each.side === "deployed")];
  return plan.holdingOnly(
    ...opened(
      plan,
      deployed,
      own.filter((each) => each.side === "desired"),
    ),
  );
}
