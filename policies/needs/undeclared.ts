import type { ThingKind } from "../model/links";
import type { Resource } from "../model/resource";
import type { World } from "../world/world";
import { type Answer, broken, holds } from "./need";

/** A reference to something that no stack declares proves nothing. In the place of one that a stack does, it may be a slip. */
export function namesWhatIsKnown(world: World, user: Resource, kinds: readonly ThingKind[]): Answer {
  const isSwapped = (kind: ThingKind): boolean => {
    const [before, now] = [world.refs(world.asToday(user), kind), world.refs(user, kind)];
    return (
      before.some((key) => !now.includes(key) && world.today.thing(key)) &&
      now.some(
        (key) => typeof key === "string" && !before.includes(key) && !world.thing(key) && !world.lacks(key),
      )
    );
  };
  const kind = kinds.find(isSwapped)?.name.replace(/.*:/, "");
  if (!kind) return holds();
  return broken({
    ...{ id: "undeclared", by: [user], couldNotTell: true },
    says: (who) => `Could not tell whether the ${kind} that ${who} now names exists.`,
    cause: `it named a ${kind} that this stack declares, and now names one that it does not.`,
    fix: "check the name.",
  });
}
