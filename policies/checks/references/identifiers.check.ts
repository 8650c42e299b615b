// An ARN, id, URL or host name that an object holds as text must still resolve.
import { followsFromName } from "../../formats/identifiers";
import { phrase } from "../../formats/phrase";
import { identifiersOf } from "../../inventory/identifiers";
import { unrecorded } from "../../inventory/reads";
import { oncePerSnapshot, type Snapshot } from "../../inventory/snapshot";
import { groupBy } from "../../model/group-by";
import type { Resource } from "../../model/resource";
import { isOpaque, type Value, valueAt } from "../../model/value";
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

/** The names of what the update creates, by type. A policy is shown a replacement with a name that Pulumi made up before. */
const newNames = oncePerSnapshot((snapshot) => {
  const created = unrecorded(() => snapshot.all(AwsResource)).filter((each) => !snapshot.isOfToday(each));
  const names = created.flatMap((each) => {
    const old = snapshot.asToday(each);
    return NAME_INPUTS.filter((input) => old.side !== "deployed" || !old.defaulted.includes(input))
      .map((input): { type: string; name: Value } => ({
        type: each.type,
        name: valueAt(each.inputs, [input]),
      }))
      .filter(({ name }) => name !== undefined);
  });
  return groupBy(names, ({ type }) => type);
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
    const held = identifiersOf(resource).filter(
      (identifier) => holdersIn(snapshot).has(identifier) && !survivors(snapshot).has(identifier),
    );
    const names = held.length > 0 ? (newNames(snapshot).get(resource.type) ?? []) : [];
    const holders = held
      .filter(
        (identifier) =>
          !names.some(({ name }) => typeof name === "string" && followsFromName(identifier, name)),
      )
      .flatMap((identifier) => holdersIn(snapshot).get(identifier) ?? [])
      .map(({ holder }) => holder)
      .filter((holder) => !isFollowed(snapshot, holder, resource));
    if (holders.length === 0) return { text: NOT_VISIBLE };
    const isInDoubt = names.some(({ name }) => isOpaque(name));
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
