import { named } from "../../explain/wording";
import { PRIORITY_CLASS } from "../../providers/kubernetes/object-kinds";
import { defineCheck, fail, GONE, ofEach } from "../check";
import { WORKLOADS } from "./pods";
import { namesWhatIsKnown } from "./unmanaged-references";

export const priorityClassesStay = defineCheck(
  ofEach(WORKLOADS, (workload, snapshot) => {
    const deleted = snapshot.lacks(snapshot.ref(workload, PRIORITY_CLASS));
    if (!deleted) return { class: namesWhatIsKnown(snapshot, workload, [PRIORITY_CLASS], "class") };
    const consequence = (who: string): string =>
      `This update deletes ${named(deleted)}, which ${who} names. The API server will refuse its new pods.`;
    return { class: fail({ id: "class", consequence, by: [deleted], ...GONE }) };
  }),
);
