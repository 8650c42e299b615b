import test from "ava";
import { roleArn } from "../../support/building-blocks";
import { accessPolicyArn, mode } from "../../support/changes/world";
import { eksCluster, resource, testCases, warns } from "../../support/replay";
import { says } from "../../support/says";

const member = (kind, name, inputs = {}, more = {}) =>
  resource(
    `aws:eks/${kind[0].toLowerCase()}${kind.slice(1)}:${kind}`,
    name,
    { clusterName: "prod", principalArn: roleArn(name), ...inputs },
    more,
  );
const admin = (name, type = "cluster", entry = {}) => [
  member("AccessEntry", name, {}, entry),
  member("AccessPolicyAssociation", name, {
    policyArn: accessPolicyArn("ClusterAdmin"),
    accessScope: { type },
  }),
];
const cluster = eksCluster(mode("API"));
const LOCKED = says("last-admin");

testCases(test, "admins-keep-access", [
  [
    "an entry is deleted and made again, and its association stays",
    [cluster, ...admin("ops")],
    [cluster, ...admin("ops", "cluster", { opts: { deleteBeforeReplace: true } })],
    LOCKED,
    { args: ["preview", `--replace=${admin("ops")[0].urn}`] },
  ],
  [
    "the other admin's scope is a namespace",
    [cluster, ...admin("ops"), ...admin("dev", "namespace")],
    [cluster, ...admin("dev", "namespace")],
    LOCKED,
  ],
  [
    "a new cluster has a block without the creator's flag",
    [],
    [eksCluster({ accessConfig: { authenticationMode: "API" } })],
    warns(says("no-admin")),
  ],
  ["an audit lists a lone admin", [], [cluster, ...admin("ops")], says("lone-admin"), { mode: "audit" }],
  ["and not two", [], [cluster, ...admin("ops"), ...admin("dev")], false, { mode: "audit" }],
]);
