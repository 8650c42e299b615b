import { CAPABILITIES, does, SOFTWARE } from "../checks/add-ons/capabilities";
import { CAPACITY } from "../checks/nodes/capacity";
import { inventoryOf } from "../inventory/inventory";
import { removalOf } from "../inventory/removals";
import { snapshotsOf } from "../inventory/snapshot";
import { groupBy } from "../model/group-by";
import type { Resource } from "../model/resource";
import { perPlanState } from "../plan/memo";
import type { Plan } from "../plan/plan";
import { Cluster } from "../providers/aws/cluster";
import { Addon } from "../providers/aws/eks";
import { KubernetesProvider } from "../providers/kubernetes/provider";
import { type Finding, onLost, onProgram, type Rule } from "../rule";
import { controllersGoFirst, volumesLeft } from "./leaks";
import { leftOnCluster } from "./left-on-cluster";
import { runsNothingElse } from "./remains";
import { clusterGoesFirst, tokenExpires } from "./stuck";

/** The engine runs no policy on a destroy, so this one is the command's alone. */
export const destroyIsSafe: Rule = {
  name: "destroy-is-safe",
  displayName: "Destroy is safe",
  description:
    "A destroy must not take a cluster from under others, get stuck, or leave AWS resources behind.",
  remediationSteps: "Destroy from the inside out, in the order that the finding gives.",
  protects: "The stack's way to the cluster",
  reports: "Under `eks-guard destroy`: a destroy in the wrong order",
  stopsWithNoPreview: "no",
  level: "mandatory",
  severity: "critical",
  tags: ["cluster"],
  needsState: true,
  checks: [
    onLost([Cluster], ({ prior }, plan) => [...leftOnCluster(plan, prior), volumesLeft(plan, prior)]),
    onLost([Addon, ...SOFTWARE, ...CAPACITY], ({ prior }, plan) => onItsCluster(plan, prior)),
    onProgram((plan) =>
      plan.deployed
        .of(KubernetesProvider)
        .flatMap((provider) => [clusterGoesFirst(plan, provider), tokenExpires(plan, provider)]),
    ),
  ],
};

/** For each cluster that loses nodes or a controller, one of those. */
const firstLosses = perPlanState((plan): ReadonlySet<Resource | undefined> => {
  const { before } = snapshotsOf(plan);
  const controllers = plan.deployed
    .of(...SOFTWARE)
    .filter((each) => CAPABILITIES.some((capability) => does(before, each, capability)));
  const lost = [...plan.deployed.of(Addon, ...CAPACITY), ...controllers].filter((each) =>
    removalOf(plan, each),
  );
  return new Set([...groupBy(lost, before.clusterIdOf).values()].map(([first]) => first));
});

function onItsCluster(plan: Plan, resource: Resource): Finding[] {
  const clusterId = inventoryOf(plan).clusterIdOf(resource);
  if (clusterId === undefined || !firstLosses(plan, undefined).has(resource)) return [];
  // To ask is to have the cluster read, and `harm.ts` needs the answer.
  runsNothingElse(plan, clusterId);
  return controllersGoFirst(plan, clusterId);
}
