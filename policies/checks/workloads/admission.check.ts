// Settings that the API server accepts in a template, and that then keep each of its pods from being created or placed.
import { itOr } from "../../explain/wording";
import { input, phrase } from "../../formats/phrase";
import type { Snapshot } from "../../inventory/snapshot";
import type { Resource } from "../../model/resource";
import { at, isOpaque, textAt, type Value, valueAt } from "../../model/value";
import { PRIORITY_CLASS } from "../../providers/kubernetes/object-kinds";
import { PriorityClass, RunningNode } from "../../providers/kubernetes/workloads";
import { defineCheck, fail, NOT_VISIBLE, ofEach, pass, type Result } from "../check";
import { podTemplateOf } from "../nodes/placement";
import { runsPods, WORKLOADS } from "./pods";

const settingOf = (workload: Resource, name: string): Value => at(podTemplateOf(workload), "spec", name);

/** The API server works these out from the class, and refuses a pod that says otherwise. */
function agreesWithClass(
  snapshot: Snapshot,
  workload: Resource,
  name: string,
  inClass: string,
  usual: Value,
): Result {
  const own = settingOf(workload, name);
  if (own === undefined || workload.isOnlyLive) return pass(workload);
  const key = snapshot.ref(workload, PRIORITY_CLASS);
  const clusterId = snapshot.clusterIdOf(workload);
  const priorityClass = key
    ? snapshot.get(key)
    : snapshot.at(clusterId, PriorityClass).find(({ inputs }) => inputs.globalDefault === true);
  const wanted = valueAt(priorityClass?.inputs, [inClass]) ?? usual;
  if (isOpaque(own) || isOpaque(wanted) || (key && !PriorityClass.is(priorityClass))) return NOT_VISIBLE;
  if (own === wanted) return pass(workload, priorityClass);
  return fail({
    id: "priority",
    by: [workload, priorityClass],
    blamesOne: true,
    // With no class of its own, it gets the cluster's default one, if there is any.
    onlyWarns: !priorityClass && !snapshot.hasSeenAll(clusterId, PriorityClass),
    consequence: (who, edit, culprit) =>
      `${edit} gives ${itOr(who, workload, culprit)} a ${name} that its PriorityClass does not have. The API server will refuse its new pods.`,
    cause: `a pod's ${name} must be the one that its class gives it.`,
    fix: phrase`leave out ${input(name)}, and name a class that has it.`,
  });
}

/** Nothing shows which schedulers a cluster runs, so only the step away from the default one is told. */
function keepsScheduler(snapshot: Snapshot, workload: Resource): Result {
  const name = settingOf(workload, "schedulerName");
  const old = settingOf(snapshot.asToday(workload), "schedulerName");
  if (typeof name !== "string" || isOpaque(old) || [old, "", "default-scheduler"].includes(name))
    return pass(workload);
  return fail({
    id: "scheduler",
    by: [workload],
    couldNotTell: true,
    consequence: (_, edit) =>
      `${edit} hands its pods to another scheduler. Could not tell whether that one runs. If it does not, they stay Pending.`,
    cause: "its schedulerName changes.",
    fix: "check the name, and that the scheduler is installed.",
  });
}

function keepsNode(snapshot: Snapshot, workload: Resource): Result {
  const name = settingOf(workload, "nodeName");
  const old = settingOf(snapshot.asToday(workload), "nodeName");
  if (typeof name !== "string" || isOpaque(old) || [old, ""].includes(name)) return pass(workload);
  const clusterId = snapshot.clusterIdOf(workload);
  const node = snapshot
    .at(clusterId, RunningNode)
    .find(({ inputs }) => textAt(inputs, "metadata", "name") === name);
  if (node) return pass(node);
  const isRead = snapshot.hasSeenAll(clusterId, RunningNode);
  return fail({
    id: "node",
    by: [workload],
    couldNotTell: !isRead,
    consequence: (_, edit) =>
      isRead
        ? `${edit} pins its pods to a node that the cluster does not have. They will never start.`
        : `${edit} pins its pods to one node. Could not tell whether the cluster has it.`,
    cause: "its nodeName changes.",
    fix: phrase`use ${input("nodeSelector")} in its place: a node's name does not last.`,
  });
}

export const podsAreAdmitted = defineCheck(
  ofEach(WORKLOADS, (workload, snapshot) =>
    runsPods(snapshot, workload)
      ? {
          priority: agreesWithClass(snapshot, workload, "priority", "value", 0),
          preemption: agreesWithClass(
            snapshot,
            workload,
            "preemptionPolicy",
            "preemptionPolicy",
            "PreemptLowerPriority",
          ),
          scheduler: keepsScheduler(snapshot, workload),
          node: keepsNode(snapshot, workload),
        }
      : {},
  ),
);
