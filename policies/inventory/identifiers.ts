// Who may hold another resource's ARN, id, URL or host name as plain text.
import type { Resource } from "../model/resource";
import { Undeclared } from "../model/resource-type";
import { AwsResource } from "../providers/aws/aws-type";
import { StorageClass, Volume } from "../providers/kubernetes/storage";
import { Gateway, Ingress, Service } from "../providers/kubernetes/traffic";
import {
  CronJob,
  DaemonSet,
  Deployment,
  Rollout,
  RunningPod,
  StatefulSet,
} from "../providers/kubernetes/workloads";

/** The kinds that a cluster is asked for. Of a stack, every Kubernetes object is searched. */
export const HOLD_IDENTIFIERS = [
  Deployment,
  StatefulSet,
  DaemonSet,
  CronJob,
  Rollout,
  RunningPod,
  Service,
  Ingress,
  Gateway,
  StorageClass,
  Volume,
];

/** Of the types that the pack declares, only those that others refer to count: nothing names a route or a rule. */
export function identifiersOf(resource: Resource): readonly string[] {
  const { kind } = resource;
  const isNamed = kind === AwsResource || kind === Undeclared || kind.links?.is !== undefined;
  return resource.side === "deployed" && isNamed && !resource.retainOnDelete ? resource.identifiers : [];
}
