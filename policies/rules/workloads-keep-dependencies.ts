import { podsAreAdmitted } from "../checks/workloads/admission.check";
import { classesStay } from "../checks/workloads/classes.check";
import { workloadsCanStart } from "../checks/workloads/dependencies.check";
import { associationsHaveRoles } from "../checks/workloads/identities.check";
import { priorityClassesStay } from "../checks/workloads/priority-class.check";
import { identifiersResolve } from "../checks/references/identifiers.check";
import { autoscalersHaveTargets, namedObjectsStay } from "../checks/references/names.check";
import { callbacksOf } from "../evaluate/state-check";
import { Role } from "../providers/aws/iam";
import { KubernetesObject } from "../providers/kubernetes/object";
import { onLost, type Rule } from "../rule";
import { unseenUsersOfClass, unseenUsersOfRole } from "../steps/workloads/shared-objects";

export const workloadsKeepDependencies: Rule = {
  name: "workloads-keep-dependencies",
  displayName: "Workloads keep their dependencies",
  description: "A workload that stays must still be able to start, and keep its AWS access.",
  remediationSteps: "Take the reference out of the workload first, and then remove what it named.",
  protects: "Workloads, their data and their roles",
  reports: "An object that loses what it names: a Secret, a class, a role, a certificate's ARN",
  stopsWithNoPreview: "no",
  level: "mandatory",
  severity: "critical",
  tags: ["workloads"],
  needsState: true,
  checks: [
    ...callbacksOf(workloadsCanStart, priorityClassesStay, classesStay, associationsHaveRoles),
    ...callbacksOf(identifiersResolve, namedObjectsStay, autoscalersHaveTargets, podsAreAdmitted),
    onLost([Role], unseenUsersOfRole, "program"),
    onLost([KubernetesObject], unseenUsersOfClass, "program"),
  ],
};
