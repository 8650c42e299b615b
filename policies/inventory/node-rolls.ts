import { type Value, at, differs } from "../model/value";
import type { Plan } from "../plan/plan";
import { stepOf } from "../plan/predict";
import type { NodeGroup } from "../providers/aws/eks";

/** The input whose change makes EKS replace a group's nodes one by one. */
export function rolledBy(plan: Plan, group: NodeGroup): string | undefined {
  const { prior } = plan.pairOf(group);
  if (!prior || stepOf(plan, group).op === "replace") return undefined;
  const valuesOf = (
    props: Pick<NodeGroup["inputs"], "version" | "releaseVersion" | "launchTemplate">,
  ): Record<string, Value> => ({
    version: props.version,
    releaseVersion: props.releaseVersion,
    "launchTemplate.version": at(props, "launchTemplate", "version"),
  });
  const declared = valuesOf(prior.inputs);
  const live = valuesOf(prior.outputs);
  const changes = ([input, after]: [string, Value]): boolean =>
    after !== undefined && differs(declared[input], after) && differs(live[input], after);
  return Object.entries(valuesOf(group.inputs)).find(changes)?.[0];
}
