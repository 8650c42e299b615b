import type { Reference } from "../../inventory/identity";
import { oncePerSnapshot, type Snapshot } from "../../inventory/snapshot";
import type { Resource } from "../../model/resource";
import type { Instance } from "../../model/resource-type";
import {
  at,
  differences,
  differs,
  isOpaque,
  keysOf,
  textOf,
  UNKNOWN,
  type Value,
  valueAt,
} from "../../model/value";
import { LABEL, SCALED, SERVICE_ACCOUNT } from "../../providers/kubernetes/object-kinds";
import { ACCOUNT_FIELDS } from "../../providers/kubernetes/pod-account";
import { Service } from "../../providers/kubernetes/traffic";
import {
  Autoscaler,
  CronJob,
  DaemonSet,
  Deployment,
  Rollout,
  RunningPod,
  StatefulSet,
} from "../../providers/kubernetes/workloads";

export const SERVERS = [Deployment, StatefulSet, DaemonSet, Rollout, RunningPod] as const;
export const WORKLOADS = [...SERVERS, CronJob] as const;

const templateOf = ({ inputs }: Resource): Value => valueAt(inputs, ["spec", "template"]);

export const accountOf = (snapshot: Snapshot, workload: Resource): Reference =>
  snapshot.ref(workload, SERVICE_ACCOUNT) ?? snapshot.inventory.key(SERVICE_ACCOUNT, "default", workload);

/** Whether the API server sees another template, and so starts new pods. */
export const restartsPods = (snapshot: Snapshot, old: Resource, workload: Resource): boolean =>
  accountOf(snapshot.today, old) !== accountOf(snapshot, workload) ||
  differences(templateOf(old), templateOf(workload)).some(([, field = ""]) => !(field in ACCOUNT_FIELDS));

/** Undefined if it has no selector, or one that is not known yet. */
export function selectedBy(snapshot: Snapshot, service: Service): Resource[] | undefined {
  const selector = at(service.inputs, "spec", "selector");
  if (keysOf(selector).length === 0 || keysOf(selector).some((key) => isOpaque(at(selector, key))))
    return undefined;
  const labels = snapshot.inventory.keysIn(LABEL, selector, service).filter((key) => typeof key === "string");
  return snapshot.usersOfAll(labels, LABEL, ...SERVERS);
}

export const servingWorkloads = oncePerSnapshot(
  (snapshot) => new Set(snapshot.all(Service).flatMap((service) => selectedBy(snapshot, service) ?? [])),
);

/** An autoscaler or an Argo Rollout names the workload whose pods it runs. */
export const asTarget = (snapshot: Snapshot, workload: Resource): Reference | undefined =>
  snapshot.inventory.keysIn(
    SCALED,
    { kind: workload.kind.noun, name: textOf(valueAt(workload.inputs, ["metadata", "name"])) },
    workload,
  )[0];

const autoscalersOf = (snapshot: Snapshot, workload: Resource): Instance<typeof Autoscaler>[] =>
  snapshot.users(asTarget(snapshot, workload), Autoscaler);

/** What the cluster shows, unless this update sets another number. */
function replicasOf(snapshot: Snapshot, workload: Resource): Value {
  const old = snapshot.asToday(workload);
  const declaredBy = ({ inputs }: Resource): Value => valueAt(inputs, ["spec", "replicas"]);
  const isSet = differs(declaredBy(old), declaredBy(workload)) || !snapshot.isOfToday(workload);
  return (isSet ? undefined : old.observed?.replicas) ?? declaredBy(workload);
}

export function runsPods(snapshot: Snapshot, workload: Resource): boolean {
  if (replicasOf(snapshot, workload) !== 0) return true;
  const rollouts = Rollout.is(workload) ? [] : snapshot.users(asTarget(snapshot, workload), Rollout);
  return (
    autoscalersOf(snapshot, workload).length > 0 || rollouts.some((rollout) => runsPods(snapshot, rollout))
  );
}

/** Its replicas, or the minimum of its autoscaler if that is more. */
export function fewestReplicas(snapshot: Snapshot, workload: Resource): Value {
  const declared = replicasOf(snapshot, workload);
  const minimums = autoscalersOf(snapshot, workload).map(
    ({ inputs }): Value => at(inputs, "spec", "minReplicas") ?? at(inputs, "spec", "minReplicaCount") ?? 1,
  );
  if (typeof declared !== "number") return declared;
  return minimums.every((each) => typeof each === "number") ? Math.max(declared, ...minimums) : UNKNOWN;
}

/** Whether some pod would keep running while `desired`, with only a new image, took the place of `prior`. */
export function rollsWithNoGap(snapshot: Snapshot, prior: Resource, desired: Resource): boolean {
  const isScaled = autoscalersOf(snapshot, prior).length > 0;
  const replicas: Value = isScaled ? UNKNOWN : (replicasOf(snapshot, prior) ?? 1);
  if (StatefulSet.is(prior)) return replicas !== 1;
  if (!Deployment.is(desired)) return true;
  const strategy = at(desired.inputs, "spec", "strategy");
  const unavailable = at(strategy, "rollingUpdate", "maxUnavailable");
  // With no surge, Kubernetes takes away one pod even where a share rounds down to none.
  const hasNoSurge = [0, "0%"].some((none) => at(strategy, "rollingUpdate", "maxSurge") === none);
  if (hasNoSurge && replicas === 1) return false;
  const mayStopAll =
    typeof unavailable === "number" && typeof replicas === "number" && unavailable >= replicas;
  return at(strategy, "type") !== "Recreate" && unavailable !== "100%" && !mayStopAll;
}
