import { ENTRY_ELSEWHERE, listed, principals, quoted, whereIs } from "../explain/wording";
import { principalKey } from "../formats/arn";
import { entryTypeFor } from "../formats/node-identity";
import { input, joined, phrase, type Text } from "../formats/phrase";
import { awsAuthWrite, type AwsAuthWrite, writeWait } from "../inventory/aws-auth/write";
import { componentOf } from "../inventory/clusters";
import { groupBy } from "../model/group-by";
import type { Plan } from "../plan/plan";
import { AwsAuth } from "../providers/kubernetes/config";
import { type Finding, onDeclared, type Rule } from "../rule";
import { type CutOff, cutOffBy, type Unmanaged, unmanagedDroppedBy } from "../steps/access/aws-auth-nodes";
import { oneOwnerFix } from "../steps/access/one-owner-fix";

export const awsAuthKeepsNodes: Rule = {
  name: "aws-auth-keeps-nodes",
  displayName: "aws-auth keeps its nodes",
  description: "A write to aws-auth must keep the roles of running nodes.",
  remediationSteps:
    "List every node role in aws-auth, those of managed node groups and Fargate profiles too, or give it an access entry.",
  protects: "Access through aws-auth",
  reports: "A write that cuts off running nodes",
  stopsWithNoPreview: "yes",
  level: "mandatory",
  severity: "critical",
  tags: ["access"],
  needsState: true,
  checks: [onDeclared([AwsAuth], (awsAuth, plan) => check(plan, awsAuthWrite(plan, awsAuth)), writeWait)],
};

function check(plan: Plan, write: AwsAuthWrite | undefined): Finding[] {
  if (!write) return [];
  const cutOff = cutOffBy(plan, write);
  const known = new Set(cutOff.filter(({ nodes }) => nodes).map(({ arn }) => principalKey(arn)));
  const dropped = unmanagedDroppedBy(plan, write).filter(({ mapping }) => !known.has(mapping.principal));
  const said = new Set(dropped.map(({ mapping }) => mapping.principal));
  const byRole = groupBy(cutOff, ({ arn }) => arn.toLowerCase());
  return [
    ...[...byRole].flatMap(([arn, [first, ...others]], index) =>
      first && !said.has(arn) ? finding(plan, write, [first, ...others], index) : [],
    ),
    ...(dropped.length > 0 ? [unmanagedFinding(plan, write, dropped)] : []),
  ];
}

function unmanagedFinding(plan: Plan, write: AwsAuthWrite, dropped: readonly Unmanaged[]): Finding {
  const { desired, isSecret, hidden } = write;
  const isInComponent = componentOf(plan, desired) !== undefined;
  const entryOf = ({ key, mapping: { arn, username, groups } }: Unmanaged): Text => {
    const kind = key === "mapRoles" ? "role" : "user";
    const entry = JSON.stringify({ [isInComponent ? `${kind}Arn` : `${kind}arn`]: arn, username, groups });
    return phrase`${entry} to ${isInComponent ? input(`${kind}Mappings`) : key}`;
  };
  const who = principals(
    dropped.map(({ mapping }) => mapping.arn),
    isSecret,
  );
  const isHidden = dropped.every(({ key }) => hidden.includes(key));
  const add = isSecret
    ? "add the entries that `kubectl get configmap aws-auth -n kube-system -o yaml` shows and the program lacks"
    : phrase`add ${joined(dropped.map(entryOf), ", and ")}`;
  return {
    id: "unmanaged",
    resource: desired,
    consequence: isHidden
      ? phrase`Writing aws-auth ${whereIs(plan, desired)} may lock out ${who}. Could not tell whether the new text, which is unknown yet, maps them.`
      : phrase`Writing aws-auth ${whereIs(plan, desired)} drops the mapping of ${who}. Any nodes or people that sign in with it are locked out.`,
    cause: "the live map has it, and the program does not. EKS, eksctl or a person has added it.",
    fix: phrase`${add}. If nobody needs it any more, remove it from the live map first.`,
    quoted: dropped.map(({ mapping }) => mapping.arn),
    couldNotTell: isHidden,
    canBeDeliberate: true,
  };
}

function finding(plan: Plan, write: AwsAuthWrite, cutOff: [CutOff, ...CutOff[]], index: number): Finding {
  const [first] = cutOff;
  const groups = [...new Set(cutOff.flatMap(({ nodes }) => nodes?.resource ?? []))];
  const isSecret = write.isSecret || groups.some(({ holdsSecret }) => holdsSecret);
  const role = principals([first.arn], isSecret);
  const where = whereIs(plan, write.desired);
  const whose =
    groups.length > 0 ? `the nodes of ${listed(groups.map(quoted))}` : phrase`any nodes that use ${role}`;
  const found = {
    id: `nodes:${groups[0]?.name ?? (isSecret ? index : first.arn)}`,
    resource: write.desired,
    hits: groups,
    quoted: [first.arn],
  };
  if (first.mayBeRepair)
    return {
      ...found,
      consequence: phrase`This update changes a username in aws-auth ${where}. Could not tell whether that fixes or cuts off ${whose}.`,
      cause: phrase`the username of ${role} changes from {{SessionName}} to {{EC2PrivateDNSName}}.`,
      fix: "keep the old one if `kubectl get nodes` shows them Ready, and named after their instance ids.",
      couldNotTell: true,
    };
  return {
    ...found,
    consequence: write.cannotHarm
      ? phrase`This update creates aws-auth ${where}. If the map is gone, that brings it back, but not for ${whose}: they stay NotReady.`
      : phrase`Writing aws-auth ${where} cuts off ${whose}: they turn NotReady, and new ones cannot join.`,
    cause: causeOf(first, role),
    fix: oneOwnerFix(plan, write.desired) ?? fixFor(plan, write, first, isSecret),
    canBeDeliberate: true,
    onlyWarns: write.cannotHarm || groups.length === 0,
  };
}

function causeOf({ how, lacks, nodes }: CutOff, role: Text): Text {
  if (how === "hidden")
    return phrase`${role} is replaced or removed, and aws-auth is rewritten before any new nodes exist.`;
  if (how === "unlisted")
    return phrase`it writes a mapRoles without ${role}. EKS added that itself, and any write drops such entries.`;
  if (how === "broken") return phrase`the last entry for ${role} in the new mapRoles lacks ${listed(lacks)}.`;
  const use = nodes ? "which they use" : "whose entry is one for nodes, though this stack has none";
  return phrase`the new mapRoles drops ${role}, ${use}.`;
}

function fixFor(
  plan: Plan,
  { desired, mode }: AwsAuthWrite,
  { arn, needed, areMoving, mayBeLeaving }: CutOff,
  isSecret: boolean,
): Text {
  if (areMoving)
    return "map both roles first: keep the old role, add the new one beside it, and deploy that. Then move the nodes, and remove the old role last. If the role was only renamed in the program, give it an alias.";
  const isInComponent = componentOf(plan, desired) !== undefined;
  const entry = {
    [isInComponent ? "roleArn" : "rolearn"]: isSecret ? "<the role's ARN, with no path>" : arn,
    ...needed,
  };
  const place = isInComponent
    ? phrase`${input("roleMappings")}, and not in ${input("instanceRoles")} too`
    : "mapRoles";
  const otherwise =
    mode === "CONFIG_MAP" ? "" : ` Or first deploy an access entry of type ${entryTypeFor(needed)} for it.`;
  const early = mayBeLeaving
    ? " If the nodes are leaving, remove them in one update and the mapping in the next."
    : "";
  return phrase`make ${JSON.stringify(entry)} the role's only entry in ${place}.${otherwise}${early} ${ENTRY_ELSEWHERE}`;
}
