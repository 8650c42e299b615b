import type { Rule } from "./rule";
import { accessEntryValid } from "./rules/access-entry-valid";
import { adminsKeepAccess } from "./rules/admins-keep-access";
import { authModeMigrationSafe } from "./rules/auth-mode-migration-safe";
import { awsAuthKeepsNodes } from "./rules/aws-auth-keeps-nodes";
import { awsAuthKeepsUsers } from "./rules/aws-auth-keeps-users";
import { awsAuthNotDeleted } from "./rules/aws-auth-not-deleted";
import { awsAuthNotReplaced } from "./rules/aws-auth-not-replaced";
import { awsAuthUpdatesInPlace } from "./rules/aws-auth-updates-in-place";
import { awsAuthValid } from "./rules/aws-auth-valid";
import { awsObjectNotLost } from "./rules/aws-object-not-lost";
import { clusterIsProtected } from "./rules/cluster-is-protected";
import { clusterNotDeleted } from "./rules/cluster-not-deleted";
import { clusterNotReplaced } from "./rules/cluster-not-replaced";
import { clusterStaysReachable } from "./rules/cluster-stays-reachable";
import { clusterUpgradeSafe } from "./rules/cluster-upgrade-safe";
import { coreAddonNotRemoved } from "./rules/core-addon-not-removed";
import { deployedStateReadable } from "./rules/deployed-state-readable";
import { encryptionKeyNotLost } from "./rules/encryption-key-not-lost";
import { helmUpgradeSafe } from "./rules/helm-upgrade-safe";
import { irsaTrustValid } from "./rules/irsa-trust-valid";
import { k8sDataNotLost } from "./rules/k8s-data-not-lost";
import { k8sObjectNotLost } from "./rules/k8s-object-not-lost";
import { k8sProviderNotAmbient } from "./rules/k8s-provider-not-ambient";
import { k8sProviderNotReplaced } from "./rules/k8s-provider-not-replaced";
import { kubeconfigExecSupported } from "./rules/kubeconfig-exec-supported";
import { kubeconfigHasCa } from "./rules/kubeconfig-has-ca";
import { kubeconfigTokenNotStatic } from "./rules/kubeconfig-token-not-static";
import { listedResourcesStay } from "./rules/listed-resources-stay";
import { liveClusterReadable } from "./rules/live-cluster-readable";
import { manifestsNeedKnownKubeconfig } from "./rules/manifests-need-known-kubeconfig";
import { noAwsIamIrsaComponent } from "./rules/no-aws-iam-irsa-component";
import { nodesKeepAccess } from "./rules/nodes-keep-access";
import { nodesNotLost } from "./rules/nodes-not-lost";
import { oidcProviderNotLost } from "./rules/oidc-provider-not-lost";
import { otherStacksKeepWorking } from "./rules/other-stacks-keep-working";
import { rolesKeepPolicies } from "./rules/roles-keep-policies";
import { stackNotEmptied } from "./rules/stack-not-emptied";
import { teardownOrderSafe } from "./rules/teardown-order-safe";
import { trafficKeepsBackends } from "./rules/traffic-keeps-backends";
import { trafficNotInterrupted } from "./rules/traffic-not-interrupted";
import { updateIsPreviewed } from "./rules/update-is-previewed";
import { workloadsKeepDependencies } from "./rules/workloads-keep-dependencies";

export const catalogue: readonly Rule[] = [
  awsAuthNotReplaced,
  awsAuthNotDeleted,
  kubeconfigHasCa,
  manifestsNeedKnownKubeconfig,
  deployedStateReadable,
  awsAuthValid,
  awsAuthKeepsNodes,
  awsAuthKeepsUsers,
  authModeMigrationSafe,
  awsAuthUpdatesInPlace,
  clusterNotReplaced,
  clusterNotDeleted,
  k8sProviderNotReplaced,
  k8sObjectNotLost,
  k8sProviderNotAmbient,
  kubeconfigExecSupported,
  kubeconfigTokenNotStatic,
  teardownOrderSafe,
  noAwsIamIrsaComponent,
  irsaTrustValid,
  nodesKeepAccess,
  adminsKeepAccess,
  accessEntryValid,
  nodesNotLost,
  rolesKeepPolicies,
  coreAddonNotRemoved,
  encryptionKeyNotLost,
  oidcProviderNotLost,
  clusterStaysReachable,
  clusterUpgradeSafe,
  awsObjectNotLost,
  k8sDataNotLost,
  trafficNotInterrupted,
  stackNotEmptied,
  trafficKeepsBackends,
  workloadsKeepDependencies,
  listedResourcesStay,
  clusterIsProtected,
  helmUpgradeSafe,
  otherStacksKeepWorking,
  liveClusterReadable,
  // Last, so that the others have their config when it asks what they guard.
  updateIsPreviewed,
];
