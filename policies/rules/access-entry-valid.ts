import { isNodeEntry } from "../checks/nodes/nodes";
import { named } from "../explain/wording";
import { parsePrincipalArn } from "../formats/arn";
import { snapshotsOf } from "../inventory/snapshot";
import { declaredTwins } from "../inventory/twins";
import type { Desired, DesiredResource, Resource } from "../model/resource";
import { contains, differs, textOf, textsOf, UNKNOWN } from "../model/value";
import type { Plan } from "../plan/plan";
import { stepOf } from "../plan/predict";
import { AccessEntry, AccessPolicy } from "../providers/aws/eks";
import { ENTRY } from "../providers/aws/object-kinds";
import { isSet } from "../providers/aws/replaces";
import { type Finding, onDeclared, type Rule } from "../rule";

export const accessEntryValid: Rule = {
  name: "access-entry-valid",
  displayName: "Access entry is valid",
  description: "New or changed access entries and policy associations must be ones that EKS accepts.",
  remediationSteps:
    "Give each IAM role or user one entry, with no reserved group or username. Give node entries no groups or policies.",
  protects: "Access through access entries",
  reports: "An access entry that EKS will refuse",
  stopsWithNoPreview: "yes",
  level: "mandatory",
  severity: "high",
  tags: ["access"],
  checks: [
    onDeclared([AccessEntry], (entry, plan) => [...faultsOf(entry, plan), duplicate(entry, plan)]),
    onDeclared([AccessPolicy], onNodeEntry),
    // An association that does not depend on its entry may come first.
    onDeclared([AccessPolicy], onNodeEntry, "program"),
  ],
};

const isChanged = (plan: Plan, resource: DesiredResource): boolean =>
  differs(plan.priorOf(resource)?.inputs, resource.inputs);

const refused = (resource: Resource, id: string, cause: string, fix: string): Finding => ({
  id,
  resource,
  cause,
  fix,
  consequence: `This update sends EKS ${named(resource)}, which it will refuse. The update will stop half done.`,
});

function faultsOf(entry: Desired<AccessEntry>, plan: Plan): (Finding | undefined)[] {
  if (!isChanged(plan, entry)) return [];
  const { principalArn, kubernetesGroups, userName, accessPolicies, type } = entry.inputs;
  const forNodes = isNodeEntry(entry);
  const extras = isSet(kubernetesGroups) || (isSet(accessPolicies) && type !== "EC2");
  const principal = typeof principalArn === "string" ? principalFault(principalArn, forNodes) : undefined;
  return [
    principal
      ? refused(
          entry,
          "principal",
          `its principal is ${principal}.`,
          "use the ARN of an ordinary IAM role, as IAM gives it.",
        )
      : undefined,
    forNodes && extras && !contains([kubernetesGroups, accessPolicies], UNKNOWN)
      ? refused(
          entry,
          "node-type",
          "an entry of a node type takes no groups and no policies.",
          "remove them: its type gives nodes all that they need.",
        )
      : undefined,
    !forNodes && textsOf(kubernetesGroups).some((group) => group.startsWith("system:"))
      ? refused(
          entry,
          "group",
          "one of its groups starts with system:.",
          "remove that group. In place of system:masters, associate AmazonEKSClusterAdminPolicy. For nodes, set the type to EC2_LINUX.",
        )
      : undefined,
    !forNodes && /^(?:system|eks|aws|amazon|iam):/.test(textOf(userName) ?? "")
      ? refused(
          entry,
          "username",
          "its username starts with system:, eks:, aws:, amazon: or iam:.",
          "choose another username, or leave it out.",
        )
      : undefined,
  ];
}

function principalFault(arn: string, forNodes: boolean): string | undefined {
  if (/:sts::/.test(arn)) return "a session, not a role";
  if (arn.includes(":role/aws-service-role/")) return "a service-linked role";
  const kind = parsePrincipalArn(arn)?.kind ?? /^arn:[a-z-]+:iam::\d+:(root)$/.exec(arn)?.[1];
  if (!kind) return "not the ARN of an IAM role or user";
  return forNodes && kind !== "role" ? "a user, and its type is for nodes" : undefined;
}

function duplicate(entry: Desired<AccessEntry>, plan: Plan): Finding | undefined {
  const other = declaredTwins(plan, entry).find((twin) => twin.urn !== entry.urn);
  if (!other || ![entry, other].some((each) => stepOf(plan, each).op !== "keep")) return undefined;
  const [newer, older] = stepOf(plan, entry).op === "keep" ? [other, entry] : [entry, other];
  return refused(
    newer,
    "duplicate",
    `${named(older)} is for the same principal on the same cluster.`,
    "keep one entry, and associate all the policies with it.",
  );
}

function onNodeEntry(association: Desired<AccessPolicy>, plan: Plan): Finding | undefined {
  if (!isChanged(plan, association)) return undefined;
  const { after } = snapshotsOf(plan);
  const entry = after.get(after.ref(association, ENTRY));
  if (
    !AccessEntry.is(entry) ||
    entry.side !== "desired" ||
    !isNodeEntry(entry) ||
    entry.inputs.type === "EC2"
  )
    return undefined;
  return refused(
    association,
    "node-type",
    `${named(entry)} is of a node type, which takes no policies.`,
    "remove the association.",
  );
}
