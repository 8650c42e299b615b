import { Decoder } from "../model/decode";
import { block, text } from "../model/field";
import { type ResourceType, RootStack, StackReference, Undeclared } from "../model/resource-type";
import { textAt } from "../model/value";
import type { ProviderModel, Providers } from "../plan/provider-model";
import { AwsProvider, AwsResource } from "./aws/aws-type";
import { Cluster } from "./aws/cluster";
import * as compute from "./aws/compute";
import * as eks from "./aws/eks";
import * as firewall from "./aws/firewall";
import * as iam from "./aws/iam";
import * as kms from "./aws/kms";
import { awsModel } from "./aws/model";
import * as network from "./aws/network";
import { LocalCommand } from "./command";
import { ClusterComponent, IrsaComponent, isManifestToken, Manifest, VpcCni } from "./components";
import * as clusterWide from "./kubernetes/cluster-wide";
import { AWS_AUTH, AwsAuth, ConfigMap, Secret, ServiceAccount } from "./kubernetes/config";
import * as gitops from "./kubernetes/gitops";
import * as karpenter from "./kubernetes/karpenter";
import { kubernetesModel } from "./kubernetes/model";
import { groupAndKind, KubernetesObject } from "./kubernetes/object";
import { KubernetesProvider } from "./kubernetes/provider";
import * as rbac from "./kubernetes/rbac";
import * as storage from "./kubernetes/storage";
import * as traffic from "./kubernetes/traffic";
import * as workloads from "./kubernetes/workloads";

const DECLARED: readonly ResourceType[] = [
  ...[
    RootStack,
    StackReference,
    ClusterComponent,
    VpcCni,
    IrsaComponent,
    AwsProvider,
    KubernetesProvider,
    Cluster,
    ConfigMap,
    Secret,
    ServiceAccount,
    LocalCommand,
  ],
  ...[
    compute,
    eks,
    iam,
    kms,
    network,
    firewall,
    clusterWide,
    gitops,
    karpenter,
    rbac,
    storage,
    traffic,
    workloads,
  ].flatMap((file) => Object.values<ResourceType>(file)),
];
const BY_TOKEN = new Map(
  DECLARED.flatMap((type) => Object.keys(type.tokens ?? {}).map((token) => [token, type] as const)),
);

const MODELS = new Map<string, ProviderModel>([
  ["aws", awsModel],
  ["aws-native", awsModel],
  ["kubernetes", kubernetesModel],
]);
const packageOf = (token: string): string => /^(?:pulumi:providers:)?([^:]*)/.exec(token)?.[1] ?? "";

function typeOf(token: string): ResourceType {
  if (!token.startsWith("kubernetes:"))
    return BY_TOKEN.get(token) ?? (MODELS.get(packageOf(token)) === awsModel ? AwsResource : Undeclared);
  return isManifestToken(token) ? Manifest : (BY_TOKEN.get(groupAndKind(token)) ?? KubernetesObject);
}

/** A `CustomResource` of `v1` has no group in its token. */
const isMapToken = (token: string): boolean => /^kubernetes:(?:core\/)?v1:ConfigMap(?:Patch)?$/.test(token);
const IDENTITY = { metadata: block({ name: text(), namespace: text() }) };

/** The resource types and providers that the pack knows. */
export const providers: Providers = {
  declared: DECLARED,
  ofDeployed: (token, id) => (id === AWS_AUTH.id && isMapToken(token) ? AwsAuth : typeOf(token)),
  ofDesired(token, props, providerInputs) {
    if (!isMapToken(token)) return typeOf(token);
    const { metadata } = new Decoder().props(props, IDENTITY);
    const namespace = textAt(metadata, "namespace") ?? textAt(providerInputs, "namespace");
    return textAt(metadata, "name") === AWS_AUTH.name && namespace === AWS_AUTH.namespace
      ? AwsAuth
      : typeOf(token);
  },
  isOnCluster: (token) =>
    /^(?:kubernetes:|eks:|aws:eks\/|aws-native:eks:|pulumi:providers:(?:kubernetes|eks)$)/.test(token),
  modelOf: (token) => MODELS.get(packageOf(token)),
};
