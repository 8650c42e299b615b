import type { Resource } from "../model/resource";
import { at, differences, isOpaque, keysOf, textOf, UNKNOWN, type Value, valueAt } from "../model/value";
import { ACCOUNT_FIELDS } from "../providers/kubernetes/pod-account";
import type { Service } from "../providers/kubernetes/traffic";
import { LABEL, SCALED, SERVICE_ACCOUNT } from "../providers/kubernetes/things";
import {
  Autoscaler,
  CronJob,
  DaemonSet,
  Deployment,
  Rollout,
  StatefulSet,
} from "../providers/kubernetes/workloads";
import type { Reference } from "../world/identity";
import type { World } from "../world/world";
import { Instance } from "../model/resource-type";

export const SERVERS = [Deployment, StatefulSet, DaemonSet, Rollout] as const;
export const WORKLOADS = [...SERVERS, CronJob] as const;

const templateOf = ({ inputs }: Resource): Value => valueAt(inputs, ["spec", "template"]);

export const accountOf = (world: World, workload: Resource): Reference =>
  world.ref(workload, SERVICE_ACCOUNT) ?? world.things.key(SERVICE_ACCOUNT, "default", workload);

/** Whether the API server sees another template, and so starts new pods. */
export const restartsPods = (world: World, old: Resource, workload: Resource): boolean =>
  accountOf(world.today, old) !== accountOf(world, workload) ||
  differences(templateOf(old), templateOf(workload)).some(([, field = ""]) => !(field in ACCOUNT_FIELDS));

/** Undefined if it has no selector, or one that is not known yet. */
export function selectedBy(world: World, service: Service): Resource[] | undefined {
  const selector = at(service.inputs, "spec", "selector");
  if (keysOf(selector).length === 0 || keysOf(selector).some((key) => isOpaque(at(selector, key))))
    return undefined;
  const labels = world.things.keysIn(LABEL, selector, service).filter((key) => typeof key === "string");
  return world.usersOfAll(labels, LABEL, ...SERVERS);
}

/** An autoscaler or an Argo Rollout names the workload whose pods it runs. */
const asTarget = (world: World, workload: Resource): Reference | undefined =>
  world.things.keysIn(
    SCALED,
    { kind: workload.kind.noun, name: textOf(valueAt(workload.inputs, ["metadata", "name"])) },
    workload,
  )[0];

const autoscalersOf = (world: World, workload: Resource): Instance<typeof Autoscaler>[] =>
  world.users(asTarget(world, workload), Autoscaler);

export function runsPods(world: World, workload: Resource): boolean {
  if (valueAt(workload.inputs, ["spec", "replicas"]) !== 0) return true;
  const rollouts = Rollout.is(workload) ? [] : world.users(asTarget(world, workload), Rollout);
  return autoscalersOf(world, workload).length > 0 || rollouts.some((rollout) => runsPods(world, rollout));
}

/** Its declared replicas, or the minimum of its autoscaler if that is more. */
export function fewestReplicas(world: World, workload: Resource): Value {
  const declared = valueAt(workload.inputs, ["spec", "replicas"]);
  const minimums = autoscalersOf(world, workload).map(
    ({ inputs }): Value => at(inputs, "spec", "minReplicas") ?? at(inputs, "spec", "minReplicaCount") ?? 1,
  );
  if (typeof declared !== "number") return declared;
  return minimums.every((each) => typeof each === "number") ? Math.max(declared, ...minimums) : UNKNOWN;
}

/** Whether some pod would keep running while `desired`, with only a new image, took the place of `prior`. */
export function rollsWithNoGap(world: World, prior: Resource, desired: Resource): boolean {
  const isScaled = autoscalersOf(world, prior).length > 0;
  const replicas: Value = isScaled ? UNKNOWN : (valueAt(prior.inputs, ["spec", "replicas"]) ?? 1);
  if (StatefulSet.is(prior)) return replicas !== 1;
  if (!Deployment.is(desired)) return true;
  const strategy = at(desired.inputs, "spec", "strategy");
  const unavailable = at(strategy, "rollingUpdate", "maxUnavailable");
  const mayStopAll =
    typeof unavailable === "number" && typeof replicas === "number" && unavailable >= replicas;
  return at(strategy, "type") !== "Recreate" && unavailable !== "100%" && !mayStopAll;
}
