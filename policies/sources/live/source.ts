// The live cluster as a source. It is read only for a query, for aws-auth when that is at stake, and for a release's upgrade.
import { inventoryOf } from "../../inventory/inventory";
import { groupBy } from "../../model/group-by";
import type { Query } from "../../model/query";
import type { Resource } from "../../model/resource";
import { RootStack } from "../../model/resource-type";
import type { Plan } from "../../plan/plan";
import { AwsAuth } from "../../providers/kubernetes/config";
import type { Source, StateAccess } from "../../rule";
import { answer, isForClusters } from "./answer";
import { isAtStake, observeAwsAuth } from "./aws-auth";
import { liveClusters } from "./clusters";
import { dryRun, upgradedObjects } from "./dry-runs";
import { liveGaps } from "./gaps";
import { isOutOfDate, withLiveObjects } from "./join";
import { type ClusterReading, readingOf } from "./readings";

/** The plan with the objects that answer these queries, or the same plan if they have all been asked before. */
export async function withAnswers(
  plan: Plan,
  queries: readonly Query[],
  state: Pick<StateAccess, "connect">,
): Promise<Plan> {
  const wanted = queries.filter(isForClusters);
  const byCluster = groupBy(wanted, ({ clusterId }) => clusterId);
  const isNew = await Promise.all(
    (wanted.length > 0 ? liveClusters(plan) : []).flatMap((cluster) => {
      const own = [undefined, cluster.clusterId].flatMap((clusterId) => byCluster.get(clusterId) ?? []);
      const reading = own.length > 0 ? readingOf(plan, cluster, state) : undefined;
      return reading ? own.map((query) => answer(plan, reading, query)) : [];
    }),
  );
  return isNew.includes(true) || isOutOfDate(plan) ? withLiveObjects(plan) : plan;
}

/** Does `work` for each of these objects that is on a cluster which may be read. */
async function onTheirClusters<R extends Resource>(
  plan: Plan,
  objects: readonly R[],
  state: StateAccess,
  work: (reading: ClusterReading, object: R) => Promise<void>,
): Promise<void> {
  if (objects.length === 0) return;
  const clusters = new Map(liveClusters(plan).map((cluster) => [cluster.clusterId, cluster]));
  await Promise.all(
    objects.flatMap((object) => {
      const cluster = clusters.get(inventoryOf(plan).clusterIdOf(object) ?? "");
      return cluster ? work(readingOf(plan, cluster, state), object) : [];
    }),
  );
}

export const liveSource: Source = {
  activity: "reading the cluster",
  observe: (plan, resource, state) =>
    AwsAuth.is(resource) && isAtStake(plan, resource)
      ? onTheirClusters(plan, [resource], state, (reading) => observeAwsAuth(plan, reading))
      : undefined,
  async load(plan, queries, _, state) {
    // eslint-disable-next-line no-restricted-syntax -- by the end of an update, the cluster has the new objects
    if (plan.run.mode === "preview") {
      const leaving = plan.deployed
        .of(AwsAuth)
        .filter((map) => !map.inStack && !plan.successorOf(map) && isAtStake(plan, map));
      await onTheirClusters(plan, leaving, state, (reading) => observeAwsAuth(plan, reading));
      await onTheirClusters(plan, upgradedObjects(plan), state, (reading, object) =>
        dryRun(plan, reading, object),
      );
    }
    return withAnswers(plan, queries, state);
  },
  gaps: liveGaps,
  relocate(plan, finding) {
    const [root] = plan.program.of(RootStack);
    return finding.resource.isOnlyLive && root ? { ...finding, resource: root, lost: undefined } : finding;
  },
};
