// Puts other stacks into a plan. They are more objects in both snapshots, so every check crosses stacks by itself.
import type { DeployedResource, Resource } from "../../model/resource";
import { SEALED } from "../../model/value";
import type { Plan } from "../../plan/plan";
import { Cluster } from "../../providers/aws/cluster";
import { isPath } from "../../providers/kubernetes/kubeconfig-source";
import { KubernetesProvider } from "../../providers/kubernetes/provider";
import type { Stack } from "../../run/other-stacks";
import { referredAmong } from "./references";

/** A URN does not name the organisation, so two stacks may have the same ones. */
const urnIn = (stack: string, urn: string): string =>
  urn.replace(/^urn:pulumi:/, () => `urn:pulumi:${encodeURIComponent(stack)}/`);

/** The URN as the resource's own stack has it. */
export const urnAtHome = ({ urn }: Resource): string => urn.replace(/^urn:pulumi:[^/]*\//, "urn:pulumi:");

function asOfStack(stack: string, resource: DeployedResource): DeployedResource {
  const there = (urn: string): string => urnIn(stack, urn);
  const { urn, parent, provider, dependencies, sources, inputs } = resource;
  return {
    ...resource,
    inStack: stack,
    urn: there(urn),
    dependencies: dependencies.map(there),
    parent: parent && there(parent),
    provider: provider && there(provider),
    sources: Object.fromEntries(Object.entries(sources).map(([input, urns]) => [input, urns.map(there)])),
    inputs: dependsOnMachine(resource) ? { ...inputs, kubeconfig: SEALED } : inputs,
  };
}

/** This machine's kubeconfig says nothing of the one that another stack was deployed with. */
function dependsOnMachine(resource: DeployedResource): boolean {
  if (!KubernetesProvider.is(resource)) return false;
  const { kubeconfig = "" } = resource.inputs;
  return typeof kubeconfig === "string" && isPath(kubeconfig);
}

/** A provider whose kubeconfig is sealed depends on a stack reference, and so on the one cluster of that stack. */
function withReferencesFollowed(stacks: readonly Stack[]): DeployedResource[] {
  const referred = referredAmong(stacks);
  return stacks.flatMap((stack) =>
    stack.resources.map((resource) => {
      const target = referred(stack, resource);
      if (!target) return resource;
      const [only, second] = target.resources.filter(isOwnCluster);
      const dependencies = only && !second ? [only.urn] : resource.dependencies;
      return { ...resource, dependencies, referredStack: target.name };
    }),
  );
}

const isOwnCluster = (resource: DeployedResource): boolean =>
  Cluster.is(resource) && !resource.external && !resource.pendingDelete;

/** What `.get()` has read stays in state when the object goes, so the resource that owns the object takes its place. */
function ownersAmong(resources: readonly DeployedResource[]): Map<string, string> {
  const realIdOf = (each: DeployedResource): string =>
    JSON.stringify([each.type, each.id, (each.outputs as { arn?: unknown }).arn]);
  const isAws = ({ type, id }: DeployedResource): boolean => id !== "" && type.startsWith("aws");
  const owners = new Map(
    resources.filter((each) => isAws(each) && !each.external).map((each) => [realIdOf(each), each.urn]),
  );
  return new Map(
    resources.flatMap((each) => {
      const owner = each.external ? owners.get(realIdOf(each)) : undefined;
      return owner ? [[each.urn, owner] as const] : [];
    }),
  );
}

/** `name` is that of the plan's own stack. */
export function withStacks(plan: Plan, name: string, others: readonly Stack[]): Plan {
  const all = withReferencesFollowed([
    { name, resources: plan.state.resources ?? [] },
    ...others.map((stack) => ({
      ...stack,
      resources: stack.resources
        .filter((each) => !each.pendingDelete && !(each.external && each.type.startsWith("kubernetes:")))
        .map((each) => asOfStack(stack.name, each)),
    })),
  ]);
  const owners = ownersAmong(all);
  return Object.assign(plan.holding(all.filter(({ urn }) => !owners.has(urn))), {
    owners,
    coverage: [...plan.coverage, ...others.map((stack) => ({ stack: stack.name }))],
  });
}
