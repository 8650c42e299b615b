import { groupBy } from "../model/group-by";
import { matchesAny } from "../model/patterns";
import type { DeployedResource, DesiredResource, Resource } from "../model/resource";
import type { ResourceSet } from "../model/resource-set";
import { differs } from "../model/value";
import { closure, directDependencies } from "./dependencies";
import { remembered, settle } from "./memo";
import type { Plan } from "./plan";

const isNamed = (patterns: readonly string[], { urn }: Resource): boolean => matchesAny(patterns, urn);

const reached = new WeakMap<readonly string[], WeakMap<Resource, boolean>>();

/** Whether the patterns name the resource, or anything that it depends on. */
function dependsOnNamed(plan: Plan, patterns: readonly string[], start: Resource): boolean {
  const results = reached.get(patterns) ?? new WeakMap<Resource, boolean>();
  reached.set(patterns, results);
  const restsOn = (resource: Resource): Resource[] => directDependencies(plan, resource);
  return settle(results, start, {
    restsOn,
    compute: (resource) => isNamed(patterns, resource) || restsOn(resource).some((each) => results.get(each)),
    meanwhile: false,
  });
}

/** Whether `--replace` or `pulumi state taint` asks for this resource's replacement. */
export function isReplacedOnRequest(plan: Plan, prior: DeployedResource, desired: DesiredResource): boolean {
  return prior.tainted || isNamed(plan.run.flags.replaces, desired);
}

function isPassedOver(plan: Plan, desired: DesiredResource, sides: readonly Resource[]): boolean {
  const { targets, targetDependents, excludes, excludeDependents } = plan.run.flags;
  const selects = (patterns: readonly string[], dependents: boolean): boolean =>
    dependents ? sides.some((side) => dependsOnNamed(plan, patterns, side)) : isNamed(patterns, desired);
  return targets.length > 0 ? !selects(targets, targetDependents) : selects(excludes, excludeDependents);
}

const isNarrowed = ({ run: { flags } }: Plan): boolean => flags.targets.length + flags.excludes.length > 0;

/** Whether `--target` or `--exclude` keeps the engine from touching a resource that the program still declares. */
export function isLeftOut(plan: Plan, prior: DeployedResource, desired: DesiredResource): boolean {
  // The engine shows such a resource with its old inputs, so new ones prove that it takes part.
  return (
    isNarrowed(plan) &&
    !differs(prior.inputs, desired.inputs) &&
    isPassedOver(plan, desired, [prior, desired])
  );
}

/** The engine always creates providers. A component does nothing by itself, and its children name it as their parent. */
const isOptionalCreate = (plan: Plan, desired: DesiredResource): boolean =>
  isNarrowed(plan) &&
  desired.provider !== undefined &&
  plan.state.resources !== undefined &&
  !plan.priorOf(desired);

/** Whether it is new, and only its dependencies can show whether this run creates it. */
export function mayBeSkipped(plan: Plan, desired: DesiredResource): boolean {
  const { targets, targetDependents, excludeDependents } = plan.run.flags;
  return (targets.length > 0 ? targetDependents : excludeDependents) && isOptionalCreate(plan, desired);
}

/** The engine shows a policy a new resource even if `--target` or `--exclude` keeps it from being created. */
export function isSkippedCreate(plan: Plan, desired: DesiredResource): boolean {
  const mayYetBeTargeted = !plan.complete && plan.run.flags.targets.length > 0 && mayBeSkipped(plan, desired);
  return isOptionalCreate(plan, desired) && !mayYetBeTargeted && isPassedOver(plan, desired, [desired]);
}

/** The deployed resources that `--target`, `--exclude` or `pulumi do` saves from deletion. */
const spared = remembered((plan, deployed: ResourceSet<DeployedResource>): ReadonlySet<Resource> => {
  const { targets, excludes, excludeDependents, deletesOnly, destroy } = plan.run.flags;
  if (destroy)
    return new Set(
      destroy.deletesAll
        ? []
        : deployed.all().filter(({ urn }) => plan.engineSteps?.get(urn)?.op !== "delete"),
    );
  if (deletesOnly)
    return new Set(
      deployed.all().filter(({ isFromSnippet, name }) => !isFromSnippet || !deletesOnly.includes(name)),
    );
  if (!isNarrowed(plan)) return new Set();
  const all = deployed.all();
  const edges = all.flatMap((from) => directDependencies(plan, from).map((to) => ({ from, to })));
  const edgesTo = groupBy(edges, ({ to }) => to);
  const dependents = (resource: Resource): Resource[] =>
    (edgesTo.get(resource) ?? []).map(({ from }) => from);
  const named = (patterns: readonly string[]): Resource[] =>
    all.filter((resource) => isNamed(patterns, resource));
  if (targets.length === 0) {
    const children = groupBy(all, ({ parent }) => parent);
    const position = new Map<Resource, number>(all.map((resource, index) => [resource, index]));
    // To depend on a component is to depend on all that it held by then.
    const heldByDependencies = (resource: Resource): Resource[] => {
      const components = resource.dependencies
        .flatMap((urn) => deployed.get(urn) ?? [])
        .filter(({ id }) => !id);
      return [...closure(components, ({ urn }) => children.get(urn) ?? [])].filter(
        (held) => (position.get(held) ?? 0) < (position.get(resource) ?? 0),
      );
    };
    return closure(named(excludes), (next) => [
      ...directDependencies(plan, next),
      ...heldByDependencies(next),
      ...(excludeDependents ? dependents(next) : []),
    ]);
  }
  const deletable = closure(named(targets), dependents);
  return new Set(all.filter((resource) => !deletable.has(resource)));
});

export const isSpared = (plan: Plan, prior: DeployedResource): boolean =>
  spared(plan, plan.deployed).has(prior);

/** Whether the resource leaves the stack in this update. Always false until the program has ended. */
export function leaves(plan: Plan, prior: DeployedResource): boolean {
  if (!plan.complete || prior.external || prior.inStack || plan.successorOf(prior)) return false;
  if (prior.renderedBy) return true;
  return plan.engineSteps?.get(prior.urn)?.op === "delete" || !isSpared(plan, prior);
}

/** The resource that takes this one along as it leaves, by the word of `deletedWith`. */
export function leavingOwnerOf(plan: Plan, prior: DeployedResource): DeployedResource | undefined {
  const owner = plan.deployed.get(prior.deletedWith);
  const isThere = !prior.pendingReplacement && !wasFoundGone(plan, prior);
  return isThere && owner && leaves(plan, owner) && !owner.retainOnDelete ? owner : undefined;
}

/** Whether it leaves the stack, and the engine deletes the real object. */
export function deletesObject(plan: Plan, prior: DeployedResource): boolean {
  const owner = plan.deployed.get(prior.deletedWith);
  if (prior.pendingReplacement || (owner && leaves(plan, owner))) return false;
  return leaves(plan, prior) && !prior.retainOnDelete && !wasFoundGone(plan, prior);
}

/**
 * After a refresh, newer engines show every resource that it found, even one that they then delete. Older ones show none,
 * so an absence counts only beside another resource that is shown.
 */
function wasFoundGone(
  { run, shownLeavers, engineSteps }: Plan,
  { urn, renderedBy }: DeployedResource,
): boolean {
  if (!run.flags.refresh || renderedBy) return false;
  return engineSteps ? !engineSteps.get(urn) : shownLeavers.size > 0 && !shownLeavers.has(urn);
}
