import { type Deployed, type Desired, isIgnored } from "../../model/resource";
import type { Index } from "../../model/resource-set";
import {
  at,
  contains,
  differs,
  isOpaque,
  isProps,
  keysOf,
  textAt,
  UNKNOWN,
  type Value,
} from "../../model/value";
import { perPlanState } from "../../plan/memo";
import type { Plan } from "../../plan/plan";
import type { Previewed } from "../../plan/provider-model";
import { hasVersion } from "../version";
import { Crd, Namespace } from "./cluster-wide";
import { AwsAuth } from "./config";
import { type Manager, managersOf, owns } from "./managers";
import { isPatch, KubernetesObject } from "./object";
import {
  createsOverExisting,
  type KubernetesProvider,
  providerOfObject,
  unknownInputOf,
  usesServerSideApply,
} from "./provider";
import { reachesSameServer } from "./provider-diff";
import { PersistentVolumeClaim, Volume } from "./storage";
import { StatefulSet } from "./workloads";

/** What the API server's dry run, which the preview's outputs hold, says of the engine's step. */
export function readDryRun(
  plan: Plan,
  prior: Deployed<KubernetesObject>,
  desired: Desired<KubernetesObject>,
  isDiffHidden: () => boolean,
): Previewed {
  const provider = providerOfObject(plan, desired);
  if (!provider || unknownInputOf(provider) || contains(desired.inputs, UNKNOWN)) return "unclear";
  if ((["name", "uid"] as const).some((key) => isOpaque(at(prior.outputs, "metadata", key))))
    return "unclear";
  const serverSide = usesServerSideApply(plan, provider);
  const [name, oldName] = [desired, prior].map(({ outputs }) => textAt(outputs, "metadata", "name"));
  if (name && oldName && name !== oldName) return "replaced";
  const [uid, oldUid] = [desired, prior].map(({ outputs }) => textAt(outputs, "metadata", "uid"));
  if (!uid) return oldUid ? readEcho(plan, prior, desired, provider, isDiffHidden) : "unclear";
  const stored = textAt(desired.outputs, "metadata", "resourceVersion") !== undefined;
  if (!stored && uid !== oldUid) {
    // On another server there was never anything, so an absence there shows no repair.
    const before = plan.providerOf(prior);
    if (!before || reachesSameServer(plan, before, provider) !== false) return "absent";
    return plan.run.flags.refresh ? "unclear" : "replaced";
  }
  if (!serverSide) return "kept";
  if (at(desired.inputs, "metadata", "annotations", "pulumi.com/patchFieldManager")) return "unclear";
  return AwsAuth.is(prior) ? readMapManagers(plan, desired) : readManagers(prior, desired);
}

/**
 * The outputs only repeat the inputs. A create gives that where the provider makes no dry run of it, or where the dry run
 * meets the old object. But so does an update by an identity that may not write.
 */
function readEcho(
  plan: Plan,
  prior: Deployed<KubernetesObject>,
  desired: Desired<KubernetesObject>,
  provider: KubernetesProvider,
  isDiffHidden: () => boolean,
): Previewed {
  if (hasVersion(provider, "<4") || createsOverExisting(plan, provider) || isPatch(desired)) return "unclear";
  // After a refresh, a client-side create may just as well restore a deleted object.
  const mayRestore = plan.run.flags.refresh && !usesServerSideApply(plan, provider);
  // Unchanged inputs would have kept their old outputs.
  if (!mayRestore && isUnchangedMap(prior, desired)) return "replaced";
  if (!isIrreplaceable(desired))
    return isSealedEdit(plan, prior, desired) && isDiffHidden() ? "replaced" : "unclear";
  return !mayRestore && desired.kind.keepsAll && mayWriteBeside(plan, desired) ? "replaced" : "no dry run";
}

/** Whether no update in place would explain an echo: nothing in sight has changed, or the identity may write. */
const isSealedEdit = (plan: Plan, prior: KubernetesObject, desired: KubernetesObject): boolean =>
  !plan.run.flags.refresh &&
  desired.kind.keepsAll === true &&
  (!differs(prior.inputs, desired.inputs) || mayWriteBeside(plan, desired));

/** A Namespace or a CRD loses its contents only if it is deleted first. Otherwise the create fails. */
function isIrreplaceable(object: Desired<KubernetesObject>): boolean {
  if (StatefulSet.is(object)) return at(object.inputs, "spec", "volumeClaimTemplates") !== undefined;
  if (object.kind === Namespace || object.kind === Crd) return object.deleteBeforeReplace === true;
  return [AwsAuth, PersistentVolumeClaim, Volume].some((type) => type === object.kind);
}

/** Kubernetes grants the right to write for a kind in a namespace. */
const grantOf = (object: KubernetesObject): string =>
  [object.provider, object.type, textAt(object.inputs, "metadata", "namespace")].join(" ");

/** The grants that this preview is seen to have: an edit of a deployed object got a dry run. */
const grantsShown = perPlanState((plan) => {
  const wasWritten = (each: Desired<KubernetesObject>): boolean => {
    const prior = plan.priorOf(each);
    const isEdited = prior !== undefined && differs(prior.inputs, each.inputs);
    return isEdited && textAt(each.outputs, "metadata", "uid") !== undefined && showsEdit(each, prior);
  };
  return new Set(plan.program.of(KubernetesObject).filter(wasWritten).map(grantOf));
});

/** An edit that the provider takes for none keeps the old outputs, uid included. */
const showsEdit = (desired: KubernetesObject, prior: KubernetesObject): boolean =>
  differs(prior.outputs, desired.outputs);

const mayWriteBeside = (plan: Plan, object: KubernetesObject): boolean =>
  grantsShown(plan, undefined).has(grantOf(object));

function isUnchangedMap(prior: KubernetesObject, desired: KubernetesObject): boolean {
  if (!AwsAuth.is(prior) || differs(prior.inputs, desired.inputs)) return false;
  return keysOf(prior.inputs.data).every(
    (key) => !differs(at(prior.inputs, "data", key), at(prior.outputs, "data", key)),
  );
}

/** An update applies under the field manager in state. Only a create picks a new one. */
function freshManagers(desired: KubernetesObject, deployed: readonly KubernetesObject[]): Manager[] {
  const known = new Set(
    deployed.flatMap((each) => [each.outputs.__fieldManager, ...managersOf(each).map(({ name }) => name)]),
  );
  return managersOf(desired).filter(
    ({ name }) => /^pulumi-kubernetes-[0-9a-f]+$/.test(name) && !known.has(name),
  );
}

/** Another stack's patch has a fresh manager too, but that does not own all that is declared here. */
function readMapManagers(plan: Plan, desired: Desired<KubernetesObject>): Previewed {
  const keys = AwsAuth.is(desired) ? keysOf(desired.inputs.data).map((key) => ["data", key]) : [];
  const flags = AwsAuth.is(desired) && desired.inputs.immutable !== undefined ? [["immutable"]] : [];
  // The provider leaves an ignored field to the manager that has it.
  const declared = [...keys, ...flags].filter((path) => !isIgnored(desired, path));
  const fresh = freshManagers(desired, viewsOf(plan, desired));
  return fresh.some((manager) => declared.every((path) => owns(manager, path))) ? "replaced" : "kept";
}

const BY_MANAGER: Index = (resource) =>
  AwsAuth.is(resource)
    ? [textAt(resource.outputs, "__fieldManager") ?? "", ...managersOf(resource).map(({ name }) => name)]
    : [];

/** The deployed maps and patches that know one of the managers in this dry run. */
const viewsOf = (plan: Plan, desired: KubernetesObject): AwsAuth[] =>
  managersOf(desired).flatMap(({ name }) =>
    [plan.deployed.first(BY_MANAGER, name)].filter((view) => AwsAuth.is(view)),
  );

/** Few fields of other objects are kept. There a create shows by claiming what the old manager has, or had. */
function readManagers(prior: KubernetesObject, desired: KubernetesObject): Previewed {
  const own = managersOf(desired).find(({ name }) => name === prior.outputs.__fieldManager);
  const fresh = freshManagers(desired, [prior]);
  if (fresh.some(({ fields }) => !own || shareField(own.fields, fields))) return "replaced";
  return own && fresh.length === 0 ? "kept" : "unclear";
}

function shareField(first: Value, second: Value): boolean {
  if (!isProps(first) || !isProps(second)) return false;
  const keys = keysOf(first).filter((key) => key !== ".");
  if (keys.length === 0) return true;
  // Any manager that touches an item of a list owns the item's key.
  return keys.some((key) => !key.startsWith("k:") && shareField(first[key], second[key]));
}
