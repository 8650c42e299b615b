import { oldCopyFinding } from "../explain/old-copy";
import { explainProvider } from "../explain/provider";
import { explainRename } from "../explain/rename";
import { explainCause } from "../explain/step";
import { upsertFix } from "../explain/upsert-fix";
import { counted, editOf, listed, named, quoted, whereIs } from "../explain/wording";
import { phrase, setting, type Text } from "../formats/phrase";
import { inventoryOf } from "../inventory/inventory";
import { locationOf } from "../inventory/location";
import {
  type DoubleOwner,
  isSameObject,
  meetsItself,
  objectsWithTwoOwners,
  retainedInTheWay,
} from "../inventory/objects";
import { removalOf } from "../inventory/removals";
import type { Deployed, DeployedResource, DesiredResource, Resource } from "../model/resource";
import { withKind } from "../model/urn";
import { oldCopyOf } from "../plan/old-copies";
import type { Plan } from "../plan/plan";
import { ownLossOf, stepOf } from "../plan/predict";
import type { Loss } from "../plan/step";
import { Crd, Namespace, Release } from "../providers/kubernetes/cluster-wide";
import { AwsAuth } from "../providers/kubernetes/config";
import { isPatch, kindOf, KubernetesObject } from "../providers/kubernetes/object";
import { createsOverExisting, providerOfObject, rendersToYaml } from "../providers/kubernetes/provider";
import { changeBehind } from "../providers/kubernetes/provider-diff";
import { type Finding, onDeclared, onLost, onProgram, type Rule } from "../rule";
import { installedOver } from "../steps/workloads/releases";

export const k8sObjectNotLost: Rule = {
  name: "k8s-object-not-lost",
  displayName: "Kubernetes object is not lost",
  description: "An update must not delete a Kubernetes object that the program still declares.",
  remediationSteps: "Add an alias after a rename. Otherwise deploy retainOnDelete on the old resource first.",
  protects: "Workloads, their data and their roles",
  reports: "A green update that deletes a declared object",
  stopsWithNoPreview: "partly",
  level: "mandatory",
  severity: "critical",
  tags: ["provider"],
  needsState: true,
  checks: [
    onLost([KubernetesObject], overItself),
    onDeclared([KubernetesObject], oldCopy),
    onProgram(withOthers),
    onProgram((plan) => plan.deployed.of(Release).map((prior) => installedTwice(plan, prior))),
  ],
};

function overItself(step: Loss<KubernetesObject>, plan: Plan): Finding | undefined {
  if (step.op !== "replace" || !meetsItself(plan, step)) return undefined;
  const { desired: resource, cause } = step;
  if (step.retains) return step.owner ? undefined : refusedCreate(plan, resource, "it is replaced");
  const change = changeBehind(plan, cause);
  const conflict =
    cause.kind === "provider" || cause.kind === "requested"
      ? ""
      : " If a value changes, it may fail on a field conflict instead.";
  return {
    id: cause.kind === "provider" ? "moved" : cause.kind === "follows" ? "outputs" : cause.kind,
    resource,
    consequence: consequenceFor(plan, resource) + conflict,
    ...(change ? explainProvider(plan, change) : explainCause(plan, step)),
  };
}

/** Pulumi creates before it deletes, and Helm installs no release under a name that is in use. */
function installedTwice(plan: Plan, prior: Deployed<Release>): Finding | undefined {
  const loss = ownLossOf(plan, prior);
  const desired = loss && installedOver(plan, loss);
  if (!loss || !desired) return undefined;
  return {
    id: "exists",
    resource: desired,
    consequence: `This update installs ${named(desired)} under the name of a release that is still there. Helm refuses that, and the update stops half done.`,
    ...(loss.op === "delete" ? explainRename(plan, prior, desired) : explainCause(plan, loss)),
    canBeDeliberate: true,
  };
}

function refusedCreate(plan: Plan, resource: DesiredResource, why: string): Finding | undefined {
  const fix = upsertFix(plan, providerOfObject(plan, resource));
  if (!fix) return undefined;
  return {
    id: "exists",
    resource,
    consequence: `This update creates ${kindOf(resource)} ${quoted(resource)} again. The create fails with AlreadyExists, and so does the update.`,
    cause: `${why}, retainOnDelete keeps the old object, and its provider does not create over one.`,
    fix: phrase`${fix}.`,
    canBeDeliberate: true,
  };
}

/** aws-auth has a rule of its own for this. */
function oldCopy(resource: DesiredResource, plan: Plan): Finding | undefined {
  const copy = oldCopyOf(plan, resource, isSameObject);
  const isLive =
    copy && copy.kind !== AwsAuth && !isPatch(copy) && !rendersToYaml(providerOfObject(plan, copy));
  return isLive ? oldCopyFinding(resource) : undefined;
}

function withOthers(plan: Plan): Finding[] {
  const twoOwners = objectsWithTwoOwners(plan).map((owners) => secondOwner(plan, owners));
  const explained = new Set(twoOwners.map(({ resource }) => resource));
  const containers = plan.deployed
    .of(Namespace, Crd, Release)
    .filter((each) => !explained.has(each) && takesContents(plan, each));
  const refused = retainedInTheWay(plan).flatMap(
    ({ leaving, staying }) => refusedCreate(plan, staying, `${quoted(leaving)} had the same object`) ?? [],
  );
  return [...twoOwners, ...refused, ...containers.flatMap((each) => withContainer(plan, each) ?? [])];
}

const retainFirst = (leaving: Resource): Text =>
  phrase`first deploy ${setting("retainOnDelete", true)} on ${quoted(leaving)}, and remove it in the next update.`;

function secondOwner(plan: Plan, { leaving, staying, isInDoubt }: DoubleOwner): Finding {
  const explanation = plan.priorOf(staying)
    ? {
        cause: `${quoted(leaving)} manages the same object, and is removed from the program.`,
        fix: retainFirst(leaving),
      }
    : explainRename(plan, leaving, staying);
  const doubt = isInDoubt
    ? ` That holds only if ${quoted(leaving)} and ${quoted(staying)} are on one cluster. Could not tell whether they are, since a kubeconfig is not at hand.`
    : "";
  const consequence = consequenceFor(plan, staying) + doubt;
  return { id: "two-owners", resource: leaving, consequence, ...explanation, couldNotTell: isInDoubt };
}

/** A replacement that creates first leaves the container alone if it fails, and has a finding of its own if not. */
function takesContents(plan: Plan, container: DeployedResource): boolean {
  const removal = removalOf(plan, container);
  if (!removal || removal.retains || rendersToYaml(providerOfObject(plan, container))) return false;
  if (removal.op === "delete") return true;
  const isRenamed = removal.cause.kind === "input" && !removal.cause.unknown;
  return !Release.is(container) && (isRenamed || removal.deletesFirst);
}

function withContainer(plan: Plan, container: DeployedResource): Finding | undefined {
  const contents = inventoryOf(plan)
    .contentsOf(container)
    .filter((each) => each.side === "desired")
    // Helm does not take over another release's object: its install fails instead.
    .filter((each) => !(each.renderedBy && Release.is(container)))
    .filter((each) => locationOf(plan, each) === locationOf(plan, container));
  if (contents.length === 0) return undefined;
  const objects = `${counted(contents.length, "object")} that the program still declares (${listed(contents.map(withKind).sort())})`;
  const stays = plan.successorOf(container) !== undefined;
  const newcomer = contents.find((each) => !plan.priorOf(each));
  const upsert =
    newcomer && Release.is(container) ? upsertFix(plan, providerOfObject(plan, newcomer)) : undefined;
  return {
    id: "container",
    resource: container,
    consequence: `${editOf(plan, container)} ${whereIs(plan, container)} deletes ${objects}. The update may succeed, and Pulumi's state will still show them.`,
    cause: `${kindOf(container)} ${quoted(container)} ${stays ? "is replaced" : "is removed from the program"}, and takes them with it.`,
    fix: stays
      ? "keep its name, and leave it out of --replace. To change the name, add a second one, move the objects to it, and remove this one in a later update."
      : phrase`remove the objects too. To keep them, ${retainFirst(container)}${upsert ? phrase` In that one, also ${upsert}.` : ""}`,
  };
}

function consequenceFor(plan: Plan, desired: DesiredResource): string {
  const subject = `${kindOf(desired)} ${quoted(desired)} ${whereIs(plan, desired)}`;
  const provider = providerOfObject(plan, desired);
  const isCreated = ["create", "replace"].includes(stepOf(plan, desired).op);
  return isCreated && provider && !createsOverExisting(plan, provider)
    ? `This update creates ${subject} again before it deletes the old one. The create fails with AlreadyExists, and so does the update.`
    : `The last step of this update deletes ${subject}. The update will succeed, and Pulumi's state will still show the object.`;
}
