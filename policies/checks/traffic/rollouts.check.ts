import { itOr } from "../../explain/wording";
import { phrase, setting } from "../../formats/phrase";
import { unrecorded } from "../../inventory/reads";
import { Deployment, StatefulSet } from "../../providers/kubernetes/workloads";
import { defineCheck, fail, ofEach, pass } from "../check";
import { rollsWithNoGap, runsPods, servingWorkloads } from "../workloads/pods";

const ALL_AT_ONCE = {
  cause: "its strategy is Recreate, or lets all of its replicas be unavailable.",
  fix: phrase`use a rolling update with ${setting("maxUnavailable", 0)}, unless two versions must never run together.`,
};
const ONE_REPLICA = {
  cause: "it has one replica, and a StatefulSet stops a pod before it starts the next.",
  fix: "keep two replicas, unless its clients can wait for a restart.",
};

/** It warns once, when that changes. From then on the command's report shows each gap under its impact. */
export const rolloutsKeepAPod = defineCheck(
  ofEach([Deployment, StatefulSet], (workload, snapshot) => {
    if (!runsPods(snapshot, workload)) return {};
    if (rollsWithNoGap(snapshot, workload, workload)) return { rollout: pass(workload) };
    if (!unrecorded(() => servingWorkloads(snapshot)).has(workload)) return {};
    return {
      rollout: fail({
        id: "strategy",
        by: [workload],
        onlyWarns: true,
        consequence: (who, edit, culprit) =>
          `${edit} lets ${itOr(who, workload, culprit)} stop all of its pods before a new one is ready. Its Service then fails in every rollout.`,
        ...(StatefulSet.is(workload) ? ONE_REPLICA : ALL_AT_ONCE),
      }),
    };
  }),
);
