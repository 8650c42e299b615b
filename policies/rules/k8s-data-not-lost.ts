import {
  claimTemplatesOf,
  dataIn,
  goesWithNamespace,
  hasClaims,
  hasRetainedVolume,
  heldBy,
  isRetainedVolume,
  volumeNameOf,
} from "../checks/storage/volumes";
import { contentsOf, deployedIn, pendingIn, releasesWithObjectsIn } from "../checks/workloads/containers";
import { WORKLOADS } from "../checks/workloads/pods";
import { allNamed, CLUSTER_UNREAD, lookFirst, explainLoss } from "../explain/loss";
import { listed, named } from "../explain/wording";
import { removalOf } from "../inventory/removals";
import { snapshotsOf } from "../inventory/snapshot";
import { lossOnCluster } from "../locate/cluster-id";
import type { Deployed, DeployedResource, Desired, Resource } from "../model/resource";
import { at, differs } from "../model/value";
import { perPlanState } from "../plan/memo";
import type { Plan } from "../plan/plan";
import { ownLossOf } from "../plan/predict";
import { isLeftAlone, type Loss } from "../plan/step";
import { chartName } from "../providers/kubernetes/chart";
import { Crd, Namespace, Release } from "../providers/kubernetes/cluster-wide";
import { isAutoNamed, isRenaming } from "../providers/kubernetes/model";
import { orphansOnDelete } from "../providers/kubernetes/object";
import { reachesSameServer } from "../providers/kubernetes/provider-diff";
import { PersistentVolumeClaim, Volume } from "../providers/kubernetes/storage";
import { StatefulSet } from "../providers/kubernetes/workloads";
import { type Finding, onDeclared, onLost, type Rule, type Explanation } from "../rule";
import { upgradeOf } from "../sources/helm/join";

export const k8sDataNotLost: Rule = {
  name: "k8s-data-not-lost",
  displayName: "Kubernetes data is not lost",
  description: "An update must not delete a claim, a volume, or what holds them.",
  remediationSteps:
    "Undo the change, or first set the volume's reclaim policy to Retain and take a snapshot.",
  protects: "Workloads, their data and their roles",
  reports: "The loss of a claim or volume, or of what holds one",
  stopsWithNoPreview: "partly",
  level: "mandatory",
  severity: "critical",
  tags: ["workloads"],
  needsState: true,
  checks: [
    // What goes with a Namespace or a CRD may come before or after it.
    onLost([PersistentVolumeClaim, Volume, StatefulSet, Release, Namespace, Crd], check, "preview"),
    onDeclared([Release], otherChart),
  ],
};

type Harm = Pick<Finding, "id" | "consequence" | "onlyWarns" | "hits"> & Partial<Explanation>;

function check({ prior }: Loss, plan: Plan): Finding | undefined {
  const loss = lossOnCluster(plan, prior);
  if (!loss || isLeftAlone(loss) || (hasClaims(prior) && goesWithNamespace(plan, prior))) return undefined;
  const harm = harmOf(plan, loss);
  return harm && { resource: prior, ...explainLoss(plan, loss), ...harm, canBeDeliberate: true };
}

function harmOf(plan: Plan, loss: Loss): Harm | undefined {
  const { prior } = loss;
  const deletes = `This update deletes ${named(prior)}`;
  if (PersistentVolumeClaim.is(prior)) return claimHarm(plan, prior);
  if (Volume.is(prior))
    return isRetainedVolume(prior)
      ? undefined
      : { id: "volume", consequence: `${deletes}, whose reclaim policy deletes the disk.` };
  if (StatefulSet.is(prior)) return statefulHarm(plan, prior, loss);
  if (Release.is(prior)) {
    const inside = [
      ...contentsOf(plan, prior).filter((each) => plan.priorOf(each)),
      ...deployedIn(plan, prior).filter(({ inStack }) => inStack),
    ].filter(hasClaims);
    if (inside.length > 0)
      return {
        id: "contents",
        consequence: `This update uninstalls ${named(prior)}, and with it ${allNamed(plan, inside)} and any data in them.`,
        hits: inside,
      };
    const count = heldBy(prior, "PersistentVolumeClaim", "CustomResourceDefinition");
    return count > 0
      ? {
          id: "release",
          consequence: `This update uninstalls ${named(prior)}, and deletes its claims or CRDs (${count}) with all their data.`,
        }
      : undefined;
  }
  const declared = contentsOf(plan, prior);
  const contents = [
    ...new Set([
      ...(Namespace.is(prior) ? dataIn(plan, prior).map((each) => plan.latest(each)) : []),
      ...declared.filter((each) => plan.priorOf(each)),
      ...pendingIn(plan, prior),
      ...releasesThatStayIn(plan, prior),
    ]),
  ].sort((a, b) => a.urn.localeCompare(b.urn));
  if (contents.length > 0)
    return {
      id: "contents",
      consequence: `${deletes}, and with it ${contentsNamed(plan, prior, contents)} and any data in them.`,
      hits: contents,
    };
  const command = Crd.is(prior) ? `kubectl get ${prior.id} -A` : `kubectl get all,pvc -n ${prior.id}`;
  return {
    id: "contents",
    consequence: Crd.is(prior)
      ? `${deletes}, with every object of its kind. This stack keeps none. ${CLUSTER_UNREAD}`
      : `${deletes}, with whatever others have put in it. The pack cannot see that.`,
    // Its id is its name, which the program may have marked secret.
    ...(loss.op === "delete" && {
      fix: lookFirst(
        prior.holdsSecret && !prior.renderedBy ? command.replace(prior.id, "<its name>") : command,
      ),
    }),
    onlyWarns: true,
  };
}

/** A release that is rendered has its objects judged one by one, since its upgrade may drop them. */
const releasesThatStayIn = (plan: Plan, container: DeployedResource): Resource[] =>
  releasesWithObjectsIn(plan, container)
    .filter((release) => !removalOf(plan, release) && !upgradeOf(plan, release))
    .map((release) => plan.latest(release));

function contentsNamed(plan: Plan, container: Resource, contents: readonly Resource[]): string {
  if (!Crd.is(container)) return allNamed(plan, contents);
  return listed(
    contents.map((each) => (Release.is(each) ? `the objects of its kind in ${named(each)}` : named(each))),
  );
}

function claimHarm(plan: Plan, prior: Deployed<PersistentVolumeClaim>): Harm | undefined {
  if (hasRetainedVolume(plan, prior)) return undefined;
  const deletes = `This update deletes ${named(prior)}`;
  if (volumeNameOf(prior) ?? prior.renderedBy)
    return { id: "claim", consequence: `${deletes}, and with it the volume and its data.` };
  // With WaitForFirstConsumer a claim binds after its deploy, and state never learns of it.
  const { before } = snapshotsOf(plan);
  const users = before.users(before.keyOf(prior), ...WORKLOADS);
  if (users.length > 0)
    return {
      id: "claim",
      consequence: `${deletes}, which ${allNamed(plan, users)} mounts, and with it the volume and its data. Only a claim that \`kubectl get pvc\` shows as Pending has none.`,
      hits: users,
    };
  return {
    id: "claim",
    consequence: `${deletes}. State shows no volume for it, but if a pod has used it since, that goes with its data.`,
    onlyWarns: true,
  };
}

/** The clusters that gain a StatefulSet with volumes, which may be meant to take over from one that leaves. */
const newStatefulSets = perPlanState((plan) => {
  const { after } = snapshotsOf(plan);
  return new Set(
    after
      .all(StatefulSet)
      .filter((each) => after.isNew(each) && hasClaims(each))
      .map(after.clusterIdOf),
  );
});

function statefulHarm(plan: Plan, prior: Deployed<StatefulSet>, loss: Loss): Harm | undefined {
  const templates = claimTemplatesOf(prior);
  if (templates.length === 0) return undefined;
  const deletesVolumes =
    at(prior.inputs, "spec", "persistentVolumeClaimRetentionPolicy", "whenDeleted") === "Delete";
  if (deletesVolumes && !orphansOnDelete(prior))
    return {
      id: "volumes",
      consequence: `This update deletes ${named(prior)}, whose retention policy deletes its volumes.`,
    };
  // A claim is named after its template and its set, so a successor with both names takes it over.
  const successor = plan.successorOf(prior);
  const cause = loss.op === "replace" ? loss.cause : undefined;
  const moves =
    cause?.kind === "provider"
      ? reachesSameServer(plan, cause.before, cause.after) === false
      : cause?.kind === "input" && isRenaming(cause.path);
  const keepsName = successor && !isAutoNamed(successor) && !moves;
  if (keepsName && templates.every((name) => claimTemplatesOf(successor).includes(name))) return undefined;
  const leaves = `This update leaves the volumes of ${named(prior)} behind.`;
  const { before } = snapshotsOf(plan);
  if (successor ?? newStatefulSets(plan, undefined).has(before.clusterIdOf(prior)))
    return { id: "volumes", consequence: `${leaves} Any successor starts with empty ones.` };
  return {
    id: "volumes",
    consequence: `${leaves} Their data stays, and they go on costing money.`,
    fix: "if that was not meant, put it back. Otherwise delete its claims with kubectl once their data is not needed.",
    onlyWarns: true,
  };
}

function otherChart(release: Desired<Release>, plan: Plan): Finding | undefined {
  const prior = plan.priorOf(release);
  if (!prior || ownLossOf(plan, release) || !differs(chartName(prior), chartName(release))) return undefined;
  if (heldBy(prior, "PersistentVolumeClaim", "CustomResourceDefinition") === 0) return undefined;
  return {
    id: "chart",
    resource: release,
    consequence: `This update deletes each claim or CRD of ${named(release)} that the new chart does not render under the same name.`,
    cause: "its chart changes.",
    fix: "keep the chart, or first annotate them with helm.sh/resource-policy: keep.",
    onlyWarns: true,
  };
}
