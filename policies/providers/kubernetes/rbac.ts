import type * as binding from "@pulumi/kubernetes/rbac/v1/roleBinding";
import { free, leftSealed } from "../../model/field";
import { offersNothing } from "../../model/links";
import { valueAt } from "../../model/value";
import { kubernetesType } from "./object";
import { CLUSTER_ROLE, RBAC_ROLE } from "./object-kinds";
import { edited } from "./replaces";

export const RbacRole = kubernetesType<unknown>()("rbac.authorization.k8s.io:Role", {
  links: { is: RBAC_ROLE },
  inputs: {},
});

export const ClusterRole = kubernetesType<unknown>()("rbac.authorization.k8s.io:ClusterRole", {
  links: { is: CLUSTER_ROLE },
  inputs: {},
});

const inputs = { roleRef: leftSealed(free(edited)), subjects: leftSealed(free()) };

export const RoleBinding = kubernetesType<binding.RoleBindingArgs>()(
  "rbac.authorization.k8s.io:RoleBinding",
  {
    // `roleRef` names either kind, and a path stands for one.
    links: {
      refers: { roleRef: RBAC_ROLE, clusterRoleRef: CLUSTER_ROLE },
      effectiveValues: { clusterRoleRef: (resource) => valueAt(resource.inputs, ["roleRef"]) },
      offers: offersNothing,
    },
    inputs,
  },
);

export const ClusterRoleBinding = kubernetesType<binding.RoleBindingArgs>()(
  "rbac.authorization.k8s.io:ClusterRoleBinding",
  { links: { refers: { roleRef: CLUSTER_ROLE }, offers: offersNothing }, inputs },
);
