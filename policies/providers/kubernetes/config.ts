import type * as configMap from "@pulumi/kubernetes/core/v1/configMap";
import type * as secret from "@pulumi/kubernetes/core/v1/secret";
import type * as account from "@pulumi/kubernetes/core/v1/serviceAccount";
import { block, flag, free, leftSealed, text } from "../../model/field";
import { type ObjectKind, offersNothing } from "../../model/links";
import type { Resource } from "../../model/resource";
import type { Instance } from "../../model/resource-type";
import { keysOf, SEALED, valueAt } from "../../model/value";
import { ROLE } from "../aws/object-kinds";
import { kubernetesType, LIVE_METADATA, METADATA } from "./object";
import { CONFIG_MAP, SECRET, SERVICE_ACCOUNT } from "./object-kinds";
import { edited } from "./replaces";

export const AWS_AUTH = { namespace: "kube-system", name: "aws-auth", id: "kube-system/aws-auth" } as const;

const DATA = { data: leftSealed(free()), binaryData: leftSealed(free()) };
const keysInData = ({ inputs }: Resource): string[] =>
  ["data", "binaryData"].flatMap((field) => keysOf(valueAt(inputs, [field])));

const configMapType = kubernetesType<configMap.ConfigMapArgs, configMap.ConfigMap>();

/** What replaces one is in `config-map-diff.ts`. */
export const ConfigMap = configMapType("core:ConfigMap", {
  keepsAll: true,
  links: { is: CONFIG_MAP, offers: keysInData, isReplacedByEdits: true },
  inputs: { ...DATA, immutable: leftSealed(flag()) },
  outputs: DATA,
});
export type ConfigMap = Instance<typeof ConfigMap>;

/** `kube-system/aws-auth`, or a patch of it. No token names it: its identity does. */
export const AwsAuth = configMapType("aws-auth:ConfigMap", {
  keepsAll: true,
  isQuoted: true,
  inputs: {
    metadata: block({ name: text(), namespace: text(), annotations: free() }),
    data: free(),
    binaryData: free(),
    immutable: flag(),
  },
  outputs: { metadata: LIVE_METADATA, data: free(), binaryData: free() },
});
export type AwsAuth = ConfigMap;

export const Secret = kubernetesType<secret.SecretArgs, secret.Secret>()("core:Secret", {
  keepsAll: true,
  links: { is: SECRET, offers: offersNothing, isReplacedByEdits: true },
  inputs: {
    type: leftSealed(text(edited)),
    data: leftSealed(free(edited)),
    stringData: leftSealed(free(edited)),
    immutable: leftSealed(flag()),
  },
  // Its data stays sealed, so only a dry run shows that it is replaced.
  outputs: { metadata: LIVE_METADATA },
});

/** The role that a service account's annotation names. */
export const ANNOTATED_ROLE: ObjectKind = { ...ROLE, within: "eks.amazonaws.com/role-arn" };

export const ServiceAccount = kubernetesType<account.ServiceAccountArgs>()("core:ServiceAccount", {
  links: {
    is: SERVICE_ACCOUNT,
    refers: { "metadata.annotations": ANNOTATED_ROLE, imagePullSecrets: SECRET },
  },
  inputs: { metadata: block({ ...METADATA, annotations: free() }), imagePullSecrets: leftSealed(free()) },
});

/** State does not show the keys of a ConfigMap whose data is one secret, so an edit of them cannot be seen. */
export const hidesKeys = (resource: Resource): boolean =>
  ConfigMap.is(resource) && resource.inputs.data === SEALED;
