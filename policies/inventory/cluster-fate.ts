import type { Deployed, DeployedResource, Desired, DesiredResource } from "../model/resource";
import { differs } from "../model/value";
import type { Plan } from "../plan/plan";
import { replacementOf, stepOf } from "../plan/predict";
import { isPending } from "../plan/step";
import { isSpared } from "../plan/targets";
import { Cluster } from "../providers/aws/cluster";

const newClusters = (plan: Plan): Desired<Cluster>[] =>
  plan.program.of(Cluster).filter((desired) => !plan.priorOf(desired));

/**
 * A cluster comes before whatever uses it. So part-way through a run, one that has not come yet while a new one has is
 * taken to leave. That only picks the explanation of a finding, never whether there is one.
 */
export function seemsToLeave(plan: Plan, prior: DeployedResource): boolean {
  const step = stepOf(plan, prior);
  return isPending(step) ? !isSpared(plan, prior) && newClusters(plan).length > 0 : step.op === "delete";
}

/** The new cluster that looks like this one under another name. */
export function renamedCluster(plan: Plan, prior: DeployedResource): Desired<Cluster> | undefined {
  if (!seemsToLeave(plan, prior)) return undefined;
  const newcomers = newClusters(plan).filter(({ type }) => type === prior.type);
  const isOnlyLeaver = plan.deployed
    .of(Cluster)
    .every((other) => other === prior || !seemsToLeave(plan, other));
  return (
    newcomers.find(({ inputs }) => inputs.name === prior.id) ??
    (newcomers.length === 1 && isOnlyLeaver ? newcomers[0] : undefined)
  );
}

/** Whether the stack has another cluster, or none, in this one's place after the update. */
export function isLeftBehind(plan: Plan, cluster: Cluster | undefined): boolean {
  const prior = cluster && plan.pairOf(cluster).prior;
  if (!prior) return false;
  const step = stepOf(plan, prior);
  const goes =
    (step.op === "delete" && !step.retains) || (seemsToLeave(plan, prior) && newClusters(plan).length > 0);
  return goes || replacementOf(plan, prior) !== undefined;
}

/** The cluster as deployed, if that same cluster is still there after the update. */
export function survivingCluster(plan: Plan, cluster: Cluster): Deployed<Cluster> | undefined {
  const step = stepOf(plan, cluster);
  const { prior } = plan.pairOf(cluster);
  if (step.op === "delete") return prior?.retainOnDelete ? prior : undefined;
  return step.op === "create" || step.op === "replace" || prior?.pendingReplacement ? undefined : prior;
}

/** The deployed clusters that this AWS provider takes to another region, unless the program puts them on another. */
export function clustersMovedBy(plan: Plan, provider: DesiredResource): Deployed<Cluster>[] {
  const moved = replacementOf(plan, provider);
  if (moved?.cause.kind !== "input") return [];
  return plan.deployed
    .onProvider(moved.prior.urn)
    .filter(Cluster.is)
    .filter((cluster) => cluster.inputs.region === undefined && isPending(stepOf(plan, cluster)));
}

/** Whether this run asks AWS about the cluster, and so may put right what state says of it. */
export const mayBeReadAgain = (plan: Plan, cluster: Desired<Cluster>): boolean =>
  plan.run.flags.refresh || differs(plan.priorOf(cluster)?.inputs, cluster.inputs);
