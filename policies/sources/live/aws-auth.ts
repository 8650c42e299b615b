// aws-auth as it really is: EKS, eksctl and people edit it, and state shows that only after a refresh.
import * as v from "valibot";
import { modeAfter, movesToApi } from "../../inventory/aws-auth/mode";
import { awsAuthWrite } from "../../inventory/aws-auth/write";
import { clusterOfObject } from "../../inventory/clusters";
import { inventoryOf } from "../../inventory/inventory";
import { isChanged } from "../../plan/changed";
import type { Plan } from "../../plan/plan";
import { AWS_AUTH, AwsAuth } from "../../providers/kubernetes/config";
import { pathOf } from "../../run/cluster-reader";
import { fromEvent } from "../../run/deployment";
import { liveUrn } from "./objects";
import { type ClusterReading, isFirstAsk } from "./readings";

const mapSchema = v.object({ data: v.nullish(v.record(v.string(), v.string()), {}) });
const statusSchema = v.object({
  kind: v.literal("Status"),
  details: v.object({ name: v.literal(AWS_AUTH.name) }),
});

/** Whether the update writes, replaces or deletes this map, or stops its cluster from reading it. */
export function isAtStake(plan: Plan, map: AwsAuth): boolean {
  const cluster = clusterOfObject(plan, map);
  if (cluster && movesToApi(plan, cluster)) return true;
  if (modeAfter(plan, cluster) === "API") return false;
  return isChanged(plan, map) || (map.side === "desired" && awsAuthWrite(plan, map) !== undefined);
}

/** Gives what the cluster has to each of state's views of its aws-auth. A map that is gone is then created as a repair. */
export async function observeAwsAuth(plan: Plan, reading: ClusterReading): Promise<void> {
  if (!isFirstAsk(reading, AWS_AUTH.id)) return;
  const { reader, cluster } = reading;
  const answer = await reader.send({
    path: pathOf("", "v1", AWS_AUTH.namespace, "configmaps", AWS_AUTH.name),
  });
  if (!answer) return;
  const inventory = inventoryOf(plan);
  const views = plan.deployed.of(AwsAuth).filter((view) => inventory.clusterIdOf(view) === cluster.clusterId);
  // Only the API server's own word counts: a proxy's 404 must not lift a block.
  if (answer.status === 404 && v.is(statusSchema, answer.body)) {
    for (const view of views) plan.refresh({ ...view, pendingReplacement: true });
    return;
  }
  const read = v.safeParse(mapSchema, answer.status === 200 && answer.body);
  if (!read.success) {
    if (answer.status === 403) reader.refused.push({ group: "", kind: "ConfigMap", plural: "configmaps" });
    else reader.failed.add(AWS_AUTH.id);
    return;
  }
  const observed = { data: read.output.data };
  for (const view of views) plan.refresh({ ...view, observed });
  if (views.length > 0) return;
  const state = {
    urn: liveUrn(cluster.provider, "core:ConfigMap", AWS_AUTH.id),
    type: "kubernetes:core/v1:ConfigMap",
    id: AWS_AUTH.id,
    external: true,
  };
  if (!plan.deployed.get(cluster.provider.urn)) plan.refresh(cluster.provider);
  plan.refresh({
    ...fromEvent(state, plan.providers),
    name: AWS_AUTH.name,
    provider: cluster.provider.urn,
    isOnlyLive: true,
    observed,
  });
}
