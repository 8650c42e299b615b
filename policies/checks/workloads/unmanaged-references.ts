import { named } from "../../explain/wording";
import { input, phrase } from "../../formats/phrase";
import type { ClusterId } from "../../inventory/cluster-id";
import { idIn, type Reference } from "../../inventory/identity";
import { unrecorded } from "../../inventory/reads";
import { perSnapshot, type Snapshot } from "../../inventory/snapshot";
import type { ObjectKind } from "../../model/links";
import type { Resource } from "../../model/resource";
import { differs, isOpaque } from "../../model/value";
import { Release } from "../../providers/kubernetes/cluster-wide";
import { identityOf, isCustomResource, KubernetesObject } from "../../providers/kubernetes/object";
import { fail, pass, type Result } from "../check";

/** An operator may answer a new or edited custom resource with any object, and a chart's hooks may make some. */
const mayCreateObjects = perSnapshot((snapshot, clusterId: ClusterId | undefined): boolean =>
  unrecorded(() => snapshot.at(clusterId, KubernetesObject)).some(
    (each) =>
      (isCustomResource(each) || Release.is(each)) &&
      (snapshot.isNew(each) || differs(snapshot.asToday(each).inputs, each.inputs)),
  ),
);

/** Only the cluster can show that a name which the update adds stands for nothing. */
function namesWhatExists(
  snapshot: Snapshot,
  user: Resource,
  kinds: readonly ObjectKind[],
  id: string,
): Result {
  const old = snapshot.asToday(user);
  const missing = kinds.find((kind) => {
    const before = snapshot.refs(old, kind);
    const added = before.some(isOpaque)
      ? []
      : snapshot.refs(user, kind).filter((key) => !before.includes(key));
    return added.some((key) => !snapshot.lacks(key) && snapshot.isKnownAbsent(key));
  });
  if (!missing || mayCreateObjects(snapshot, snapshot.clusterIdOf(user))) return pass();
  const kind = missing.name.replace(/.*:/, "");
  return fail({
    id,
    by: [user],
    consequence: (_, edit) => `${edit} points it at a ${kind} that does not exist.`,
    cause: `it now names a ${kind} that neither the program nor the cluster has.`,
    fix: "correct the name, or create that object first.",
  });
}

/** A reference to something that no stack declares proves nothing. In the place of one that a stack does, it may be a slip. */
export function namesWhatIsKnown(
  snapshot: Snapshot,
  user: Resource,
  kinds: readonly ObjectKind[],
  ifMissing: string,
): Result {
  const isSwapped = (kind: ObjectKind): boolean => {
    const before = snapshot.refs(snapshot.asToday(user), kind);
    const now = snapshot.refs(user, kind);
    return (
      before.some((key) => !now.includes(key) && snapshot.today.get(key)) &&
      now.some(
        (key) =>
          typeof key === "string" && !before.includes(key) && !snapshot.get(key) && !snapshot.lacks(key),
      )
    );
  };
  const swapped = kinds.find(isSwapped);
  if (!swapped) return namesWhatExists(snapshot, user, kinds, ifMissing);
  const kind = swapped.name.replace(/.*:/, "");
  const nameIn = (key: Reference): string => identityOf(idIn(String(key))).name;
  // It takes the name from a declared object, which is in another namespace.
  const missing = new Set(
    snapshot
      .refs(user, swapped)
      .filter((key) => !snapshot.get(key))
      .map(nameIn),
  );
  const elsewhere = snapshot.inventory
    .behindUnknown(user, "spec", swapped)
    .find((key) => missing.has(nameIn(key)));
  const declared = snapshot.get(elsewhere);
  if (declared && snapshot.refs(snapshot.asToday(user), swapped).some((key) => snapshot.lacks(key)))
    return fail({
      id: ifMissing,
      by: [declared],
      explainsLoss: true,
      consequence: (who) =>
        `This update deletes the ${kind} that ${who} uses, and puts ${named(declared)} in another namespace, where it cannot be used.`,
      cause: `${named(declared)} is not in the namespace of what names it.`,
      fix: phrase`give both the same ${input("metadata.namespace")}.`,
    });
  const proven = namesWhatExists(snapshot, user, [swapped], ifMissing);
  if (proven.state === "fail") return proven;
  return fail({
    id: "undeclared",
    by: [user],
    couldNotTell: true,
    consequence: (_, edit) =>
      `${edit} points it at a ${kind} that this stack does not manage. Could not tell whether that exists.`,
    cause: `it named a ${kind} that this stack declares, and now names one that it does not.`,
    fix: "check the name.",
  });
}
