// What is healthy on a cluster at one moment.
import type { ResourceType } from "../../policies/model/resource-type";
import { at, itemsOf, textAt, type Value, valueAt, valuesAlong } from "../../policies/model/value";
import { ApiService, Webhooks } from "../../policies/providers/kubernetes/cluster-wide";
import { Service } from "../../policies/providers/kubernetes/traffic";
import {
  DaemonSet,
  Deployment,
  Rollout,
  RunningNode,
  StatefulSet,
} from "../../policies/providers/kubernetes/workloads";
import type { ApiResource, ClusterReader } from "../../policies/run/cluster-reader";
import { API_RESOURCES, ENDPOINT_SLICES } from "../../policies/sources/live/kinds";
import { type LiveObject, readObject } from "../../policies/sources/live/objects";

export interface Health {
  /** Such as `Deployment "shop/web"`. */
  readonly name: string;
  /** How many of its pods, endpoints or nodes are ready, and how many should be. */
  readonly ready: number;
  readonly wanted: number;
  /** What is wrong, if fewer are ready. */
  readonly detail: string;
  /** As a stack or a release would list it. Absent if its removal is no fault: a node, or an object that has an owner. */
  readonly listedAs?: string;
}

/** By name. `unread` has the plurals that could not be listed. */
export interface ClusterHealth {
  readonly objects: ReadonlyMap<string, Health>;
  readonly unread: readonly string[];
}

const count = (object: LiveObject, ...path: string[]): number | undefined =>
  [valueAt(object as Value, path)].find((value) => typeof value === "number");

const hasCondition = (object: LiveObject, type: string): boolean =>
  valuesAlong(object as Value, "status.conditions").some(
    (each) => at(each, "type") === type && at(each, "status") === "True",
  );

const idOf = ({ metadata: { namespace, name } }: LiveObject): string =>
  namespace ? `${namespace}/${name}` : name;

type Reading = Pick<Health, "ready" | "wanted" | "detail">;

/** A rollout that is stuck keeps its old pods ready, so only the new ones count. OnDelete and a partition keep old ones on purpose. */
function ofWorkload(object: LiveObject): Reading {
  const wanted = count(object, "status", "desiredNumberScheduled") ?? count(object, "spec", "replicas") ?? 1;
  const ready = count(object, "status", "numberReady") ?? count(object, "status", "readyReplicas") ?? 0;
  const strategy = valueAt(object as Value, ["spec", "updateStrategy"]);
  const keepsOld =
    at(strategy, "type") === "OnDelete" ||
    Boolean(at(strategy, "rollingUpdate", "partition") ?? valueAt(object as Value, ["spec", "paused"]));
  const updated =
    count(object, "status", "updatedNumberScheduled") ?? count(object, "status", "updatedReplicas") ?? 0;
  const old = keepsOld
    ? 0
    : (count(object, "status", "currentNumberScheduled") ?? count(object, "status", "replicas") ?? 0) -
      updated;
  const fresh = Math.max(0, ready - old);
  return {
    ready: fresh,
    wanted,
    detail:
      old > 0
        ? `its rollout has ${fresh} of ${wanted} new pods ready`
        : `${ready} of ${wanted} pods are ready`,
  };
}

const either = (isWell: boolean, detail: string): Reading => ({ ready: Number(isWell), wanted: 1, detail });

export async function healthOf(reader: ClusterReader): Promise<ClusterHealth> {
  const unread: string[] = [];
  const list = async <Kept>(
    resource: ApiResource,
    keep: (object: LiveObject) => Kept | undefined,
  ): Promise<Kept[]> => {
    const kept = await reader.list(
      resource,
      {},
      (raw) => [readObject(raw)].map((object) => object && keep(object))[0],
    );
    if (!kept) unread.push(resource.plural);
    return kept ?? [];
  };
  const read = async (type: ResourceType, judge: (object: LiveObject) => Reading): Promise<Health[]> => {
    const lists = (API_RESOURCES.get(type) ?? []).map((resource) =>
      list(resource, (object): Health => ({
        name: `${resource.kind} "${idOf(object)}"`,
        ...judge(object),
        listedAs:
          type === RunningNode || object.metadata.ownerReferences.length > 0
            ? undefined
            : `${resource.group || "core"}:${resource.kind} ${idOf(object)}`,
      })),
    );
    return (await Promise.all(lists)).flat();
  };
  const served = new Set(
    await list(ENDPOINT_SLICES, (slice) =>
      itemsOf(slice.endpoints as Value).some((endpoint) => at(endpoint, "conditions", "ready") !== false)
        ? `${slice.metadata.namespace ?? ""}/${slice.metadata.labels["kubernetes.io/service-name"] ?? ""}`
        : undefined,
    ),
  );
  const isServed = (service: Value): boolean =>
    served.has(`${textAt(service, "namespace") ?? ""}/${textAt(service, "name") ?? ""}`);
  const [nodes = [], ...others] = await Promise.all([
    read(RunningNode, (node) => either(hasCondition(node, "Ready"), "it is not Ready")),
    ...[Deployment, StatefulSet, DaemonSet, Rollout].map((type) => read(type, ofWorkload)),
    read(Service, (service) => either(served.has(idOf(service)), "it has no ready endpoint")),
    read(ApiService, (api) => either(hasCondition(api, "Available"), "it is not Available")),
    read(Webhooks, (hooks) =>
      either(
        valuesAlong(hooks as Value, "webhooks.clientConfig.service").every(isServed),
        "a Service that it calls has no ready endpoint",
      ),
    ),
  ]);
  const anyNode: Health = {
    name: "The cluster",
    ...either(
      nodes.some(({ ready }) => ready > 0),
      "it has no Ready node",
    ),
  };
  return { objects: new Map([anyNode, ...nodes, ...others.flat()].map((each) => [each.name, each])), unread };
}

/** What is worse than before. `isRemoved` tells what the update has removed on purpose. */
export function unhealthySince(
  before: ClusterHealth,
  now: ClusterHealth,
  isRemoved: (listedAs: string) => boolean,
): string[] {
  const hadNodes = before.objects.get("The cluster")?.ready === 1;
  const newNodes = [...now.objects.values()].filter(
    ({ name, ready }) => hadNodes && name.startsWith("Node ") && !before.objects.has(name) && ready === 0,
  );
  const worse = [...before.objects.values()].flatMap(({ name, ready, listedAs }) => {
    const current = now.objects.get(name);
    if (ready === 0) return [];
    if (!current) return listedAs && !isRemoved(listedAs) ? `${name}: it is gone` : [];
    return current.ready < Math.min(ready, current.wanted) ? `${name}: ${current.detail}` : [];
  });
  return [...worse, ...newNodes.map(({ name, detail }) => `${name}: ${detail}`)];
}
