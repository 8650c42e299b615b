// What an update disturbs, for the command's report. It is no finding.
import { CAPABILITIES, does } from "../checks/add-ons/capabilities";
import { sizeOf } from "../checks/nodes/capacity";
import { restartsPods, rollsWithNoGap, runsPods, SERVERS } from "../checks/workloads/pods";
import { named } from "../explain/wording";
import { rolledBy } from "../inventory/node-rolls";
import { removalOf } from "../inventory/removals";
import { snapshotsOf } from "../inventory/snapshot";
import { valueAt } from "../model/value";
import { isChanged } from "../plan/changed";
import type { Plan } from "../plan/plan";
import { Addon, NodeGroup } from "../providers/aws/eks";
import { KubernetesObject } from "../providers/kubernetes/object";
import type { Impact } from "../report/outcome";

function restartsIn(plan: Plan): Impact["restarts"] {
  const { before } = snapshotsOf(plan);
  return plan.program.of(...SERVERS).flatMap((workload) => {
    const prior = plan.priorOf(workload);
    if (!prior || !isChanged(plan, workload) || !runsPods(before, prior)) return [];
    const removal = removalOf(plan, prior);
    if (removal?.op === "replace") return { name: named(workload), hasGap: removal.deletesFirst };
    const waits = valueAt(workload.inputs, ["spec", "updateStrategy", "type"]) === "OnDelete";
    return restartsPods(before, prior, workload) && !waits
      ? { name: named(workload), hasGap: !rollsWithNoGap(before, prior, workload) }
      : [];
  });
}

const rollsIn = (plan: Plan): Impact["rolls"] =>
  plan.program.of(NodeGroup).flatMap((group) => {
    const prior = plan.priorOf(group);
    if (!prior || !(rolledBy(plan, group) ?? removalOf(plan, prior))) return [];
    const size = valueAt(prior.outputs, ["scalingConfig", "desiredSize"]) ?? sizeOf(prior, "wanted");
    return { name: named(group), nodes: typeof size === "number" ? size : undefined };
  });

function controllersIn(plan: Plan): Impact["controllers"] {
  const { after } = snapshotsOf(plan);
  const changed = plan.latestOf(Addon, KubernetesObject).filter((each) => isChanged(plan, each));
  // A release's own inputs leave out its values and its version, so its objects tell.
  const owners = changed.flatMap((each) =>
    each.renderedBy ? (plan.program.get(each.renderedBy) ?? []) : each,
  );
  return [...new Set(owners)]
    .filter((each) => Addon.is(each) || CAPABILITIES.some((capability) => does(after, each, capability)))
    .map((each) => ({ name: named(each) }));
}

export const impactOf = (plan: Plan): Impact => ({
  restarts: restartsIn(plan),
  rolls: rollsIn(plan),
  controllers: controllersIn(plan),
});
