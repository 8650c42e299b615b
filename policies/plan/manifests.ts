import { type DesiredResource, isKubernetesObject, type Resource } from "../stack/resource";
import type { ResourceSet } from "../stack/resource-set";
import { groupBy, remembered } from "./memo";
import type { Plan } from "./plan";
import { hasVersion, unknownInputOf } from "./provider";

/** A manifest that shows none, or not all, of its resources because a provider's configuration is unknown. */
export interface HiddenManifest {
  readonly manifest: DesiredResource;
  readonly provider: Resource;
  /** The engine never shows a manifest's provider. With no children to go by, any unknown one counts. */
  readonly isProviderGuessed: boolean;
  readonly deployedChildren: readonly Resource[];
}

/** The outermost manifest that holds this resource: the group, for a file in a group. */
export function outermostManifest(plan: Plan, resource: Resource): Resource | undefined {
  return [resource, ...plan.ancestorsOf(resource)].filter(({ kind }) => kind === "manifest").pop();
}

const childrenByManifest = remembered((plan, side: ResourceSet<Resource>) =>
  groupBy(side.ofKind("object", "awsAuth"), (object) => outermostManifest(plan, object)?.urn),
);

const unknownProviders = (plan: Plan): DesiredResource[] =>
  plan.program.ofKind("provider").filter(unknownInputOf);

function blameProvider(
  plan: Plan,
  manifest: DesiredResource,
  unknown: Resource[],
  rendered: readonly Resource[],
): HiddenManifest | undefined {
  const prior = plan.priorOf(manifest);
  const deployedChildren = (prior && childrenByManifest(plan, plan.deployed).get(prior.urn)) ?? [];
  const used = [...rendered, ...deployedChildren]
    .flatMap((child) => plan.providerOf(child) ?? [])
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
      .filter(isKubernetesObject)
      .flatMap((object) => plan.ancestorsOf(object)),
  );
  const empty = plan.program.ofKind("manifest").filter((manifest) => !withChildren.has(manifest));
  const groups = new Set(
    empty.flatMap((manifest) => plan.program.get(outermostManifest(plan, manifest)?.urn) ?? []),
  );
  const rendered = childrenByManifest(plan, plan.program);
  return [...groups].flatMap(
    (group) => blameProvider(plan, group, unknown, rendered.get(group.urn) ?? []) ?? [],
  );
}

/** The versions of each language's SDK that throw when a client-side manifest meets an unknown provider. */
function crashingVersions(runtime: string | undefined, type: string): string | undefined {
  if (/\/v2:(?:Config|Directory)|\/v4:/.test(type)) return undefined;
  if (runtime === "python") return ">=3.19.3 <4.5.5";
  if (runtime === "dotnet") return type.endsWith(":Chart") ? ">=3.19.3 <3.21.3" : ">=3.19.3 <4.11.0";
  return runtime === "go" ? undefined : ">=3.19.3 <3.21.2";
}

/** A manifest that is about to crash the program, after which no policy sees the stack. */
export function crashingManifest(plan: Plan, manifest: DesiredResource): HiddenManifest | undefined {
  const versions = manifest.kind === "manifest" && crashingVersions(plan.run.project?.runtime, manifest.type);
  const unknown = versions ? unknownProviders(plan).filter((provider) => hasVersion(provider, versions)) : [];
  return unknown.length > 0 && outermostManifest(plan, manifest) === manifest
    ? blameProvider(plan, manifest, unknown, [])
    : undefined;
}
