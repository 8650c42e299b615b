import test from "ava";
import { admin, mapRoles, roleArn } from "../../support/building-blocks";
import { accessPolicyArn, mode } from "../../support/changes/world";
import { awsAuthMap, eksCluster, k8sProvider, resource, testCases, warns } from "../../support/replay";
import { says } from "../../support/says";

const copy = (uid, more = {}) =>
  awsAuthMap("[]", { outputs: { data: { mapRoles: "[]" }, metadata: { uid } }, ...more });
const PROGRAM = [k8sProvider(), copy("1")];

const mapped = (...names) => awsAuthMap(mapRoles(...names.map(admin)));
function entered(policy = "ClusterAdmin") {
  const inputs = { clusterName: "prod", principalArn: roleArn("ops") };
  const grant = { ...inputs, policyArn: accessPolicyArn(policy), accessScope: { type: "cluster" } };
  return [
    ...[eksCluster(mode("API_AND_CONFIG_MAP")), k8sProvider()],
    resource("aws:eks/accessEntry:AccessEntry", "ops", inputs),
    resource("aws:eks/accessPolicyAssociation:AccessPolicyAssociation", "ops", grant),
  ];
}

testCases(test, "aws-auth-not-deleted", [
  ["an old copy is the same object", [...PROGRAM, copy("1", { delete: true })], PROGRAM, says("old-copy")],
  [
    "an old copy is on the cluster that it has left",
    [...PROGRAM, copy("2", { delete: true })],
    PROGRAM,
    false,
  ],
  [
    "an old copy is retained",
    [...PROGRAM, copy("1", { delete: true, retainOnDelete: true })],
    PROGRAM,
    false,
  ],
  [
    "a failed replacement has already deleted it",
    [k8sProvider(), copy("1", { pendingReplacement: true })],
    [k8sProvider()],
    false,
  ],
  [
    "everyone who is mapped has an entry that gives as much",
    [...entered(), mapped("ops")],
    entered(),
    warns(says("removed")),
  ],
  [
    "state's outputs map someone who has none",
    [...entered(), { ...mapped("ops"), outputs: mapped("ops", "dev").outputs }],
    entered(),
    says("removed"),
  ],
  [
    "the entry comes only with this update",
    [...entered().slice(0, 2), mapped("ops")],
    entered(),
    says("removed"),
  ],
  ["the entry gives less", [...entered("View"), mapped("ops")], entered("View"), says("removed")],
]);
