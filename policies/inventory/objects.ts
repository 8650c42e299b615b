import type { DeployedResource, DesiredResource, Resource } from "../model/resource";
import type { Index } from "../model/resource-set";
import { at, differs, textAt, type Value } from "../model/value";
import type { Plan } from "../plan/plan";
import { stepOf } from "../plan/predict";
import type { Replace } from "../plan/step";
import { AwsAuth } from "../providers/kubernetes/config";
import { CONNECTION_INPUTS } from "../providers/kubernetes/kubeconfig-source";
import { isAutoNamed } from "../providers/kubernetes/model";
import { groupAndKind, identityOf, isPatch, KubernetesObject } from "../providers/kubernetes/object";
import {
  connection,
  KubernetesProvider,
  namespaceOf,
  providerOfObject,
  rendersToYaml,
  unknownInputOf,
} from "../providers/kubernetes/provider";
import { reachesSameServer } from "../providers/kubernetes/provider-diff";
import { locationOf, locationOfProvider } from "./location";
import { isDeleted } from "./removals";

/** A patch does not own its object, and Helm looks after a release's. */
export const ownsObject = (resource: Resource): boolean =>
  KubernetesObject.is(resource) && !isPatch(resource) && !resource.type.startsWith("kubernetes:helm.sh/");

function declares(plan: Plan, desired: KubernetesObject, { id }: DeployedResource): boolean {
  const name = textAt(desired.inputs, "metadata", "name");
  // A namespace that only an unknown kubeconfig could name is nearly always this one.
  const unnamed = at(desired.inputs, "metadata", "namespace") === undefined;
  const resolved = namespaceOf(plan, desired);
  const namespace: Value = unnamed && typeof resolved !== "string" ? "default" : resolved;
  return (
    name !== undefined && (id === name || (typeof namespace === "string" && id === `${namespace}/${name}`))
  );
}

export interface DoubleOwner {
  readonly leaving: DeployedResource;
  readonly staying: DesiredResource;
  /** Nothing shows whether the two are on one cluster. */
  readonly isInDoubt: boolean;
}

/** A kubeconfig that is a missing file or a sealed secret, or that the machine chooses, may lead anywhere. */
function hasNoAddress(plan: Plan, object: Resource): boolean {
  const provider = providerOfObject(plan, object);
  const location = provider && !rendersToYaml(provider) ? locationOfProvider(plan, provider) : "new ";
  return (
    provider !== undefined &&
    connection(plan, provider).state !== "unknown" &&
    !/^(?:https?:|new )/.test(location)
  );
}

/** Whether two contexts of the machine's own kubeconfig are all that tells them apart. */
const areBothAmbient = (plan: Plan, ...objects: Resource[]): boolean =>
  objects.every((object) => locationOf(plan, object)?.startsWith("["));

const objectKey = ({ type }: Resource, name: string | undefined): string =>
  `${groupAndKind(type)} ${name ?? ""}`;

/** One with a namespace of its own is found under its id, and any other under its name. */
const BY_IDENTITY: Index = (resource) => {
  if (!KubernetesObject.is(resource) || !ownsObject(resource)) return undefined;
  const [namespace, name] = (["namespace", "name"] as const).map((key) =>
    textAt(resource.inputs, "metadata", key),
  );
  return objectKey(resource, namespace ? `${namespace}/${name ?? ""}` : name);
};

/** The resource that declares the same object as this one, which leaves. */
export function otherOwnerOf(plan: Plan, leaving: DeployedResource): DoubleOwner | undefined {
  if (!ownsObject(leaving) || rendersToYaml(providerOfObject(plan, leaving))) return undefined;
  const candidates = [...new Set([leaving.id, identityOf(leaving.id).name])]
    .flatMap((name) => plan.program.find(BY_IDENTITY, objectKey(leaving, name)))
    .filter((desired) => KubernetesObject.is(desired) && declares(plan, desired, leaving));
  const certain = candidates.find((desired) => locationOf(plan, desired) === locationOf(plan, leaving));
  const mayBeSame = (desired: DesiredResource): boolean =>
    !plan.priorOf(desired) &&
    [leaving, desired].some((each) => hasNoAddress(plan, each)) &&
    !areBothAmbient(plan, leaving, desired) &&
    !rendersToYaml(providerOfObject(plan, desired));
  const staying = certain ?? candidates.find(mayBeSame);
  return staying && { leaving, staying, isInDoubt: !certain };
}

/** Objects that one resource deletes as it leaves the stack, while another still declares them. */
export const objectsWithTwoOwners = (plan: Plan): DoubleOwner[] =>
  plan.deployed
    .of(KubernetesObject)
    .filter((prior) => isDeleted(plan, prior))
    .flatMap((prior) => otherOwnerOf(plan, prior) ?? []);

/** Retained objects that a new resource creates again. An import would show the live object's uid in the preview. */
export const retainedInTheWay = (plan: Plan): DoubleOwner[] =>
  plan.deployed
    .of(KubernetesObject)
    .filter((prior) => prior.retainOnDelete && stepOf(plan, prior).op === "delete")
    .flatMap((prior) => otherOwnerOf(plan, prior) ?? [])
    .filter(
      ({ staying, isInDoubt }) =>
        !isInDoubt &&
        staying.outputsFrom === "preview" &&
        !plan.priorOf(staying) &&
        KubernetesObject.is(staying) &&
        !textAt(staying.outputs, "metadata", "uid"),
    );

/** A copy with another uid is on the cluster that the replacement has already left. */
export const isSameObject = (copy: DeployedResource, live: DeployedResource): boolean =>
  KubernetesObject.is(copy) &&
  KubernetesObject.is(live) &&
  copy.id === live.id &&
  !differs(at(copy.outputs, "metadata", "uid"), at(live.outputs, "metadata", "uid"));

/** Whether a replacement creates the object while it still exists on the same server. */
export function meetsItself(
  plan: Plan,
  { prior, desired, cause, deletesFirst }: Replace<KubernetesObject>,
): boolean {
  const provider = providerOfObject(plan, desired);
  if (!ownsObject(desired) || !provider || rendersToYaml(provider) || deletesFirst) return false;
  // Where either server cannot be told, the same inputs still lead to the same one.
  const isElsewhere =
    cause.kind === "provider" &&
    !(reachesSameServer(plan, cause.before, cause.after) ?? hasSameConnection(cause.before, cause.after));
  if (isElsewhere) return false;
  // The rules about aws-auth know more of it than this does.
  if (cause.kind !== "provider" && prior.kind === AwsAuth) return false;
  // An unknown provider leaves inputs unchecked, so they cannot be compared.
  if (cause.kind !== "provider" && cause.kind !== "requested" && unknownInputOf(provider)) return false;
  return !isAutoNamed(desired) && declares(plan, desired, prior);
}

const hasSameConnection = (before: Resource, after: Resource): boolean =>
  KubernetesProvider.is(before) &&
  KubernetesProvider.is(after) &&
  CONNECTION_INPUTS.every((input) => !differs(before.inputs[input], after.inputs[input]));
