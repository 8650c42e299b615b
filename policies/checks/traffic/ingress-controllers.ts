// Which controller serves an Ingress. Its class decides that, by `spec.controller`.
import type { Snapshot } from "../../inventory/snapshot";
import type { Resource } from "../../model/resource";
import { at, textAt, type Value } from "../../model/value";
import { chartName } from "../../providers/kubernetes/chart";
import { Release } from "../../providers/kubernetes/cluster-wide";
import { INGRESS_CLASS } from "../../providers/kubernetes/object-kinds";
import { type Ingress, IngressClass } from "../../providers/kubernetes/traffic";

export interface IngressController {
  /** The name of its makers' chart. */
  readonly chart: string;
  /** What its IngressClass has in `spec.controller`, or starts that with. */
  readonly controller: string;
  /** The class that its chart makes by default. */
  readonly usualClass: string;
  readonly workloads?: readonly string[];
}

export const ALB_CONTROLLER: IngressController = {
  chart: "aws-load-balancer-controller",
  controller: "ingress.k8s.aws/alb",
  usualClass: "alb",
};

export const INGRESS_PROXIES: readonly IngressController[] = [
  {
    chart: "ingress-nginx",
    controller: "k8s.io/",
    usualClass: "nginx",
    workloads: ["ingress-nginx-controller"],
  },
  { chart: "nginx-ingress", controller: "nginx.org/", usualClass: "nginx" },
  { chart: "haproxy-ingress", controller: "haproxy-ingress.github.io/", usualClass: "haproxy" },
  { chart: "traefik", controller: "traefik.io/", usualClass: "traefik", workloads: ["traefik"] },
  { chart: "kong", controller: "ingress-controllers.konghq.com/", usualClass: "kong" },
  { chart: "contour", controller: "projectcontour.io/", usualClass: "contour" },
  { chart: "istiod", controller: "istio.io/", usualClass: "istio" },
];

export const classOf = ({ inputs }: Ingress): Value =>
  at(inputs, "spec", "ingressClassName") ??
  at(inputs, "metadata", "annotations", "kubernetes.io/ingress.class");

/** With no class, an Ingress goes to the default one. Where that is not seen, any proxy may be serving it. */
export function isServedBy(
  snapshot: Snapshot,
  ingress: Ingress,
  { chart, controller, usualClass }: IngressController,
): boolean {
  const name = classOf(ingress);
  const [key] = snapshot.inventory.keysIn(INGRESS_CLASS, name, ingress);
  const defaultIn = (some: Snapshot): Resource | undefined =>
    some
      .at(some.clusterIdOf(ingress), IngressClass)
      .find(
        ({ inputs }) =>
          at(inputs, "metadata", "annotations", "ingressclass.kubernetes.io/is-default-class") === "true",
      );
  const holder =
    name === undefined
      ? (defaultIn(snapshot) ?? defaultIn(snapshot.today))
      : (snapshot.get(key) ?? snapshot.lacks(key));
  if (IngressClass.is(holder))
    return textAt(holder.inputs, "spec", "controller")?.startsWith(controller) ?? name === usualClass;
  if (Release.is(holder)) return chartName(holder) === chart || name === usualClass;
  return name === undefined ? usualClass !== ALB_CONTROLLER.usualClass : name === usualClass;
}
