// AWS keeps one permission for each range of a rule, and refuses a second. Pulumi deletes the old rule last.
import { guardsCluster } from "../../checks/network/security-groups";
import { named } from "../../explain/wording";
import { snapshotsOf } from "../../inventory/snapshot";
import { victimOf } from "../../inventory/twins";
import { groupBy } from "../../model/group-by";
import type { Resource } from "../../model/resource";
import { textsOf, valueAt } from "../../model/value";
import { perPlanState } from "../../plan/memo";
import type { Plan } from "../../plan/plan";
import type { Loss } from "../../plan/step";
import { GroupRule, VpcRule } from "../../providers/aws/firewall";
import { portsOf } from "../../providers/aws/firewall-rule";
import { GROUP } from "../../providers/aws/object-kinds";
import type { Finding } from "../../rule";

function permissionsOf(rule: Resource): string[] {
  const { direction, protocol, from, to, addresses } = portsOf(rule);
  const group = valueAt(rule.inputs, ["securityGroupId"]);
  const ports = protocol === "-1" || protocol === "all" ? [] : [protocol, from, to];
  return textsOf(addresses).map((address) => JSON.stringify([group, direction, ports, address]));
}

const createdByPermission = perPlanState((plan) =>
  groupBy(
    plan.program
      .of(GroupRule, VpcRule)
      .filter((rule) => !plan.priorOf(rule))
      .flatMap((rule) => permissionsOf(rule).map((permission) => ({ permission, rule }))),
    ({ permission }) => permission,
  ),
);

export function overlappingRule(loss: Loss, plan: Plan): Finding | undefined {
  const { prior } = loss;
  // A rule that is only renamed has a finding with its alias.
  if (loss.op !== "delete" || loss.retains || victimOf(plan, loss)) return undefined;
  const [clash] = permissionsOf(prior).flatMap(
    (each) => createdByPermission(plan, undefined).get(each) ?? [],
  );
  const { before, after } = snapshotsOf(plan);
  if (!clash || !guardsCluster(after, before.ref(prior, GROUP))) return undefined;
  return {
    id: "overlap",
    resource: prior,
    consequence: `This update creates ${named(clash.rule)} while ${named(prior)} still allows the same range. AWS refuses that, and the update stops half done.`,
    cause: "the ranges are spread over other rules, and the old rule is deleted only at the end.",
    fix: "first deploy a wider rule that covers these ranges. Then remove the old rule, add the new ones in the next update, and remove the wider one last.",
  };
}
