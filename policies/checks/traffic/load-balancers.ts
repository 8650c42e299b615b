import type { Resource } from "../../model/resource";
import { at, keysOf } from "../../model/value";
import { Ingress, Service } from "../../providers/kubernetes/traffic";
import { classOf } from "./ingress-controllers";

export const ALB = "alb.ingress.kubernetes.io";

export function hasBalancer(object: Resource): boolean {
  if (Service.is(object)) return at(object.inputs, "spec", "type") === "LoadBalancer";
  if (!Ingress.is(object)) return false;
  return (
    classOf(object) === "alb" ||
    keysOf(at(object.inputs, "metadata", "annotations")).some((key) => key.startsWith(ALB))
  );
}
