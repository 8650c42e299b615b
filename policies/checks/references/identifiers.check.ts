// An ARN, id, URL or host name that an object holds as text must still resolve.
import { namesBehind } from "../../formats/identifiers";
import { phrase } from "../../formats/phrase";
import { identifiersOf } from "../../inventory/identifiers";
import { unrecorded } from "../../inventory/reads";
import { oncePerSnapshot, type Snapshot } from "../../inventory/snapshot";

import type { Resource } from "../../model/resource";
import { isOpaque, UNKNOWN, type Value, valueAt } from "../../model/value";
import { AwsResource, NAME_INPUTS } from "../../providers/aws/aws-type";
import { Role } from "../../providers/aws/iam";
import { Release } from "../../providers/kubernetes/cluster-wide";
import { defineCheck, fail, GONE, NOT_VISIBLE, pass } from "../check";
import { holdersIn, identifiedIn } from "./mentions";

function stays(snapshot: Snapshot, resource: Resource): boolean {
  const now = snapshot.now(resource);
  return now !== undefined && snapshot.isOfToday(now);
}

/** Several resources may have one identifier, as the mount targets of a file system do. */
const survivors = oncePerSnapshot(
  (snapshot) =>
    new Set(
      identifiedIn(snapshot.today)
        .filter((each) => unrecorded(() => stays(snapshot, each)))
        .flatMap(identifiersOf),
    ),
);

const nameKey = (type: string, name: Value): string =>
  `${type} ${isOpaque(name) ? "" : JSON.stringify(name)}`;

/** The types and names of what the update creates. A replacement is shown with a name that Pulumi made up before. */
const newNames = oncePerSnapshot((snapshot) => {
  const created = unrecorded(() => snapshot.all(AwsResource)).filter((each) => !snapshot.isOfToday(each));
  return new Set(
    created.flatMap((each) => {
      const old = snapshot.asToday(each);
      return NAME_INPUTS.filter((input) => old.side !== "deployed" || !old.defaulted.includes(input)).map(
        (input) => nameKey(each.type, valueAt(each.inputs, [input])),
      );
    }),
  );
});

/** Another check follows a declared link, and knows whether anything relies on it. A chart's account is such a link. */
function isFollowed(snapshot: Snapshot, holder: Resource, target: Resource): boolean {
  const { refers = {}, selects = [] } = holder.kind.links ?? {};
  const key = snapshot.keyOf(target);
  return (
    (Release.is(holder) && Role.is(target)) ||
    selects.some((kind) => kind === target.kind.links?.is) ||
    [...new Set(Object.values(refers))].some(
      (kind) => key !== undefined && snapshot.refs(holder, kind).includes(key),
    )
  );
}

export const identifiersResolve = defineCheck<Resource>({
  subjects: (today) => identifiedIn(today).filter(({ inStack }) => !inStack),
  evaluate(resource, snapshot) {
    if (stays(snapshot, resource)) return { text: pass(resource) };
    if (snapshot.get(snapshot.keyOf(resource))) return { text: NOT_VISIBLE };
    const isCreated = (name: Value): boolean => newNames(snapshot).has(nameKey(resource.type, name));
    const holders = identifiersOf(resource)
      .filter(
        (identifier) => !survivors(snapshot).has(identifier) && !namesBehind(identifier).some(isCreated),
      )
      .flatMap((identifier) => holdersIn(snapshot).get(identifier) ?? [])
      .map(({ holder }) => holder)
      .filter((holder) => !isFollowed(snapshot, holder, resource));
    if (holders.length === 0) return { text: NOT_VISIBLE };
    const isInDoubt = isCreated(UNKNOWN);
    return {
      text: fail({
        id: "identifier",
        by: [resource],
        affected: [...new Set(holders)],
        ...GONE,
        couldNotTell: isInDoubt,
        foldsUnder: ["encryption-key-not-lost", "listed-resources-stay", "aws-object-not-lost"],
        consequence: (who, edit) =>
          `${edit} leaves ${who} with an ARN, id or address that no longer exists.${isInDoubt ? " Could not tell whether a new resource gets the same one." : ""}`,
        amendFix: (fix) => phrase`${fix} If it is meant, change what holds the old value first.`,
      }),
    };
  },
});
