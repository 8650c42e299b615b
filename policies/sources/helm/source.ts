// Helm releases as a source: those that are upgraded, and any other whose objects this update could harm.
import pLimit from "p-limit";
import { clusterOfObject } from "../../inventory/clusters";
import type { Desired, Resource } from "../../model/resource";
import type { Plan } from "../../plan/plan";
import { ownLossOf } from "../../plan/predict";
import { Release } from "../../providers/kubernetes/cluster-wide";
import { providerOfObject, rendersToYaml } from "../../providers/kubernetes/provider";
import type { Source, StateAccess } from "../../rule";
import type { Run } from "../../run/run";
import { moveOf } from "../../steps/nodes/versions";
import { asChartFinding, onRelease } from "./findings";
import { helmGaps } from "./gaps";
import { releaseAlone, renderingsOf, upgradeOf, withObjectsOf } from "./join";
import { renderAsItStays, type Rendering, renderUpgrade } from "./render";
import { wantedReleases } from "./wanted";

const AT_A_TIME = 4;
export const MOST_UNCHANGED = 50;

const TOO_MANY: Rendering = {
  problem: {
    cause: `the pack renders at most ${MOST_UNCHANGED} releases that do not change.`,
    fix: "make the change in smaller updates.",
  },
  isUpgraded: false,
};

function minorUnder(plan: Plan, release: Resource): number | undefined {
  const cluster = clusterOfObject(plan, release);
  return cluster && moveOf(plan, cluster).to;
}

async function renderEach<R extends Resource>(
  plan: Plan,
  releases: readonly R[],
  render: (release: R) => Promise<Rendering | undefined>,
): Promise<void> {
  const inTurn = pLimit(AT_A_TIME);
  await Promise.all(
    releases.map((release) => inTurn(async () => renderingsOf(plan).set(release.urn, await render(release)))),
  );
}

/** One that is replaced or deleted is uninstalled, which other rules judge by the names in state. */
const renderUpgrades = (
  plan: Plan,
  releases: readonly Desired<Release>[],
  state: StateAccess,
): Promise<void> =>
  renderEach(
    plan,
    releases.filter(
      (each) =>
        !renderingsOf(plan).has(each.urn) &&
        !ownLossOf(plan, each) &&
        !rendersToYaml(providerOfObject(plan, each)),
    ),
    (release) => renderUpgrade(plan, release, state, minorUnder(plan, release)),
  );

/** The releases whose objects are in a plan of this run. */
const added = new WeakMap<Run, Set<string>>();

export const helmSource: Source = {
  activity: "rendering Helm releases",
  types: [Release],

  gaps: helmGaps,
  async load(plan, queries, _, state) {
    const done = added.get(plan.run) ?? new Set<string>();
    added.set(plan.run, done);
    const isDue = (release: Resource): boolean =>
      !done.has(release.urn) && upgradeOf(plan, release) !== undefined;
    // By its end, an update has rendered each upgrade that its preview left open, and state no longer has the old ones.
    // eslint-disable-next-line no-restricted-syntax -- it is about what state holds by then, and not about a verdict
    if (plan.run.mode !== "update") await renderUpgrades(plan, plan.program.of(Release), state);
    // What the upgrades drop decides which other releases are wanted, so those come in the next round.
    if (!plan.program.of(Release).some(isDue)) {
      const spent = [...renderingsOf(plan).values()].filter((each) => each?.isUpgraded === false).length;
      const wanted = wantedReleases(plan, queries);
      const room = Math.max(0, MOST_UNCHANGED - spent);
      for (const { urn } of wanted.slice(room)) renderingsOf(plan).set(urn, TOO_MANY);
      await renderEach(plan, wanted.slice(0, room), (release) =>
        renderAsItStays(plan, release, minorUnder(plan, release)),
      );
    }
    const due = plan.latestOf(Release).filter(isDue);
    for (const { urn } of due) done.add(urn);
    return withObjectsOf(plan, due);
  },

  async loadBeforeStep(plan, release, state) {
    await renderUpgrades(plan, [release].filter(Release.is), state);
    return upgradeOf(plan, release) && releaseAlone(plan, release);
  },

  claims: (_, { resource }) => (resource.renderedBy && !resource.inRelease ? "instead" : undefined),
  adopt: asChartFinding,
  relocate: onRelease,
};
