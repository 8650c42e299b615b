import { principalKey, roleName } from "../formats/arn";
import {
  type AwsAuthWrite,
  missingFrom,
  writesToJudgeAtEnd,
  writeToJudgeEarly,
} from "../plan/aws-auth-write";
import { type Nodes, nodesOf, rolesWithNodeEntries } from "../plan/nodes";
import type { Plan } from "../plan/plan";
import type { Finding, Rule } from "../rule";
import { mappingsArgument } from "./shared/mutable-fix";
import { ENTRY_ELSEWHERE, listed, principals, quoted, whereIs } from "./shared/wording";

export const awsAuthKeepsNodes: Rule = {
  name: "aws-auth-keeps-nodes",
  displayName: "aws-auth keeps its nodes",
  description: "A write to aws-auth must keep the roles of running nodes.",
  remediationSteps:
    "List every node role in aws-auth, those of managed node groups and Fargate profiles too, or give it an access entry.",
  level: "mandatory",
  severity: "critical",
  tags: ["access"],
  needsState: true,
  checkResource: (resource, plan) => check(plan, writeToJudgeEarly(plan, resource)),
  checkStack: (plan) => writesToJudgeAtEnd(plan).flatMap((write) => check(plan, write) ?? []),
};

function check(plan: Plan, write: AwsAuthWrite | undefined): Finding | undefined {
  if (!write?.written.includes("mapRoles") || write.hidden.includes("mapRoles")) return undefined;
  const { desired, cluster, mode, before, after } = write;
  const dropped = missingFrom(before, after).filter(({ principal }) => principal.includes(":role/"));
  const mapped = new Set(after.map(({ principal }) => principal));
  const entered = mode === "CONFIG_MAP" ? new Set() : rolesWithNodeEntries(plan, cluster);
  const droppedArn = ({ role }: Nodes): string | undefined =>
    dropped.find(({ arn }) => roleName(arn) === roleName(role))?.arn;
  // State shows the entries that EKS added only after a refresh, so their roles count as mapped anyway.
  const wasAddedByEks = ({ role, managed, tied }: Nodes): boolean =>
    managed && tied && !mapped.has(principalKey(role));
  const lost = nodesOf(plan, cluster).filter(
    (nodes) => !entered.has(roleName(nodes.role)) && (droppedArn(nodes) ?? wasAddedByEks(nodes)),
  );
  if (lost.length === 0) return undefined;

  const secret = write.isSecret || lost.some(({ resource }) => resource.holdsSecret);
  const roles = principals([...new Set(lost.map((nodes) => droppedArn(nodes) ?? nodes.role))], secret);
  const entry = mode === "CONFIG_MAP" ? "" : ", or first deploy an EC2_LINUX access entry for it";
  const early = plan.complete
    ? ""
    : " If the nodes are leaving, remove them in one update and the mapping in the next.";
  const argument = mappingsArgument(
    plan,
    desired,
    lost.some(({ managed }) => managed) ? "roleMappings" : "instanceRoles",
  );
  return {
    resource: desired,
    consequence: `This update cuts off the nodes of ${listed(lost.map(({ resource }) => quoted(resource)))} ${whereIs(plan, desired)}: they turn NotReady, and new ones cannot join.`,
    cause: lost.every(droppedArn)
      ? `the new mapRoles drops ${roles}, which they use.`
      : `it writes a mapRoles without ${roles}. EKS added that itself, and any write drops such entries.`,
    fix: `list the role in ${argument}, with the groups it has now${entry}.${early} ${ENTRY_ELSEWHERE}`,
    canBeDeliberate: true,
  };
}
