import { CAPACITY, capacityIn, isTainted, pathOfSize, seemsIdle, zeroedSize } from "../aws/capacity";
import { OTHER_STACKS } from "../explain/loss-story";
import { named, siteName } from "../explain/wording";
import { type Site } from "../locate/site";
import { Cluster } from "../providers/aws/cluster";
import { isSet } from "../providers/aws/replaces";
import { broken, defineCheck, holds } from "./need";

export const mayBeIdle = (name: string): string =>
  `Could not tell whether ${name} has nodes: its size is 0, but an autoscaler may have raised it. If so: `;

const HYBRID = "That is so unless its hybrid nodes, which the pack cannot see, can run them.";

export const clustersHaveNodes = defineCheck<Site>({
  subjects: (today) => today.sitesOf(...CAPACITY),
  ask(site, world) {
    if (!world.hasSite(site)) return {};
    const groups = capacityIn(world, site);
    const general = groups.filter((group) => !isTainted(world, group));
    const isHybrid = world.at(site, Cluster).some(({ inputs }) => isSet(inputs.remoteNetworkConfig));
    const elsewhere = isHybrid ? ` ${HYBRID}` : world.isElsewhere(site) ? ` ${OTHER_STACKS}` : "";
    const [name, onlyWarns] = [siteName(world, site), elsewhere !== ""];
    const whom = world.at(site, Cluster);
    if (general.length > 0) return { any: holds(...groups), general: holds(...general) };
    if (groups.length > 0)
      return {
        any: holds(...groups),
        general: broken({
          ...{
            id: "tainted",
            whom,
            isEdit: true,
            onlyWarns,
            cause: "its last untainted nodes get a taint, or are scaled to zero.",
            fix: "first add a group with no taint.",
          },
          says: () =>
            `This update leaves ${name} with only tainted nodes, so every pod that does not tolerate them stops.${elsewhere}`,
        }),
      };
    const [zeroed] = world.at(site, ...CAPACITY).flatMap((group) => {
      const size = zeroedSize(world, group);
      return size ? `${pathOfSize(group, size).join(".")} of ${named(group)}` : [];
    });
    const isIdle = capacityIn(world.today, site).every(seemsIdle);
    return {
      any: broken({
        whom,
        isEdit: zeroed !== undefined,
        id: (culprit) => (culprit.side === "deployed" ? "last" : Cluster.is(culprit) ? "auto-mode" : "zero"),
        says: (_, culprit) =>
          `${isIdle ? mayBeIdle(named(culprit)) : ""}This update leaves ${name} with no nodes${elsewhere && " from this stack"}, so every pod stops.${elsewhere}`,
        ...{ onlyWarns: onlyWarns || isIdle, couldNotTell: isIdle && world !== world.today },
        cause: `${zeroed ?? "its size"} changes to 0.`,
        fix: "keep it above 0 until other nodes run. If an autoscaler sets the size, list it under ignoreChanges.",
      }),
    };
  },
  stops: { preview: CAPACITY },
});
