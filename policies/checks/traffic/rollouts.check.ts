import { itOr } from "../../explain/wording";
import { phrase, setting } from "../../formats/phrase";
import { unrecorded } from "../../inventory/reads";
import { Deployment } from "../../providers/kubernetes/workloads";
import { defineCheck, fail, ofEach, pass } from "../check";
import { rollsWithNoGap, runsPods, servingWorkloads } from "../workloads/pods";

/** It warns once, when the strategy changes. From then on the command's report shows each gap under its impact. */
export const rolloutsKeepAPod = defineCheck(
  ofEach([Deployment], (deployment, snapshot) => {
    if (!runsPods(snapshot, deployment)) return {};
    if (rollsWithNoGap(snapshot, deployment, deployment)) return { rollout: pass(deployment) };
    if (!unrecorded(() => servingWorkloads(snapshot)).has(deployment)) return {};
    return {
      rollout: fail({
        id: "strategy",
        by: [deployment],
        onlyWarns: true,
        consequence: (who, edit, culprit) =>
          `${edit} lets ${itOr(who, deployment, culprit)} stop all of its pods before a new one is ready. Its Service then fails in every rollout.`,
        cause: "its strategy is Recreate, or lets all of its replicas be unavailable.",
        fix: phrase`use a rolling update with ${setting("maxUnavailable", 0)}, unless two versions must never run together.`,
      }),
    };
  }),
);
