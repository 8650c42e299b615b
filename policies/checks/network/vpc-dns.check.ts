import { phrase, setting } from "../../formats/phrase";
import type { Snapshot } from "../../inventory/snapshot";
import type { Resource } from "../../model/resource";
import { Subnet, Vpc } from "../../providers/aws/network";
import { defineCheck, fail, ofEach, pass, type Result } from "../check";
import { IN_SUBNETS, isMarkedForCluster } from "./routes";

const WITHOUT = {
  enableDnsSupport: "Nodes and pods can then resolve no name outside the cluster.",
  enableDnsHostnames: "New nodes then cannot register, and a private endpoint no longer resolves.",
};

function keeps(snapshot: Snapshot, vpc: Resource, input: keyof typeof WITHOUT): Result | undefined {
  if (!Vpc.is(vpc) || (vpc.inputs[input] ?? snapshot.reported(vpc).outputs[input]) !== false)
    return pass(vpc);
  const subnets = snapshot.users(snapshot.keyOf(vpc), Subnet);
  const users = subnets
    .flatMap((subnet) => snapshot.users(snapshot.keyOf(subnet), ...IN_SUBNETS))
    .filter(snapshot.clusterIdOf);
  if (users.length === 0 && !subnets.some(isMarkedForCluster)) return undefined;
  return fail({
    id: "dns",
    by: [vpc],
    affected: [...new Set(users)],
    onlyWarns: users.length === 0,
    consequence: (who, edit) =>
      `${edit} turns off DNS for ${users.length > 0 ? who : "subnets whose tags say that a cluster uses them"}. ${WITHOUT[input]}`,
    cause: `its ${input} becomes false.`,
    fix: phrase`set ${setting(input, true)}.`,
  });
}

export const vpcsKeepDns = defineCheck({
  ...ofEach([Vpc], (vpc, snapshot) => ({
    resolver: keeps(snapshot, vpc, "enableDnsSupport"),
    hostNames: keeps(snapshot, vpc, "enableDnsHostnames"),
  })),
  isUrgent: true,
});
