// The order in which the engine deletes.
import type { DeployedResource, Resource } from "../model/resource";
import { deletedOwnerOf, removalOf } from "../inventory/removals";
import { perPlanState } from "../plan/memo";
import type { Plan } from "../plan/plan";

/** A resource that only reads something leaves with the root. */
const isInDestroy = (plan: Plan, resource: DeployedResource): boolean =>
  plan.engineSteps?.get(resource.urn)?.op === "delete" ||
  (resource.external &&
    !resource.inStack &&
    !resource.isOnlyLive &&
    plan.run.flags.destroy?.deletesAll === true);

/** By URN: the length of its longest chain of dependencies that go too. State lists a resource after its dependencies. */
const depths = perPlanState((plan): ReadonlyMap<string, number> => {
  const own = new Map<string, number>();
  // To depend on a component is to depend on all that it held by then.
  const deepestIn = new Map<string, number>();
  for (const resource of plan.deployed.all().filter((each) => isInDestroy(plan, each))) {
    const { dependencies, sources, deletedWith = [], replaceWith, provider = [], parent = "" } = resource;
    const depth = [dependencies, ...Object.values(sources), deletedWith, replaceWith, provider]
      .flat()
      .reduce(
        (deepest, urn) => Math.max(deepest, own.get(urn) ?? 0, deepestIn.get(urn) ?? 0),
        own.get(parent) ?? 0,
      );
    own.set(resource.urn, depth + 1);
    for (const { urn } of plan.ancestorsOf(resource).filter(isComponent))
      deepestIn.set(urn, Math.max(deepestIn.get(urn) ?? 0, depth + 1));
  }
  return own;
});

const isComponent = (resource: Resource): boolean => resource.side === "deployed" && resource.id === "";

/** The resource of this stack whose deletion removes this object: itself, its release, or its owner on the cluster. */
export function stepFor(plan: Plan, object: Resource): Resource | undefined {
  const owner = plan.deployed.get(object.renderedBy) ?? deletedOwnerOf(plan, object);
  if (owner) return stepFor(plan, owner);
  const removal = removalOf(plan, object);
  return removal?.owner ? stepFor(plan, removal.owner) : removal?.prior;
}

/** The engine deletes the deepest first, and all of one depth at once. */
export function isDeletedBefore(plan: Plan, first: Resource, second: Resource): boolean {
  const depthOf = ({ urn }: Resource): number => depths(plan, undefined).get(urn) ?? 0;
  return depthOf(first) > depthOf(second);
}
