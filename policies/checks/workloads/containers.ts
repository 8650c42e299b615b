import { locationOf } from "../../locate/objects";
import type { DeployedResource, DesiredResource, Resource } from "../../model/resource";
import type { Index, ResourceSet } from "../../model/resource-set";
import { textAt, textOf, type Value } from "../../model/value";
import type { Plan } from "../../plan/plan";
import { ownLossOf, stepOf } from "../../plan/predict";
import { isPending } from "../../plan/step";
import { Crd, Namespace, Release } from "../../providers/kubernetes/cluster-wide";
import { groupAndKind, identityOf, isPatch, KubernetesObject } from "../../providers/kubernetes/object";
import { NAMESPACE } from "../../providers/kubernetes/object-kinds";
import { namespaceOf, providerOfObject, rendersToYaml } from "../../providers/kubernetes/provider";
import { contentsOfRelease } from "../../providers/kubernetes/release-contents";

/** A Namespace, a CRD or a Helm release that goes, and takes along objects that the program still declares. */
export interface LostContainer {
  readonly container: DeployedResource;
  readonly contents: readonly DesiredResource[];
}

/** Keys that name what goes with a container. `keysOfObject` gives an object's keys in the same form. */
function keysOfContainer(container: DeployedResource): string[] {
  if (Namespace.is(container)) return [`namespace ${container.id}`];
  if (Crd.is(container)) {
    const kind = textAt(container.inputs, "spec", "names", "kind");
    // Of a chart that was edited in place, state has only the CRD's name.
    return [kind ? `kind ${textAt(container.inputs, "spec", "group") ?? ""}:${kind}` : `crd ${container.id}`];
  }
  if (!Release.is(container)) return [];
  const own = identityOf(container.id).namespace ?? "";
  return contentsOfRelease(container).flatMap(({ kind, name }) => [
    ...(name.includes("/") ? [name] : [name, `${own}/${name}`]).map((id) => `object ${kind} ${id}`),
    ...(kind === NAMESPACE.name ? [`namespace ${identityOf(name).name}`] : []),
  ]);
}

/** A CRD's name is `<plural>.<group>`, and nearly every plural is regular. */
function keysOfKind(kind: string): string[] {
  const [group = "", name = ""] = kind.toLowerCase().split(":");
  const plural = name.replace(/(?<=[^aeiou])y$/, "ie").replace(/(?<=s|x|ch|sh)$/, "e");
  return [`kind ${kind}`, `crd ${plural}s.${group}`];
}

function keysOfObject(object: KubernetesObject, providersNamespace: Value = ""): string[] {
  const kind = groupAndKind(object.type);
  const name = textAt(object.inputs, "metadata", "name") ?? "";
  // The provider has filled in the namespace of each object that has one, unless the provider is unknown.
  const namespace =
    textAt(object.inputs, "metadata", "namespace") ??
    (Release.is(object) ? textOf(object.inputs.namespace) : undefined);
  const fallback = namespace ?? providersNamespace;
  return [
    ...keysOfKind(kind),
    ...(namespace ? [`namespace ${namespace}`] : [`object ${kind} ${name}`]),
    ...(typeof fallback === "string" ? [`object ${kind} ${fallback}/${name}`] : []),
  ];
}

/** A replacement that creates first leaves the container alone if it fails, and has a finding of its own if not. */
function takesContents(plan: Plan, prior: DeployedResource): boolean {
  const loss = ownLossOf(plan, prior);
  if (!loss || loss.retains) return false;
  if (loss.op === "delete") return true;
  const isRenamed = loss.cause.kind === "input" && !loss.cause.unknown;
  return !Release.is(prior) && (isRenamed || loss.deletesFirst);
}

/** An object's namespace may come from its provider, which an index cannot see. So this one leaves it out of names. */
const withoutNamespace = (key: string): string => key.replace(/^(object \S+ )[^/]*\//, "$1");

const BY_CONTAINER: Index = (resource) =>
  KubernetesObject.is(resource) && !isPatch(resource)
    ? keysOfObject(resource).map(withoutNamespace)
    : undefined;

function objectsIn<R extends Resource>(plan: Plan, side: ResourceSet<R>, container: DeployedResource): R[] {
  const location = locationOf(plan, container);
  const found = keysOfContainer(container).flatMap((key) =>
    side
      .find(BY_CONTAINER, withoutNamespace(key))
      .filter(
        (object: Resource) =>
          KubernetesObject.is(object) && keysOfObject(object, namespaceOf(plan, object)).includes(key),
      ),
  );
  return [...new Set(found)].filter((object) => locationOf(plan, object) === location);
}

/** The declared objects that are in a deployed container. */
export const contentsOf = (plan: Plan, container: DeployedResource): DesiredResource[] =>
  objectsIn(plan, plan.program, container);

export const deployedIn = (plan: Plan, container: DeployedResource): DeployedResource[] =>
  objectsIn(plan, plan.deployed, container);

const BY_LISTED: Index = (resource) =>
  Release.is(resource)
    ? contentsOfRelease(resource).flatMap(({ kind, name }) => [
        ...keysOfKind(kind),
        ...(name.includes("/") ? [`namespace ${identityOf(name).namespace ?? ""}`] : []),
      ])
    : undefined;

/** The deployed releases that list an object of this CRD, or in this Namespace. */
export function releasesWithObjectsIn(plan: Plan, container: DeployedResource): DeployedResource[] {
  const releases = keysOfContainer(container).flatMap((key) => plan.deployed.find(BY_LISTED, key));
  return [...new Set(releases)].filter(
    (release) => locationOf(plan, release) === locationOf(plan, container),
  );
}

/** The deployed objects in it that the program has not come to yet, and those of other stacks. */
export const pendingIn = (plan: Plan, container: DeployedResource): DeployedResource[] =>
  deployedIn(plan, container).filter((object) => object.inStack ?? isPending(stepOf(plan, object)));

export function lostContainers(plan: Plan): LostContainer[] {
  return plan.deployed
    .of(Namespace, Crd, Release)
    .filter((prior) => takesContents(plan, prior) && !rendersToYaml(providerOfObject(plan, prior)))
    .map((container) => ({ container, contents: contentsOf(plan, container) }))
    .filter(({ contents }) => contents.length > 0);
}
