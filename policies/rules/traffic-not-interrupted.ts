import { hasFailed } from "../eks/capacity";
import { isDoomed, lossOnCluster, siteOf } from "../eks/site";
import { lossStory } from "../explain/loss-story";
import { named } from "../explain/wording";
import type { Desired, Resource } from "../model/resource";
import { at, differs, keysOf, UNKNOWN, type Value } from "../model/value";
import type { Plan } from "../plan/plan";
import { ownLossOf } from "../plan/predict";
import { isLeftAlone, type Loss, type Replace } from "../plan/step";
import { NodeGroup } from "../providers/aws/eks";
import { KubernetesObject, orphansOnDelete } from "../providers/kubernetes/object";
import { DaemonSet, Deployment, Ingress, Service, StatefulSet } from "../providers/kubernetes/workloads";
import { type Finding, onDeclared, onLost, type Rule } from "../rule";

export const trafficNotInterrupted: Rule = {
  name: "traffic-not-interrupted",
  displayName: "Traffic is not interrupted",
  description: "An update should not stop a workload, or give its load balancer a new address.",
  remediationSteps:
    "Add the new workload, load balancer or node group beside the old one, move the traffic, and then remove the old one.",
  protects: "Workloads, their data and their roles",
  reports: "A workload, load balancer or node group that is made anew",
  stopsWithNoPreview: "no",
  level: "advisory",
  severity: "medium",
  tags: ["workloads"],
  needsState: true,
  checks: [
    onLost([Deployment, StatefulSet, DaemonSet, Service, Ingress, NodeGroup], replaced),
    onDeclared([Service, Ingress], reconfigured),
  ],
};

const NEW_ADDRESS = "gets a new load balancer with another address, and the old one is deleted.";
const ALB = "alb.ingress.kubernetes.io";
const ELB = "service.beta.kubernetes.io/aws-load-balancer";

const annotation = ({ inputs }: Service | Ingress, key: string): Value =>
  at(inputs, "metadata", "annotations", key);

function hasBalancer(object: Resource): boolean {
  if (Service.is(object)) return at(object.inputs, "spec", "type") === "LoadBalancer";
  if (!Ingress.is(object)) return false;
  const isAlb =
    (at(object.inputs, "spec", "ingressClassName") ?? annotation(object, "kubernetes.io/ingress.class")) ===
    "alb";
  return isAlb || keysOf(at(object.inputs, "metadata", "annotations")).some((key) => key.startsWith(ALB));
}

function effectOf(plan: Plan, loss: Replace): string | undefined {
  const { prior, deletesFirst } = loss;
  // A group that is deleted first is for nodes-not-lost.
  if (NodeGroup.is(prior))
    return deletesFirst || hasFailed(prior) || isDoomed(plan, siteOf(plan, prior))
      ? undefined
      : `This update drains all of ${named(prior)} at once, and after 5 minutes ignores disruption budgets.`;
  if (!Service.is(prior) && !Ingress.is(prior))
    return deletesFirst && !(KubernetesObject.is(prior) && orphansOnDelete(prior))
      ? `This update stops every pod of ${named(prior)} before it starts new ones.`
      : undefined;
  const sharesBalancer = Ingress.is(prior) && annotation(prior, `${ALB}/group.name`) !== undefined;
  return hasBalancer(prior) && !sharesBalancer
    ? `With this update, ${named(prior)} ${NEW_ADDRESS}`
    : undefined;
}

function replaced({ prior }: Loss, plan: Plan): Finding | undefined {
  const loss = lossOnCluster(plan, prior);
  if (loss?.op !== "replace" || isLeftAlone(loss)) return undefined;
  const consequence = effectOf(plan, loss);
  return consequence === undefined
    ? undefined
    : {
        id: "replaced",
        resource: plan.latest(loss.prior),
        consequence,
        ...lossStory(plan, loss),
        canBeDeliberate: true,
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
  const [before, after] = [choicesOf(prior), choicesOf(object, prior)];
  const changed = Object.keys(after).find(
    (key) => after[key] !== UNKNOWN && differs(before[key], after[key]),
  );
  if (!changed) return undefined;
  return {
    id: "load-balancer",
    resource: object,
    consequence: `With this update, ${named(object)} ${NEW_ADDRESS}`,
    cause: `the annotation ${changed} changes.`,
    fix: "restore it. To make the change, add a second one with the new setting, move DNS to it, and then remove this one.",
    canBeDeliberate: true,
  };
}
