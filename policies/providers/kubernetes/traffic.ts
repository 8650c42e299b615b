import type * as service from "@pulumi/kubernetes/core/v1/service";
import type * as ingress from "@pulumi/kubernetes/networking/v1/ingress";
import { block, free, leftSealed, list, text } from "../../model/field";
import { offersNothing } from "../../model/links";
import type { Instance } from "../../model/resource-type";
import { valueAt } from "../../model/value";
import { kubernetesType, METADATA } from "./object";
import { GATEWAY_CLASS, INGRESS_CLASS, LABEL, SERVICE } from "./object-kinds";
import { edited } from "./replaces";

/** Annotations pick the load balancer. */
const ANNOTATED = block({ ...METADATA, annotations: free() });

export const Service = kubernetesType<service.ServiceArgs>()("core:Service", {
  links: {
    is: SERVICE,
    selects: [LABEL],
    offers: ({ inputs }) => [JSON.stringify(valueAt(inputs, ["spec"]) ?? {})],
  },
  inputs: {
    metadata: ANNOTATED,
    spec: block({
      clusterIP: text(edited),
      type: text(),
      loadBalancerClass: text(),
      selector: free(),
      ports: free(),
    }),
  },
});
export type Service = Instance<typeof Service>;

export const Ingress = kubernetesType<ingress.IngressArgs>()("networking.k8s.io:Ingress", {
  links: {
    refers: {
      "spec.defaultBackend.service": SERVICE,
      "spec.rules.http.paths.backend.service": SERVICE,
      "spec.ingressClassName": INGRESS_CLASS,
    },
    offers: offersNothing,
  },
  inputs: {
    metadata: ANNOTATED,
    spec: block({ ingressClassName: text(), defaultBackend: free(), rules: list(block({ http: free() })) }),
  },
});
export type Ingress = Instance<typeof Ingress>;

export const IngressClass = kubernetesType<{ spec: { controller: string } }>()(
  "networking.k8s.io:IngressClass",
  {
    links: { is: INGRESS_CLASS },
    inputs: { spec: block({ controller: text() }) },
  },
);

// The Gateway API's kinds are custom resources, so no SDK has their types.
export const HttpRoute = kubernetesType<{ spec: { rules: { backendRefs: unknown }[] } }>()(
  "gateway.networking.k8s.io:HTTPRoute",
  {
    alsoFor: ["gateway.networking.k8s.io:GRPCRoute"],
    links: { refers: { "spec.rules.backendRefs": SERVICE }, offers: offersNothing },
    inputs: { spec: block({ rules: list(block({ backendRefs: free() })) }) },
  },
);

export const Gateway = kubernetesType<{ spec: { gatewayClassName: string } }>()(
  "gateway.networking.k8s.io:Gateway",
  {
    links: { refers: { "spec.gatewayClassName": GATEWAY_CLASS }, offers: offersNothing },
    inputs: { spec: leftSealed(block({ gatewayClassName: text() })) },
  },
);

export const GatewayClass = kubernetesType<unknown>()("gateway.networking.k8s.io:GatewayClass", {
  links: { is: GATEWAY_CLASS },
  inputs: {},
});
