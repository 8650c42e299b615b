import type * as service from "@pulumi/kubernetes/core/v1/service";
import type * as ingress from "@pulumi/kubernetes/networking/v1/ingress";
import type * as networkPolicy from "@pulumi/kubernetes/networking/v1/networkPolicy";
import { block, free, leftSealed, list, text } from "../../model/field";
import { offersNothing } from "../../model/links";
import type { Resource } from "../../model/resource";
import type { Instance } from "../../model/resource-type";
import { textsOf, valueAt, valuesAlong } from "../../model/value";
import { kubernetesType, METADATA } from "./object";
import {
  ALB_GROUP,
  CERTIFICATE,
  FORWARDED_SERVICE,
  GATEWAY,
  GATEWAY_CLASS,
  INGRESS_CLASS,
  LABEL,
  REFERENCE_GRANT,
  SECRET,
  SERVICE,
} from "./object-kinds";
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

/** Its ALB group with its scheme, if it names both. */
function schemeInGroup({ inputs }: Resource): string | undefined {
  const settings = textsOf(
    ["group.name", "scheme"].map((name) =>
      valueAt(inputs, ["metadata", "annotations", `alb.ingress.kubernetes.io/${name}`]),
    ),
  );
  return settings.length === 2 ? settings.join(" ") : undefined;
}

export const Ingress = kubernetesType<ingress.IngressArgs>()("networking.k8s.io:Ingress", {
  links: {
    refers: {
      "spec.defaultBackend.service": SERVICE,
      "spec.rules.http.paths.backend.service": SERVICE,
      "spec.ingressClassName": INGRESS_CLASS,
      "spec.tls.secretName": SECRET,
      "metadata.annotations": FORWARDED_SERVICE,
      metadata: ALB_GROUP,
    },
    offers: (each) => [schemeInGroup(each) ?? "no scheme"],
    takesOver: (each) => schemeInGroup(each) !== undefined,
  },
  inputs: {
    metadata: ANNOTATED,
    spec: block({
      ingressClassName: text(),
      defaultBackend: free(),
      rules: list(block({ http: free() })),
      tls: leftSealed(list(block({ secretName: text() }))),
    }),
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
export const HttpRoute = kubernetesType<{
  spec: { parentRefs: unknown; rules: { backendRefs: unknown }[] };
}>()("gateway.networking.k8s.io:HTTPRoute", {
  alsoFor: ["gateway.networking.k8s.io:GRPCRoute"],
  links: {
    refers: { "spec.rules.backendRefs": SERVICE, "spec.parentRefs": GATEWAY },
    selects: [REFERENCE_GRANT],
    offers: offersNothing,
  },
  inputs: { spec: block({ parentRefs: leftSealed(free()), rules: list(block({ backendRefs: free() })) }) },
});

export const Gateway = kubernetesType<{ spec: { gatewayClassName: string; listeners: unknown } }>()(
  "gateway.networking.k8s.io:Gateway",
  {
    links: {
      is: GATEWAY,
      refers: { "spec.gatewayClassName": GATEWAY_CLASS, "spec.listeners.tls.certificateRefs": CERTIFICATE },
      selects: [REFERENCE_GRANT],
      offers: ({ inputs }) => textsOf(valuesAlong(inputs, "spec.listeners.name")),
    },
    inputs: { spec: leftSealed(block({ gatewayClassName: text(), listeners: free() })) },
  },
);

export const ReferenceGrant = kubernetesType<{ spec: { from: unknown; to: unknown } }>()(
  "gateway.networking.k8s.io:ReferenceGrant",
  {
    links: { is: REFERENCE_GRANT },
    inputs: { spec: leftSealed(block({ from: free(), to: free() })) },
  },
);

export const GatewayClass = kubernetesType<unknown>()("gateway.networking.k8s.io:GatewayClass", {
  links: { is: GATEWAY_CLASS },
  inputs: {},
});

export const NetworkPolicy = kubernetesType<networkPolicy.NetworkPolicyArgs>()(
  "networking.k8s.io:NetworkPolicy",
  {
    inputs: { spec: leftSealed(block({ podSelector: free(), policyTypes: free(), egress: free() })) },
  },
);
