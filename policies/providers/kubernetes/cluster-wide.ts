// Objects that hold or govern others.
import type * as crd from "@pulumi/kubernetes/apiextensions/v1/customResourceDefinition";
import type * as namespace from "@pulumi/kubernetes/core/v1/namespace";
import type * as quota from "@pulumi/kubernetes/core/v1/resourceQuota";
import type * as release from "@pulumi/kubernetes/helm/v3/release";
import type * as binding from "@pulumi/kubernetes/rbac/v1/roleBinding";
import { block, free, leftSealed, text } from "../../model/field";
import type { Instance } from "../../model/resource-type";
import { kubernetesType } from "./object";
import { edited } from "./replaces";

export const Namespace = kubernetesType<namespace.NamespaceArgs>()("core:Namespace", {
  keepsAll: true,
  inputs: {},
});

export const Crd = kubernetesType<crd.CustomResourceDefinitionArgs>()(
  "apiextensions.k8s.io:CustomResourceDefinition",
  {
    inputs: { spec: block({ group: text(), names: block({ kind: text() }) }) },
  },
);

export const Release = kubernetesType<release.ReleaseArgs, release.Release>()("helm.sh:Release", {
  inputs: {
    name: leftSealed(text(edited)),
    namespace: leftSealed(text(edited)),
    chart: leftSealed(text()),
    values: leftSealed(block({ kubeProxyReplacement: free() })),
  },
  outputs: { resourceNames: free() },
});
export type Release = Instance<typeof Release>;

const BINDING = { inputs: { roleRef: leftSealed(free(edited)) } };
export const RoleBinding = kubernetesType<binding.RoleBindingArgs>()(
  "rbac.authorization.k8s.io:RoleBinding",
  BINDING,
);
export const ClusterRoleBinding = kubernetesType<binding.RoleBindingArgs>()(
  "rbac.authorization.k8s.io:ClusterRoleBinding",
  BINDING,
);

export const Quota = kubernetesType<quota.ResourceQuotaArgs>()("core:ResourceQuota", {
  inputs: { spec: leftSealed(block({ scopes: free(edited) })) },
});

// Karpenter's kinds are custom resources, so no SDK has their types.
export const NodeClass = kubernetesType<{ spec: { role: string; instanceProfile: string } }>()(
  "karpenter.k8s.aws:EC2NodeClass",
  {
    inputs: { spec: block({ role: text(), instanceProfile: text() }) },
  },
);
export const NodePool = kubernetesType<unknown>()("karpenter.sh:NodePool", { inputs: {} });
