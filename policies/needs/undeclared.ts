import { named } from "../explain/wording";
import type { ThingKind } from "../model/links";
import type { Resource } from "../model/resource";
import { identityOf } from "../providers/kubernetes/object";
import { Reference, idIn } from "../world/identity";
import type { World } from "../world/world";
import { type Answer, broken, holds } from "./need";

/** A reference to something that no stack declares proves nothing. In the place of one that a stack does, it may be a slip. */
export function namesWhatIsKnown(
  world: World,
  user: Resource,
  kinds: readonly ThingKind[],
  ifMissing: string,
): Answer {
  const isSwapped = (kind: ThingKind): boolean => {
    const [before, now] = [world.refs(world.asToday(user), kind), world.refs(user, kind)];
    return (
      before.some((key) => !now.includes(key) && world.today.thing(key)) &&
      now.some(
        (key) => typeof key === "string" && !before.includes(key) && !world.thing(key) && !world.lacks(key),
      )
    );
  };
  const swapped = kinds.find(isSwapped);
  if (!swapped) return holds();
  const kind = swapped.name.replace(/.*:/, "");
  const nameIn = (key: Reference): string => identityOf(idIn(String(key))).name;
  // It takes the name from a declared object, which is in another namespace.
  const missing = new Set(
    world
      .refs(user, swapped)
      .filter((key) => !world.thing(key))
      .map(nameIn),
  );
  const elsewhere = world.things.behindUnknown(user, "spec", swapped).find((key) => missing.has(nameIn(key)));
  const declared = world.thing(elsewhere);
  if (declared && world.refs(world.asToday(user), swapped).some((key) => world.lacks(key)))
    return broken({
      id: ifMissing,
      by: [declared],
      ownsStory: true,
      says: (who) =>
        `This update deletes the ${kind} that ${who} uses, and puts ${named(declared)} in another namespace, where it cannot be used.`,
      cause: `${named(declared)} is not in the namespace of what names it.`,
      fix: "give both the same metadata.namespace.",
    });
  return broken({
    ...{ id: "undeclared", by: [user], couldNotTell: true },
    says: (who) => `Could not tell whether the ${kind} that ${who} now names exists.`,
    cause: `it named a ${kind} that this stack declares, and now names one that it does not.`,
    fix: "check the name.",
  });
}
