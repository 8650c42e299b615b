import { named } from "../../explain/wording";
import { input, phrase } from "../../formats/phrase";
import { idIn, type Reference } from "../../inventory/identity";
import type { Snapshot } from "../../inventory/snapshot";
import type { ObjectKind } from "../../model/links";
import type { Resource } from "../../model/resource";
import { identityOf } from "../../providers/kubernetes/object";
import { fail, pass, type Result } from "../check";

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
  if (!swapped) return pass();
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
