import type { ClusterId } from "../../inventory/cluster-id";
import type { Snapshot } from "../../inventory/snapshot";
import type { Resource } from "../../model/resource";
import { at, keysOf, textAt, textOf, valueAt } from "../../model/value";
import { Ingress, Service } from "../../providers/kubernetes/traffic";
import { ALB_CONTROLLER, classOf, isServedBy } from "./ingress-controllers";

export const ALB = "alb.ingress.kubernetes.io";

export function hasBalancer(object: Resource): boolean {
  if (Service.is(object)) return at(object.inputs, "spec", "type") === "LoadBalancer";
  if (!Ingress.is(object)) return false;
  return (
    classOf(object) === "alb" ||
    keysOf(at(object.inputs, "metadata", "annotations")).some((key) => key.startsWith(ALB))
  );
}

const asksForNlb = ({ inputs }: Service): boolean =>
  at(inputs, "spec", "loadBalancerClass") === "service.k8s.aws/nlb" ||
  /^(?:external|nlb-ip)$/.test(
    textAt(inputs, "metadata", "annotations", "service.beta.kubernetes.io/aws-load-balancer-type") ?? "",
  );

/** What the AWS Load Balancer Controller serves. */
export const balancedIn = (snapshot: Snapshot, clusterId: ClusterId): Resource[] => [
  ...snapshot.at(clusterId, Ingress).filter((each) => isServedBy(snapshot, each, ALB_CONTROLLER)),
  ...snapshot.at(clusterId, Service).filter(asksForNlb),
];

/** One of that controller's annotations, which has another prefix on a Service. */
export function settingOf(object: Resource, name: string): string | undefined {
  const prefix = Service.is(object) ? "service.beta.kubernetes.io/aws-load-balancer-" : `${ALB}/`;
  return textOf(valueAt(object.inputs, ["metadata", "annotations", `${prefix}${name}`]));
}
