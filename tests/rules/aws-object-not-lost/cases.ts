import test from "ava";
import { eksCluster, policyList, resource, testCases, warns } from "../../support/replay";
import { says } from "../../support/says";

const subnet = (name, tags?) =>
  resource("aws:ec2/subnet:Subnet", name, { vpcId: "vpc-1", cidrBlock: "10.0.0.0/24", tags });
const cluster = eksCluster({ vpcConfig: { subnetIds: ["old"] } });
const MARKED = { "karpenter.sh/discovery": "prod" };
const attached = (name) =>
  resource("aws:iam/rolePolicyAttachment:RolePolicyAttachment", name, {
    role: "nodes",
    policyArn: "arn:aws:iam::aws:policy/AmazonEKS_CNI_Policy",
  });

const withNodes = [
  cluster,
  resource("aws:eks/nodeGroup:NodeGroup", "workers", { clusterName: "prod", nodeRoleArn: "nodes" }),
  attached("cni"),
];

testCases(test, "aws-object-not-lost", [
  [
    "a list of policies leaves out a declared one",
    withNodes,
    [...withNodes, policyList("nodes")],
    warns(says("listed-out")),
  ],
  ["and one has it", withNodes, [...withNodes, policyList("nodes", attached("cni").inputs.policyArn)], false],
  ["a cluster's subnet is renamed", [subnet("old"), cluster], [subnet("new"), cluster], says("renamed")],
  ["only its tags show a cluster", [subnet("old", MARKED)], [subnet("new", MARKED)], warns(says("renamed"))],
  ["nothing does", [subnet("old")], [subnet("new")], false],
  ["only a policy's name does", [attached("old")], [attached("new")], warns(says("renamed"))],
]);
