import { capacityIn } from "../aws/capacity";
import { isAutoMode } from "../aws/nodes";
import { CLUSTER_UNREAD, lookFirst } from "../explain/loss-story";
import { listed, named, sentences, siteName } from "../explain/wording";
import { does, DUTIES, type Duty, SOFTWARE } from "../kubernetes/duties";
import { type Site } from "../locate/site";
import { spelt, type Resource } from "../model/resource";
import { Cluster } from "../providers/aws/cluster";
import { Addon } from "../providers/aws/eks";
import { Release } from "../providers/kubernetes/cluster-wide";
import { NodePool } from "../providers/kubernetes/karpenter";
import type { World } from "../world/world";
import { type Answer, broken, defineCheck, holds } from "./need";

/** An add-on names a cluster of another stack by its name, and a provider by its address. They may be the same. */
function giversIn(world: World, site: Site): (duty: Duty) => Resource[] {
  const addons = world.at(site, Addon);
  const isNear = (other: Site): boolean => world.isElsewhere(other) && world.today.at(site, Addon).length > 0;
  const sites = new Set([
    site,
    ...(world.isElsewhere(site) ? world.sitesOf(...SOFTWARE).filter(isNear) : []),
  ]);
  const software = [...sites].flatMap((each) => world.at(each, ...SOFTWARE));
  return (duty) => [
    ...addons.filter(({ inputs }) => inputs.addonName === duty.name),
    ...software.filter((each) => does(world, each, duty)),
  ];
}

const runsOnAutoModeAlone = (world: World, site: Site): boolean =>
  world.at(site, Cluster).some((cluster) => isAutoMode(world, cluster)) &&
  capacityIn(world, site).every((each) => NodePool.is(each) || Cluster.is(each));

function isDone(
  world: World,
  site: Site,
  duty: Duty,
  today: readonly Resource[],
  now: readonly Resource[],
): Answer | undefined {
  const addon = today.find(Addon.is);
  if (now.some(Addon.is) || (!addon && now.length > 0)) return holds(...now);
  const users = duty.users?.(world, site);
  if (duty.isInAutoMode && runsOnAutoModeAlone(world, site)) return undefined;
  const [standIn] = now;
  const howToLook = !standIn && users?.length === 0 ? duty.listUsers : undefined;
  const doubt = standIn
    ? ` Unless ${named(standIn)} has taken over, that is.`
    : howToLook
      ? ` Nothing in this stack needs it. ${CLUSTER_UNREAD}`
      : "";
  return broken({
    ...{
      id: "removed",
      whom: users,
      by: addon ? [addon] : today,
      onlyWarns: doubt !== "",
      foldsUnder: ["manifests-need-known-kubeconfig"],
    },
    says: (_, culprit) =>
      `This update uninstalls ${named(culprit)} from ${siteName(world, site)}: ${duty.without}.${users?.length ? ` That hits ${listed([...new Set(users.map(named))])}.` : ""}${doubt}`,
    cause: "it gets another chart or name, or no longer does that job.",
    fix: "install what takes over in one update, and remove this in a later one.",
    mend: (fix, culprit) =>
      sentences(
        howToLook ? lookFirst(howToLook) : fix,
        Addon.is(culprit) &&
          `To leave its software running, deploy ${spelt(culprit, ["preserve"]).join()}: true in an earlier update.`,
      ),
  });
}

export const softwareStays = defineCheck<Site>({
  subjects: (today) => today.sitesOf(Addon, ...SOFTWARE),
  ask(site, world) {
    if (!world.hasSite(site)) return {};
    const [before, now] = [giversIn(world.today, site), giversIn(world, site)];
    const done = DUTIES.map((duty) => ({ duty, today: before(duty) })).filter(
      ({ today }) => today.length > 0,
    );
    return Object.fromEntries(
      done.map(({ duty, today }) => [duty.name, isDone(world, site, duty, today, now(duty))]),
    );
  },
  inGap: "blocks",
  stops: { preview: [Addon, Release] },
});
