import { CLUSTER_UNREAD, lookFirst } from "../../explain/loss";
import { listed, named } from "../../explain/wording";
import type { ClusterId } from "../../inventory/cluster-id";
import { oncePerSnapshot, perSnapshot, type Snapshot } from "../../inventory/snapshot";
import { groupBy } from "../../model/group-by";
import type { Resource } from "../../model/resource";
import { differs, type Value } from "../../model/value";
import { Crd, Namespace, Release } from "../../providers/kubernetes/cluster-wide";
import { isAutoNamed } from "../../providers/kubernetes/model";
import { kindOf, orphansOnDelete } from "../../providers/kubernetes/object";
import { NAMESPACE, VOLUME } from "../../providers/kubernetes/object-kinds";
import { PersistentVolumeClaim, Volume } from "../../providers/kubernetes/storage";
import { StatefulSet } from "../../providers/kubernetes/workloads";
import { defineCheck, fail, type Fail, GONE, pass } from "../check";
import { WORKLOADS } from "../workloads/pods";
import {
  claimTemplatesOf,
  deletesItsClaims,
  hasClaims,
  hasRetainedVolume,
  heldBy,
  isRetainedVolume,
  volumeNameOf,
} from "./volumes";

type Harm = Pick<Fail, "id" | "consequence" | "onlyWarns" | "affected" | "amendFix">;

/** Its data stays. But Kubernetes deletes no claim that is in use, and binds no volume that has been released. */
function ofRetainedClaim(snapshot: Snapshot, claim: PersistentVolumeClaim): Harm | undefined {
  const key = snapshot.keyOf(claim);
  const users = snapshot.get(key) ? snapshot.users(key, ...WORKLOADS).filter(snapshot.isOfToday) : [];
  if (users.length === 0) return undefined;
  return {
    id: "claim",
    affected: users,
    consequence: (who) =>
      `This update replaces ${named(claim)}, which ${who} mounts. The delete will hang until those pods stop, and the new claim will not get the old volume.`,
  };
}

function ofClaim(snapshot: Snapshot, claim: PersistentVolumeClaim): Harm | undefined {
  if (hasRetainedVolume(snapshot, claim)) return ofRetainedClaim(snapshot, claim);
  const deletes = `This update deletes ${named(claim)}`;
  if (volumeNameOf(claim) ?? claim.renderedBy)
    return { id: "claim", consequence: () => `${deletes}, and with it the volume and its data.` };
  // With WaitForFirstConsumer a claim binds after its deploy, and only the cluster shows that.
  if (snapshot.hasSeenAll(snapshot.clusterIdOf(claim), PersistentVolumeClaim)) return undefined;
  const users = snapshot.today.users(snapshot.keyOf(claim), ...WORKLOADS);
  if (users.length > 0)
    return {
      id: "claim",
      affected: users,
      consequence: (who) =>
        `${deletes}, which ${who} mounts, and with it the volume and its data. Only a claim that \`kubectl get pvc\` shows as Pending has none.`,
    };
  return {
    id: "claim",
    consequence: () =>
      `${deletes}. State shows no volume for it, but if a pod has used it since, that goes with its data.`,
    onlyWarns: true,
  };
}

const claimsByVolume = perSnapshot((snapshot, clusterId: ClusterId | undefined) =>
  groupBy(snapshot.at(clusterId, PersistentVolumeClaim), (claim) =>
    snapshot.inventory.keysIn(VOLUME, volumeNameOf(snapshot.reported(claim)), claim).at(0),
  ),
);

/** The disk stays, but Kubernetes deletes no volume that is bound. */
function ofRetainedVolume(snapshot: Snapshot, volume: Resource): Harm | undefined {
  const claims = claimsByVolume(snapshot, snapshot.clusterIdOf(volume)).get(snapshot.keyOf(volume)) ?? [];
  const bound = claims.filter(snapshot.isOfToday);
  if (bound.length === 0) return undefined;
  return {
    id: "volume",
    affected: bound,
    consequence: (who) =>
      `This update deletes ${named(volume)}, to which ${who} is bound. The delete will hang.`,
  };
}

/** The clusters that gain a StatefulSet with volumes, which may be meant to take over from one that leaves. */
const clustersWithNewSets = oncePerSnapshot(
  (snapshot) =>
    new Set(
      snapshot
        .all(StatefulSet)
        .filter((each) => snapshot.isNew(each) && hasClaims(each))
        .map(snapshot.clusterIdOf),
    ),
);

function ofStatefulSet(snapshot: Snapshot, set: StatefulSet): Harm | undefined {
  const templates = claimTemplatesOf(set);
  if (templates.length === 0) return undefined;
  if (deletesItsClaims(set) && !orphansOnDelete(set))
    return {
      id: "volumes",
      consequence: () => `This update deletes ${named(set)}, whose retention policy deletes its volumes.`,
    };
  // A claim is named after its template and its set, so a successor with both names takes it over.
  const latest: StatefulSet = snapshot.latest(set);
  const successor = latest === set ? undefined : latest;
  const placeOf = (each: StatefulSet): Value => [snapshot.clusterIdOf(each), snapshot.inventory.idOf(each)];
  const keepsName = successor && !isAutoNamed(successor) && !differs(placeOf(set), placeOf(successor));
  if (keepsName && templates.every((name) => claimTemplatesOf(successor).includes(name))) return undefined;
  const leaves = `${successor ? "Replacing" : "Deleting"} ${named(set)} leaves its volumes behind.`;
  if (successor ?? clustersWithNewSets(snapshot).has(snapshot.clusterIdOf(set)))
    return { id: "volumes", consequence: () => `${leaves} Any successor starts with empty ones.` };
  return {
    id: "volumes",
    consequence: () => `${leaves} Their data stays, and they go on costing money.`,
    amendFix: () =>
      "if that was not meant, put it back. Otherwise delete its claims with kubectl once their data is not needed.",
    onlyWarns: true,
  };
}

function ofRelease(snapshot: Snapshot, release: Release): Harm | undefined {
  const inside = snapshot.today
    .contentsOf(release)
    .filter((each) => hasClaims(each) && snapshot.isMeantToStayIn(release, each));
  if (inside.length > 0)
    return {
      id: "contents",
      affected: inside.map(snapshot.latest),
      consequence: (who) =>
        `This update uninstalls ${named(release)}, and with it ${who} and any data in them.`,
    };
  const count = heldBy(release, "PersistentVolumeClaim", "CustomResourceDefinition");
  if (count === 0) return undefined;
  return {
    id: "release",
    consequence: () =>
      `This update uninstalls ${named(release)}, and deletes its claims or CRDs (${count}) with all their data.`,
  };
}

/** What Kubernetes puts in every namespace, and Helm's record of a release. */
const AUTOMATIC = /^(?:ServiceAccount default|ConfigMap kube-root-ca\.crt|Secret sh\.helm\.release\.v1\..*)$/;

const isAutomatic = (each: Resource): boolean =>
  each.isOnlyLive === true && AUTOMATIC.test(`${kindOf(each)} ${each.name}`);

function describeHeld(container: Resource, held: Resource): string {
  if (Crd.is(container) && Release.is(held)) return `the objects of its kind in ${named(held)}`;
  if (!held.isOnlyLive || Crd.is(container)) return named(held);
  const { size, deployedBy } = held.observed ?? {};
  return `${kindOf(held)} "${held.name}"${size ? ` (${size})` : ""}${deployedBy ? `, deployed by ${deployedBy}` : ""}`;
}

function ofNamespaceOrCrd(snapshot: Snapshot, container: Resource): Harm | undefined {
  const holdsData = (each: Resource): boolean =>
    Namespace.is(container) &&
    hasClaims(each) &&
    !(PersistentVolumeClaim.is(each) && hasRetainedVolume(snapshot, each));
  const rank = (each: Resource): number =>
    PersistentVolumeClaim.is(each) ? 0 : each.isOnlyLive && each.observed?.hasOnlyName ? 2 : 1;
  const contents = snapshot.today
    .contentsOf(container)
    .filter((each) => holdsData(each) || (snapshot.isMeantToStayIn(container, each) && !isAutomatic(each)))
    .map(snapshot.latest)
    .sort((a, b) => rank(a) - rank(b) || a.urn.localeCompare(b.urn));
  const deletes = `This update deletes ${named(container)}`;
  const held = listed([...new Set(contents.map((each) => describeHeld(container, each)))], "; ");
  // Nothing shows who owns these. A controller may have made them for something that this update removes.
  if (contents.length > 0 && contents.every((each) => rank(each) === 2))
    return {
      id: "contents",
      affected: contents,
      consequence: () => `${deletes}, which holds ${held}. Could not tell whether anything still needs that.`,
      onlyWarns: true,
    };
  if (contents.length > 0)
    return {
      id: "contents",
      affected: contents,
      consequence: () => `${deletes}, which holds ${held}. All of that is deleted with it.`,
    };
  if (snapshot.isComplete({ container, clusterId: snapshot.clusterIdOf(container) })) return undefined;
  // The program may have marked its name secret.
  const id =
    container.side === "deployed" && (!container.holdsSecret || container.renderedBy)
      ? container.id
      : "<its name>";
  const command = Crd.is(container) ? `kubectl get ${id} -A` : `kubectl get all,pvc -n ${id}`;
  return {
    id: "contents",
    consequence: () =>
      Crd.is(container)
        ? `${deletes}, and with it every object of its kind. This stack has none that stays. ${CLUSTER_UNREAD}`
        : `${deletes}, and with it everything in it. This stack has nothing there that stays. ${CLUSTER_UNREAD}`,
    amendFix: (fix) => (snapshot.latest(container) === container ? lookFirst(command) : fix),
    onlyWarns: true,
  };
}

function harmOf(snapshot: Snapshot, subject: Resource): Harm | undefined {
  const namespace = snapshot.today.get(
    snapshot.inventory.key(NAMESPACE, snapshot.inventory.namespaceOf(subject), subject),
  );
  // The finding on its Namespace names it.
  if (hasClaims(subject) && Namespace.is(namespace) && snapshot.hasDeleted(namespace)) return undefined;
  if (PersistentVolumeClaim.is(subject)) return ofClaim(snapshot, subject);
  if (StatefulSet.is(subject)) return ofStatefulSet(snapshot, subject);
  if (Release.is(subject)) return ofRelease(snapshot, subject);
  if (!Volume.is(subject)) return ofNamespaceOrCrd(snapshot, subject);
  if (isRetainedVolume(subject)) return ofRetainedVolume(snapshot, subject);
  return {
    id: "volume",
    consequence: () => `This update deletes ${named(subject)}, whose reclaim policy deletes the disk.`,
  };
}

export const dataStays = defineCheck<Resource>({
  subjects: (today) => today.all(PersistentVolumeClaim, Volume, StatefulSet, Release, Namespace, Crd),
  evaluate(subject, snapshot) {
    const harm = snapshot.hasDeleted(subject) ? harmOf(snapshot, subject) : undefined;
    return { data: harm ? fail({ affected: [], ...harm, by: [subject], ...GONE }) : pass(subject) };
  },
  isUrgent: true,
});
