// Objects that hold or govern others.
import type * as webhooks from "@pulumi/kubernetes/admissionregistration/v1/validatingWebhookConfiguration";
import type * as crd from "@pulumi/kubernetes/apiextensions/v1/customResourceDefinition";
import type * as namespace from "@pulumi/kubernetes/core/v1/namespace";
import type * as quota from "@pulumi/kubernetes/core/v1/resourceQuota";
import type * as release from "@pulumi/kubernetes/helm/v3/release";

import { block, free, leftSealed, list, text } from "../../model/field";
import { offersNothing } from "../../model/links";
import type { Instance } from "../../model/resource-type";
import { kubernetesType } from "./object";
import { CRD, NAMESPACE, SERVICE } from "./object-kinds";
import { edited } from "./replaces";

export const Namespace = kubernetesType<namespace.NamespaceArgs>()("core:Namespace", {
  keepsAll: true,
  links: { is: NAMESPACE, offers: offersNothing },
  inputs: {},
});

export const Crd = kubernetesType<crd.CustomResourceDefinitionArgs>()(
  "apiextensions.k8s.io:CustomResourceDefinition",
  {
    links: {
      is: CRD,
      refers: { "spec.conversion.webhook.clientConfig.service": SERVICE },
      offers: offersNothing,
    },
    inputs: {
      spec: block({ group: text(), names: block({ kind: text() }), conversion: leftSealed(free()) }),
    },
  },
);

export const Release = kubernetesType<release.ReleaseArgs, release.Release>()("helm.sh:Release", {
  keepsRaw: true,
  inputs: {
    name: leftSealed(text(edited)),
    namespace: leftSealed(text(edited)),
    chart: leftSealed(text()),
    values: leftSealed(
      block({
        kubeProxyReplacement: free(),
        region: free(),
        vpcId: free(),
        vpcTags: free(),
        hostNetwork: free(),
      }),
    ),
  },
  outputs: { resourceNames: free() },
});
export type Release = Instance<typeof Release>;

export const Quota = kubernetesType<quota.ResourceQuotaArgs>()("core:ResourceQuota", {
  inputs: { spec: leftSealed(block({ scopes: free(edited) })) },
});

export const Webhooks = kubernetesType<webhooks.ValidatingWebhookConfigurationArgs>()(
  "admissionregistration.k8s.io:ValidatingWebhookConfiguration",
  {
    alsoFor: ["admissionregistration.k8s.io:MutatingWebhookConfiguration"],
    links: { refers: { "webhooks.clientConfig.service": SERVICE }, offers: offersNothing },
    inputs: { webhooks: list(block({ clientConfig: block({ service: free() }), failurePolicy: text() })) },
  },
);

export const ApiService = kubernetesType<{ spec: { service: unknown } }>()(
  "apiregistration.k8s.io:APIService",
  {
    links: { refers: { "spec.service": SERVICE }, offers: offersNothing },
    inputs: { spec: block({ service: free() }) },
  },
);
