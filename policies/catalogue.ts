import type { Rule } from "./rule";
import { authModeMigrationSafe } from "./rules/auth-mode-migration-safe";
import { awsAuthKeepsNodes } from "./rules/aws-auth-keeps-nodes";
import { awsAuthKeepsUsers } from "./rules/aws-auth-keeps-users";
import { awsAuthNotDeleted } from "./rules/aws-auth-not-deleted";
import { awsAuthNotReplaced } from "./rules/aws-auth-not-replaced";
import { awsAuthUpdatesInPlace } from "./rules/aws-auth-updates-in-place";
import { awsAuthValid } from "./rules/aws-auth-valid";
import { clusterNotDeleted } from "./rules/cluster-not-deleted";
import { clusterNotReplaced } from "./rules/cluster-not-replaced";
import { deployedStateReadable } from "./rules/deployed-state-readable";
import { irsaTrustValid } from "./rules/irsa-trust-valid";
import { k8sObjectNotLost } from "./rules/k8s-object-not-lost";
import { k8sProviderNotAmbient } from "./rules/k8s-provider-not-ambient";
import { k8sProviderNotReplaced } from "./rules/k8s-provider-not-replaced";
import { kubeconfigExecSupported } from "./rules/kubeconfig-exec-supported";
import { kubeconfigHasCa } from "./rules/kubeconfig-has-ca";
import { kubeconfigTokenNotStatic } from "./rules/kubeconfig-token-not-static";
import { manifestsNeedKnownKubeconfig } from "./rules/manifests-need-known-kubeconfig";
import { noAwsIamIrsaComponent } from "./rules/no-aws-iam-irsa-component";
import { teardownOrderSafe } from "./rules/teardown-order-safe";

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
];
