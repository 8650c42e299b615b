import type { DeployedResource, DesiredResource, Resource } from "../stack/resource";
import type { ResourceSet } from "../stack/resource-set";
import { differs } from "../stack/value";
import { closure, directDependencies, withDependencies } from "./dependencies";
import { groupBy, remembered } from "./memo";
import type { Plan } from "./plan";

/** As on the command line, `*` stops at a colon and `**` does not. */
function isNamed(patterns: readonly string[], { urn }: Resource): boolean {
  return patterns.some((pattern) => {
    if (!pattern.includes("*")) return pattern === urn;
    const source = pattern.replace(/\*+|[^\w]/g, (part) =>
      part === "*" ? "[^:]*" : part.startsWith("*") ? ".*" : `\\${part}`,
    );
    return new RegExp(`^${source}$`).test(urn);
  });
}

/** Whether `--replace` or `pulumi state taint` asks for this resource's replacement. */
export function isReplacedOnRequest(plan: Plan, prior: DeployedResource, desired: DesiredResource): boolean {
  return prior.tainted || isNamed(plan.run.flags.replaces, desired);
}

/** Whether `--target` or `--exclude` keeps the engine from touching a resource that the program still declares. */
export function isLeftOut(plan: Plan, prior: DeployedResource, desired: DesiredResource): boolean {
  const { targets, targetDependents, excludes, excludeDependents } = plan.run.flags;
  // The engine shows such a resource with its old inputs, so new ones prove that it takes part.
  if (targets.length + excludes.length === 0 || differs(prior.inputs, desired.inputs)) return false;
  const selects = (patterns: readonly string[], dependents: boolean): boolean =>
    (dependents ? [prior, desired].flatMap((side) => withDependencies(plan, side)) : [desired]).some(
      (resource) => isNamed(patterns, resource),
    );
  return targets.length > 0 ? !selects(targets, targetDependents) : selects(excludes, excludeDependents);
}

/** The deployed resources that `--target` or `--exclude` saves from deletion. */
const spared = remembered((plan, deployed: ResourceSet<DeployedResource>): ReadonlySet<Resource> => {
  const { targets, excludes, excludeDependents } = plan.run.flags;
  if (targets.length + excludes.length === 0) return new Set();
  const all = deployed.all();
  const edges = all.flatMap((from) => directDependencies(plan, from).map((to) => ({ from, to })));
  const edgesTo = groupBy(edges, ({ to }) => to);
  const dependents = (resource: Resource): Resource[] =>
    (edgesTo.get(resource) ?? []).map(({ from }) => from);
  const named = (patterns: readonly string[]): Resource[] =>
    all.filter((resource) => isNamed(patterns, resource));
  if (targets.length === 0) {
    return closure(named(excludes), (next) => [
      ...directDependencies(plan, next),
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
  return plan.complete && !prior.external && !plan.successorOf(prior) && !isSpared(plan, prior);
}

/** Whether it leaves the stack and the real thing goes with it. */
export function isDeleted(plan: Plan, prior: DeployedResource): boolean {
  return (
    leaves(plan, prior) && !prior.retainOnDelete && !prior.pendingReplacement && !wasFoundGone(plan, prior)
  );
}

/**
 * After a refresh, newer engines show every resource that it found, even one that they then delete. Older ones show none,
 * so an absence counts only beside another resource that is shown.
 */
function wasFoundGone({ run, shownLeavers }: Plan, { urn }: DeployedResource): boolean {
  return run.flags.refresh && shownLeavers.size > 0 && !shownLeavers.has(urn);
}
