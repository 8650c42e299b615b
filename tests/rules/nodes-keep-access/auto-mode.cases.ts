import test from "ava";
import { roleArn } from "../../support/building-blocks";
import { eksCluster, resource, testCases } from "../../support/replay";
import { says } from "../../support/says";

const ofNodes = { clusterName: "prod", principalArn: roleArn("nodes") };
const NODES = [
  eksCluster({ computeConfig: { enabled: true, nodeRoleArn: roleArn("nodes") } }),
  resource("aws:eks/accessEntry:AccessEntry", "nodes", { ...ofNodes, type: "EC2" }),
];
const policy = (name) =>
  resource("aws:eks/accessPolicyAssociation:AccessPolicyAssociation", name, {
    ...ofNodes,
    policyArn: `arn:aws:eks::aws:cluster-access-policy/${name}`,
  });
const NEEDED = policy("AmazonEKSAutoNodePolicy");

testCases(test, "nodes-keep-access", [
  ["the entry of Auto Mode's nodes loses its policy", [...NODES, NEEDED], NODES, says("entry")],
  ["it loses another", [...NODES, NEEDED, policy("AmazonEKSViewPolicy")], [...NODES, NEEDED], false],
]);
