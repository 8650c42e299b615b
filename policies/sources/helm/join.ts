// Puts what the charts render into a plan, as objects beside their release. Every check then applies to them.
import { inventoryOf } from "../../inventory/inventory";
import type { Resource, DeployedResource, DesiredResource } from "../../model/resource";
import { parseUrn } from "../../model/urn";
import { valueAt } from "../../model/value";
import type { Plan } from "../../plan/plan";
import { Release } from "../../providers/kubernetes/cluster-wide";
import { groupAndKind, identityOf } from "../../providers/kubernetes/object";
import { KubernetesProvider } from "../../providers/kubernetes/provider";
import { Volume, StorageClass } from "../../providers/kubernetes/storage";
import { fromEvent } from "../../run/deployment";
import type { Run } from "../../run/run";
import type { ChartObject } from "./manifest";
import type { Rendering, Upgrade } from "./render";

/** By the run, which every copy of a plan shares, and then by the URN of the release as `Plan.latest` has it. */
const rendered = new WeakMap<Run, Map<string, Rendering | undefined>>();

export function renderingsOf(plan: Plan): Map<string, Rendering | undefined> {
  const known = rendered.get(plan.run) ?? new Map<string, Rendering | undefined>();
  rendered.set(plan.run, known);
  return known;
}

export const upgradeOf = (plan: Plan, release: Resource): Upgrade | undefined => {
  const rendering = Release.is(release) ? renderingsOf(plan).get(plan.latest(release).urn) : undefined;
  return rendering && "after" in rendering ? rendering : undefined;
};

const CLUSTER_WIDE =
  /^(?:Namespace|CustomResourceDefinition|PersistentVolume|Cluster.*|.*Class|.*WebhookConfiguration|NodePool|APIService|CSIDriver)$/;

function placeOf(
  plan: Plan,
  release: Resource,
  { apiVersion, kind, metadata }: ChartObject,
): Pick<DeployedResource, "urn" | "type" | "id"> {
  const type = `kubernetes:${apiVersion.includes("/") ? "" : "core/"}${apiVersion}:${kind}`;
  const namespace = metadata.namespace || inventoryOf(plan).namespaceOf(release);
  const id = CLUSTER_WIDE.test(kind) ? metadata.name : `${namespace}/${metadata.name}`;
  const { stack = "", project = "", qualifiedType = "" } = parseUrn(release.urn) ?? {};
  return {
    type,
    id,
    urn: `urn:pulumi:${stack}::${project}::${qualifiedType}$${groupAndKind(type)}::${release.name}/${id}`,
  };
}

function asDeployed(plan: Plan, release: Resource, object: ChartObject): DeployedResource {
  const place = placeOf(plan, release, object);
  const { name, namespace } = identityOf(place.id);
  const state = fromEvent(
    { ...place, inputs: { ...object, metadata: { ...object.metadata, namespace } } },
    plan.providers,
  );
  const policy = valueAt(state.inputs, ["metadata", "annotations", "helm.sh/resource-policy"]);
  return {
    ...state,
    name,
    parent: release.urn,
    provider: release.provider,
    renderedBy: release.urn,
    inStack: release.inStack,
    raw: { inputs: object },
    // A secret value may be anywhere in it.
    holdsSecret: true,
    retainOnDelete: policy === "keep",
  };
}

interface Sides {
  readonly deployed: readonly DeployedResource[];
  readonly declared: readonly DesiredResource[];
}

function objectsOf(plan: Plan, release: Resource, upgrade: Upgrade): Sides {
  const { prior, desired } = plan.pairOf(release);
  const inRelease = upgrade.isUpgraded ? undefined : release.name;
  const byUrn = (objects: readonly ChartObject[]): Map<string, DeployedResource> =>
    new Map(
      objects
        .map((object) => asDeployed(plan, prior ?? release, object))
        .map((each) => [each.urn, { ...each, inRelease }]),
    );
  const before = byUrn(upgrade.before);
  const after = byUrn(upgrade.after);
  const asDeclared = (object: DeployedResource, { urn, provider }: DesiredResource): DesiredResource => ({
    ...object,
    side: "desired",
    aliases: [],
    parent: urn,
    provider,
    // State lists the old names in plain text. A new one is rendered text, and may come from a secret.
    name: before.has(object.urn) ? object.name : `(new in ${release.name})`,
  });
  return {
    deployed: [...before.values()].map((object) => (upgrade.hasOnlyNames && after.get(object.urn)) || object),
    declared: desired ? [...after.values()].map((object) => asDeclared(object, desired)) : [],
  };
}

/** Its objects now stand for themselves. */
const emptied = <R extends Resource>(release: R): R => ({
  ...release,
  outputs: { ...release.outputs, resourceNames: {} },
});

function opened(plan: Plan, releases: readonly Resource[], { deployed, declared }: Sides): Sides {
  const objects = releases.flatMap((release) => {
    const upgrade = upgradeOf(plan, release);
    return upgrade ? objectsOf(plan, release, upgrade) : [];
  });
  const urns = new Set(releases.map(({ urn }) => urn));
  const open = <R extends Resource>(each: R): R =>
    upgradeOf(plan, each) && urns.has(plan.latest(each).urn) ? emptied(each) : each;
  return {
    deployed: [...deployed.map(open), ...objects.flatMap((each) => each.deployed)],
    declared: [...declared.map(open), ...objects.flatMap((each) => each.declared)],
  };
}

/** The plan with the objects of these releases, or the plan itself if none of them was rendered. */
export function withObjectsOf(plan: Plan, releases: readonly Resource[]): Plan {
  if (!releases.some((release) => upgradeOf(plan, release))) return plan;
  const { deployed, declared } = opened(plan, releases, {
    deployed: plan.state.resources ?? [],
    declared: plan.program.all(),
  });
  return plan.holding(deployed, declared);
}

/** One release and its objects, for when the rest of the program is not known yet. What keeps its volumes stays. */
export function releaseAlone(plan: Plan, release: DesiredResource): Plan {
  const own = [plan.priorOf(release) ?? [], release]
    .flat()
    .flatMap((each) => [plan.providerOf(each) ?? [], each].flat());
  const storage = plan.deployed
    .of(KubernetesProvider, Volume, StorageClass)
    .filter((each) => !own.includes(each))
    .map((each) => ({ ...each, external: true }));

  const { deployed, declared } = opened(plan, [release], {
    deployed: [...storage, ...own.filter((each) => each.side === "deployed")],
    declared: own.filter((each) => each.side === "desired"),
  });
  return plan.holdingOnly(deployed, declared);
}
