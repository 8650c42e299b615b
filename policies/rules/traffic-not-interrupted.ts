import { capacityIn, hasFailed, isTainted, seemsIdle } from "../checks/nodes/capacity";
import { ALB, hasBalancer } from "../checks/traffic/load-balancers";
import { rolloutsKeepAPod } from "../checks/traffic/rollouts.check";
import { rollsWithNoGap, runsPods, SERVERS, selectedBy, servingWorkloads } from "../checks/workloads/pods";
import { callbacksOf } from "../evaluate/state-check";
import { explainLoss } from "../explain/loss";
import { newDataFix } from "../explain/new-data-fix";
import { listed, named, sentences } from "../explain/wording";
import { removalOnCluster } from "../inventory/removals";
import { snapshotsOf } from "../inventory/snapshot";
import type { Desired, Resource } from "../model/resource";
import { at, differs, UNKNOWN, type Value } from "../model/value";
import type { Plan } from "../plan/plan";
import { ownLossOf } from "../plan/predict";
import { originOf } from "../plan/reasons";
import type { Loss, Replace } from "../plan/step";
import { NodeGroup } from "../providers/aws/eks";
import { KubernetesObject, orphansOnDelete } from "../providers/kubernetes/object";
import { Ingress, Service } from "../providers/kubernetes/traffic";
import { DaemonSet, Deployment, StatefulSet } from "../providers/kubernetes/workloads";
import { type Finding, onDeclared, onLost, type Rule } from "../rule";

export const trafficNotInterrupted: Rule = {
  name: "traffic-not-interrupted",
  displayName: "Traffic is not interrupted",
  description: "An update should not stop a workload, or give its load balancer a new address.",
  remediationSteps:
    "Add the new workload, load balancer or node group beside the old one, move the traffic, and then remove the old one.",
  protects: "Workloads, their data and their roles",
  reports: "A workload, load balancer or node group that is recreated",
  stopsWithNoPreview: "partly",
  level: "mandatory",
  severity: "medium",
  tags: ["workloads"],
  needsState: true,
  checks: [
    onLost([Deployment, StatefulSet, DaemonSet, Service, Ingress], replaced),
    onLost([NodeGroup], replaced, "preview"),
    onLost([NodeGroup], swapped, "program"),
    onDeclared([Service, Ingress], reconfigured),
    ...callbacksOf(rolloutsKeepAPod),
  ],
};

const NEW_ADDRESS = "gives it a new load balancer with another address, and deletes the old one.";
const ELB = "service.beta.kubernetes.io/aws-load-balancer";

const annotation = ({ inputs }: Service | Ingress, key: string): Value =>
  at(inputs, "metadata", "annotations", key);

function effectOf(plan: Plan, loss: Replace): string | undefined {
  const { prior, deletesFirst } = loss;
  if (NodeGroup.is(prior))
    return hasFailed(prior)
      ? undefined
      : `Replacing ${named(prior)} drains all of its nodes at once, and ignores disruption budgets after 5 minutes.`;
  if (!Service.is(prior) && !Ingress.is(prior))
    return deletesFirst && !(KubernetesObject.is(prior) && orphansOnDelete(prior))
      ? `Replacing ${named(prior)} stops all of its pods before new ones start.`
      : undefined;
  const sharesBalancer = Ingress.is(prior) && annotation(prior, `${ALB}/group.name`) !== undefined;
  if (hasBalancer(prior) && !sharesBalancer) return `Replacing ${named(prior)} ${NEW_ADDRESS}`;
  const { before } = snapshotsOf(plan);
  const serves = Service.is(prior) && selectedBy(before, prior)?.some((each) => runsPods(before, each));
  return serves && deletesFirst && originOf(plan, prior) === loss.desired
    ? `Replacing ${named(prior)} takes away its address and its endpoints until the new one has been created.`
    : undefined;
}

/** A block is for a workload that serves, and that an ordinary update would roll with no gap. */
function whyGapIsUsual(plan: Plan, { prior, desired }: Replace): string | undefined {
  const { before } = snapshotsOf(plan);
  if (!runsPods(before, prior)) return "State shows it with 0 replicas.";
  if (!rollsWithNoGap(before, prior, desired)) return "A new image would cause the same gap.";
  return servingWorkloads(before).has(prior) ? undefined : "No Service was found that sends it traffic.";
}

function replaced({ prior }: Loss, plan: Plan): Finding | undefined {
  const loss = removalOnCluster(plan, prior);
  if (loss?.op !== "replace") return undefined;
  const consequence = effectOf(plan, loss);
  if (consequence === undefined) return undefined;
  const { cause, fix } = explainLoss(plan, loss);
  const { before, after } = snapshotsOf(plan);
  const lasting = (): Resource[] =>
    capacityIn(after, before.clusterIdOf(prior) ?? "").filter(after.isOfToday);
  const excuse = SERVERS.some((type) => type.is(prior)) ? whyGapIsUsual(plan, loss) : undefined;
  return {
    id: "replaced",
    resource: loss.desired,
    consequence: sentences(consequence, excuse),
    cause,
    fix: newDataFix(plan, prior) ?? fix,
    canBeDeliberate: true,
    onlyWarns:
      !loss.certain ||
      excuse !== undefined ||
      (NodeGroup.is(prior) && !loss.deletesFirst && lasting().length > 0) ||
      seemsIdle(prior),
    foldsUnder: ["nodes-not-lost"],
  };
}

/** A group under a new name drains the old one just as a replacement does. */
function swapped({ prior }: Loss<NodeGroup>, plan: Plan): Finding | undefined {
  const loss = removalOnCluster(plan, prior);
  const { before, after } = snapshotsOf(plan);
  if (loss?.op !== "delete" || hasFailed(prior) || seemsIdle(prior) || isTainted(before, prior))
    return undefined;
  const general = capacityIn(after, before.clusterIdOf(prior) ?? "").filter(
    (group) => !isTainted(after, group),
  );
  if (general.length === 0 || general.some(after.isOfToday)) return undefined;
  return {
    id: "swapped",
    resource: prior,
    consequence: `Deleting ${named(prior)} drains all of its nodes at once, onto nodes that have never run a pod.`,
    cause: "it is removed from the program in the update that adds its successor.",
    fix: "keep it until the new nodes run, and remove it in the next update. If you only renamed it, give it an alias.",
    onlyWarns: true,
  };
}

/** What picks its load balancer. A Service that drops its scheme keeps it, and an Ingress goes back to the default. */
function choicesOf(object: Service | Ingress, prior = object): Record<string, Value> {
  if (!Service.is(object))
    return {
      [`${ALB}/scheme`]: annotation(object, `${ALB}/scheme`) ?? "internal",
      [`${ALB}/group.name`]: annotation(object, `${ALB}/group.name`),
    };
  return {
    [`${ELB}-scheme`]:
      annotation(object, `${ELB}-scheme`) ?? annotation(prior, `${ELB}-scheme`) ?? "internal",
    [`${ELB}-internal`]: annotation(object, `${ELB}-internal`) ?? "false",
    [`${ELB}-type`]: annotation(object, `${ELB}-type`),
  };
}

function reconfigured(object: Desired<Service> | Desired<Ingress>, plan: Plan): Finding | undefined {
  const prior = plan.priorOf(object) as Service | Ingress | undefined;
  if (!prior || !hasBalancer(prior) || !hasBalancer(object) || ownLossOf(plan, object)) return undefined;
  const before = choicesOf(prior);
  const after = choicesOf(object, prior);
  const changed = Object.keys(after).filter(
    (key) => after[key] !== UNKNOWN && differs(before[key], after[key]),
  );
  if (changed.length === 0) return undefined;
  return {
    id: "load-balancer",
    resource: object,
    consequence: `Changing ${named(object)} ${NEW_ADDRESS}`,
    scope: { names: changed.map((key) => `field ${key}` as const), isAmbiguous: changed.length > 1 },
    cause: `the annotation ${listed(changed)} changes.`,
    fix: "restore it. To make the change, add a second one with the new setting, move DNS to it, and then remove this one.",
    canBeDeliberate: true,
  };
}
