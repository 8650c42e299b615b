import { componentOf } from "../../inventory/clusters";
import { groupBy } from "../../model/group-by";
import type { DesiredResource, Resource } from "../../model/resource";
import type { ResourceSet } from "../../model/resource-set";
import { remembered } from "../../plan/memo";
import type { Plan } from "../../plan/plan";
import { stepOf } from "../../plan/predict";
import { isProviderSideManifest, Manifest } from "../../providers/components";
import { KubernetesObject } from "../../providers/kubernetes/object";
import { KubernetesProvider, providerOfObject, unknownInputOf } from "../../providers/kubernetes/provider";
import { hasVersion } from "../../providers/version";

/** A manifest that shows none, or not all, of its resources because a provider's configuration is unknown. */
export interface HiddenManifest {
  readonly manifest: DesiredResource;
  readonly provider: KubernetesProvider;
  /** The engine never shows a manifest's provider. With no children to go by, any unknown one counts. */
  readonly isProviderGuessed: boolean;
  readonly deployedChildren: readonly Resource[];
}

/** The outermost manifest that holds this resource: the group, for a file in a group. */
export function outermostManifest(plan: Plan, resource: Resource): Resource | undefined {
  return [resource, ...plan.ancestorsOf(resource)].filter(Manifest.is).pop();
}

const childrenByManifest = remembered((plan, side: ResourceSet<Resource>) =>
  groupBy(side.of(KubernetesObject), (object) => outermostManifest(plan, object)?.urn),
);

/** The likeliest first: the user's own, then the one that `eks.Cluster` exports, and last the one that it keeps. */
function unknownProviders(plan: Plan): KubernetesProvider[] {
  const rank = (provider: KubernetesProvider): number =>
    componentOf(plan, provider) ? (provider.name.endsWith("-eks-k8s") ? 2 : 1) : 0;
  return plan.program
    .of(KubernetesProvider)
    .filter(unknownInputOf)
    .sort((a, b) => rank(a) - rank(b));
}

function blameProvider(
  plan: Plan,
  manifest: DesiredResource,
  unknown: KubernetesProvider[],
  rendered: readonly Resource[],
): HiddenManifest | undefined {
  const prior = plan.priorOf(manifest);
  const deployedChildren = (prior && childrenByManifest(plan, plan.deployed).get(prior.urn)) ?? [];
  const used = [...rendered, ...deployedChildren]
    .flatMap((child) => providerOfObject(plan, child) ?? [])
    .map((provider) => plan.latest(provider));
  // A manifest that was deployed with no children is simply empty.
  if (prior && used.length === 0) return undefined;
  const isProviderGuessed = !used.some(({ side }) => side === "desired");
  const provider = unknown.find((candidate) => isProviderGuessed || used.includes(candidate));
  return provider && { manifest, provider, isProviderGuessed, deployedChildren };
}

/** Needs the whole program. */
export function hiddenManifests(plan: Plan): HiddenManifest[] {
  const unknown = unknownProviders(plan);
  if (unknown.length === 0) return [];
  const withChildren = new Set(
    plan.program
      .all()
      .filter(KubernetesObject.is)
      .flatMap((object) => plan.ancestorsOf(object)),
  );
  const empty = plan.program.of(Manifest).filter((manifest) => !withChildren.has(manifest));
  const groups = new Set(
    empty.flatMap((manifest) => plan.program.get(outermostManifest(plan, manifest)?.urn) ?? []),
  );
  const rendered = childrenByManifest(plan, plan.program);
  return [...groups].flatMap(
    (group) => blameProvider(plan, group, unknown, rendered.get(group.urn) ?? []) ?? [],
  );
}

/** The deployed manifests that stay and show none of their children, with how many they had. Needs the whole program. */
export function emptiedManifests(plan: Plan): { manifest: DesiredResource; children: number }[] {
  const rendered = childrenByManifest(plan, plan.program);
  return plan.program.of(Manifest).flatMap((manifest) => {
    const deployed = childrenByManifest(plan, plan.deployed).get(plan.priorOf(manifest)?.urn) ?? [];
    const children = deployed.filter((child) => stepOf(plan, child).op === "delete").length;
    return children > 0 && !rendered.has(manifest.urn) ? [{ manifest, children }] : [];
  });
}

/** The versions of each language's SDK that throw when a client-side manifest meets an unknown provider. */
function crashingVersions(runtime: string | undefined, type: string): string | undefined {
  if (isProviderSideManifest(type)) return undefined;
  if (runtime === "python") return ">=3.19.3 <4.5.5";
  if (runtime === "dotnet") return type.endsWith(":Chart") ? ">=3.19.3 <3.21.3" : ">=3.19.3 <4.11.0";
  return runtime === "go" ? undefined : ">=3.19.3 <3.21.2";
}

/** A manifest that is about to crash the program, after which no policy sees the stack. */
export function crashingManifest(plan: Plan, manifest: DesiredResource): HiddenManifest | undefined {
  const versions = Manifest.is(manifest) && crashingVersions(plan.run.project?.runtime, manifest.type);
  const unknown = versions ? unknownProviders(plan).filter((provider) => hasVersion(provider, versions)) : [];
  return unknown.length > 0 && outermostManifest(plan, manifest) === manifest
    ? blameProvider(plan, manifest, unknown, [])
    : undefined;
}
