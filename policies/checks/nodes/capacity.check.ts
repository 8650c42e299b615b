import { OTHER_STACKS } from "../../explain/loss";
import { named, nameOfCluster } from "../../explain/wording";
import { input, phrase } from "../../formats/phrase";
import type { ClusterId } from "../../inventory/cluster-id";
import { Cluster } from "../../providers/aws/cluster";
import { isSet } from "../../providers/aws/replaces";
import { defineCheck, fail, pass } from "../check";
import { CAPACITY, capacityIn, isTainted, pathOfSize, seemsIdle, zeroedSize } from "./capacity";

export const mayBeIdle = (name: string): string =>
  ` Could not tell whether ${name} has nodes today: its size is 0, but an autoscaler may have raised it.`;

const HYBRID = "Its hybrid nodes may be able to run them, and were not checked.";

export const clustersHaveNodes = defineCheck<ClusterId>({
  subjects: (today) => today.clusterIdsOf(...CAPACITY),
  evaluate(clusterId, snapshot) {
    if (!snapshot.hasCluster(clusterId)) return {};
    const groups = capacityIn(snapshot, clusterId);
    const general = groups.filter((group) => !isTainted(snapshot, group));
    const isHybrid = snapshot.at(clusterId, Cluster).some(({ inputs }) => isSet(inputs.remoteNetworkConfig));
    const elsewhere = isHybrid ? ` ${HYBRID}` : snapshot.isElsewhere(clusterId) ? ` ${OTHER_STACKS}` : "";
    const name = nameOfCluster(snapshot, clusterId);
    const onlyWarns = elsewhere !== "";
    const affected = snapshot.at(clusterId, Cluster);
    if (general.length > 0) return { any: pass(...groups), general: pass(...general) };
    if (groups.length > 0)
      return {
        any: pass(...groups),
        general: fail({
          id: "tainted",
          affected,
          isEdit: true,
          onlyWarns,
          cause: "its last untainted nodes get a taint, or are scaled to zero.",
          fix: "first add a group with no taint.",
          consequence: (_, edit) =>
            `${edit} leaves ${name} with only tainted nodes, so every pod that does not tolerate them stops.${elsewhere}`,
        }),
      };
    const [zeroed] = snapshot.at(clusterId, ...CAPACITY).flatMap((group) => {
      const size = zeroedSize(snapshot, group);
      return size ? `${pathOfSize(group, size).join(".")} of ${named(group)}` : [];
    });
    const isIdle = capacityIn(snapshot.today, clusterId).every(seemsIdle);
    return {
      any: fail({
        affected,
        isEdit: zeroed !== undefined,
        id: (culprit) => (culprit.side === "deployed" ? "last" : Cluster.is(culprit) ? "auto-mode" : "zero"),
        consequence: (_, edit, culprit) =>
          `${edit} leaves ${name} with no nodes${elsewhere && " from this stack"}, so every pod stops.${isIdle ? mayBeIdle(named(culprit)) : ""}${elsewhere}`,
        onlyWarns: onlyWarns || isIdle,
        couldNotTell: isIdle && snapshot !== snapshot.today,
        cause: `${zeroed ?? "its size"} changes to 0.`,
        fix: phrase`keep it above 0 until other nodes run. If an autoscaler sets the size, list it under ${input("ignoreChanges")}.`,
      }),
    };
  },
  isUrgent: true,
});
