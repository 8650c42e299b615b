import { heldBy } from "../checks/storage/volumes";
import { WORKLOADS } from "../checks/workloads/pods";
import { allNamed } from "../explain/loss";
import { removalOf } from "../inventory/removals";
import type { Resource } from "../model/resource";
import { RootStack } from "../model/resource-type";
import type { Plan } from "../plan/plan";
import { Cluster } from "../providers/aws/cluster";
import { Release } from "../providers/kubernetes/cluster-wide";
import { contentsOfRelease } from "../providers/kubernetes/release-contents";
import { type Finding, onProgram, type Rule } from "../rule";

export const stackNotEmptied: Rule = {
  name: "stack-not-emptied",
  displayName: "Stack is not emptied",
  description: "An update must leave one of a stack's workloads or clusters.",
  remediationSteps: "Check that the program and the stack belong together. After a rename, add aliases.",
  protects: "Workloads, their data and their roles",
  reports: "An update that keeps none of the workloads and clusters",
  stopsWithNoPreview: "no",
  level: "mandatory",
  severity: "critical",
  tags: ["workloads"],
  needsState: true,
  isOwnStackOnly: true,
  checks: [onProgram(check)],
};

const RUNNING = [Cluster, Release, ...WORKLOADS] as const;

/** State lists its objects, and none of them has pods. */
const runsNothing = (resource: Resource): boolean =>
  Release.is(resource) &&
  contentsOfRelease(resource).length > 0 &&
  heldBy(resource, ...WORKLOADS.map(({ noun }) => noun)) === 0;

function check(plan: Plan): Finding | undefined {
  const deployed = plan.deployed.of(...RUNNING).filter((each) => !each.external && !runsNothing(each));
  const [first, second] = deployed;
  const [root] = plan.program.of(RootStack);
  if (!first || !root || deployed.some((each) => removalOf(plan, each)?.op !== "delete")) return undefined;
  const successors = Cluster.is(first) || Release.is(first) ? [first.kind] : WORKLOADS;
  if (!second && successors.some((type) => plan.program.has(type))) return undefined;
  return {
    id: "emptied",
    resource: root,
    lost: first,
    consequence: `This update deletes all that this stack runs: ${allNamed(plan, deployed)}.`,
    cause: "the program declares none of them, as when a copied program meets another's state.",
    fix: "check the project's name and the selected stack. If they were only renamed, give them aliases. To take the stack down on purpose, use `eks-guard destroy`.",
    canBeDeliberate: true,
    reason: "removed",
    foldsUnder: [
      "cluster-not-deleted",
      "manifests-need-known-kubeconfig",
      "k8s-data-not-lost",
      "aws-auth-not-deleted",
    ],
  };
}
