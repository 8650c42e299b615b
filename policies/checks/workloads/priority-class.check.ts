import { named } from "../../explain/wording";
import { PRIORITY_CLASS } from "../../providers/kubernetes/object-kinds";
import { defineCheck, fail, GONE, ofEach, pass } from "../check";
import { WORKLOADS } from "./pods";

export const priorityClassesStay = defineCheck(
  ofEach(WORKLOADS, (workload, snapshot) => {
    const deleted = snapshot.lacks(snapshot.ref(workload, PRIORITY_CLASS));
    if (!deleted) return { class: pass() };
    const consequence = (who: string): string =>
      `This update deletes ${named(deleted)}, which ${who} names. The API server will refuse its new pods.`;
    return { class: fail({ id: "class", consequence, by: [deleted], ...GONE }) };
  }),
);
