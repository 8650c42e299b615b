import type { Resource } from "../model/resource";
import { at, differences, isOpaque, keysOf, textOf, type Value, valueAt } from "../model/value";
import { ACCOUNT_FIELDS } from "../providers/kubernetes/pod-account";
import type { Service } from "../providers/kubernetes/traffic";
import { LABEL, SCALED, SERVICE_ACCOUNT } from "../providers/kubernetes/things";
import { Autoscaler, CronJob, DaemonSet, Deployment, StatefulSet } from "../providers/kubernetes/workloads";
import type { Reference } from "../world/identity";
import type { World } from "../world/world";

export const SERVERS = [Deployment, StatefulSet, DaemonSet] as const;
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

export function runsPods(world: World, workload: Resource): boolean {
  if (valueAt(workload.inputs, ["spec", "replicas"]) !== 0) return true;
  const target = { kind: workload.kind.noun, name: textOf(valueAt(workload.inputs, ["metadata", "name"])) };
  return world.users(world.things.keysIn(SCALED, target, workload)[0], Autoscaler).length > 0;
}
