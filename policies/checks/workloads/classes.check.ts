import { named } from "../../explain/wording";
import type { Snapshot } from "../../inventory/snapshot";
import type { ObjectKind } from "../../model/links";
import type { Resource } from "../../model/resource";
import { GATEWAY_CLASS, RUNTIME_CLASS, STORAGE_CLASS } from "../../providers/kubernetes/object-kinds";
import { PersistentVolumeClaim } from "../../providers/kubernetes/storage";
import { Gateway } from "../../providers/kubernetes/traffic";
import { defineCheck, fail, GONE, ofEach, type Result } from "../check";
import { TELL_OF_OBJECTS } from "../traffic/backends.check";
import { WORKLOADS } from "./pods";
import { namesWhatIsKnown } from "./unmanaged-references";

function keeps(snapshot: Snapshot, user: Resource, kind: ObjectKind, effect: string): Result {
  const [deleted] = snapshot.refs(user, kind).flatMap((key) => snapshot.lacks(key) ?? []);
  if (!deleted) return namesWhatIsKnown(snapshot, user, [kind], "class");
  const consequence = (who: string): string =>
    `This update deletes ${named(deleted)}, which ${who} names. ${effect}`;
  return fail({ id: "class", consequence, by: [deleted], foldsUnder: TELL_OF_OBJECTS, ...GONE });
}

export const classesStay = defineCheck(
  ofEach([...WORKLOADS, PersistentVolumeClaim, Gateway], (user, snapshot) => {
    // A claim that has its volume no longer needs its class, and only the cluster shows that it has none.
    const { observed } = snapshot.asToday(user);
    const needsClass = !PersistentVolumeClaim.is(user) || (observed !== undefined && !observed.volumeName);
    return {
      runtime: keeps(snapshot, user, RUNTIME_CLASS, "The API server will refuse its new pods."),
      storage: needsClass
        ? keeps(snapshot, user, STORAGE_CLASS, "No new volume can be made for it.")
        : undefined,
      gateway: keeps(snapshot, user, GATEWAY_CLASS, "No controller will serve it."),
    };
  }),
);
