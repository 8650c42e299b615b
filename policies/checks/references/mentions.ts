// Which objects hold a resource's identifier as text. Pulumi sees no dependency there.
import { candidatesIn } from "../../formats/identifiers";
import { isRecord } from "../../formats/parsed";
import { identifiersOf } from "../../inventory/identifiers";
import { unrecorded } from "../../inventory/reads";
import { oncePerSnapshot, type Snapshot } from "../../inventory/snapshot";
import { groupBy } from "../../model/group-by";
import type { Resource } from "../../model/resource";
import { Undeclared } from "../../model/resource-type";
import { AwsResource } from "../../providers/aws/aws-type";
import { Addon, PodIdentity } from "../../providers/aws/eks";
import { AwsAuth, Secret } from "../../providers/kubernetes/config";
import { KubernetesObject } from "../../providers/kubernetes/object";

/** Nothing acts on what these hold. */
const ONLY_DESCRIBES = /^(?:tags|labels)$|[/-]tags$|description$|last-applied-configuration$/i;

function textsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  if (Array.isArray(value)) return value.flatMap(textsIn);
  return isRecord(value)
    ? Object.entries(value).flatMap(([key, inner]) => (ONLY_DESCRIBES.test(key) ? [] : textsIn(inner)))
    : [];
}

function textsOf(holder: Resource): string[] {
  const encoded = Secret.is(holder) ? textsIn(holder.inputs.data) : [];
  return [
    ...textsIn(holder.raw?.inputs ?? holder.inputs),
    ...encoded.map((text) => Buffer.from(text, "base64").toString()),
  ];
}

export const identifiedIn = (snapshot: Snapshot): Resource[] =>
  unrecorded(() => snapshot.all(AwsResource, Undeclared)).filter((each) => identifiersOf(each).length > 0);

/** By identifier. A mapping in aws-auth for a role that is gone does no harm. */
export const holdersIn = oncePerSnapshot((snapshot) => {
  const known = new Set(identifiedIn(snapshot.today).flatMap(identifiersOf));
  const mentions = unrecorded(() => snapshot.all(KubernetesObject, Addon, PodIdentity))
    .filter(({ kind }) => kind !== AwsAuth)
    .flatMap((holder) =>
      textsOf(holder)
        .flatMap(candidatesIn)
        .filter((candidate) => known.has(candidate))
        .map((identifier) => ({ identifier, holder })),
    );
  return groupBy(mentions, ({ identifier }) => identifier);
});
