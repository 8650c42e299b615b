import test from "ava";
import { admin, mapRoles, nodeMapping, roleArn } from "../../support/building-blocks";
import {
  awsAuthMap,
  eksCluster,
  k8sProvider,
  on,
  resource,
  testCases,
  UNKNOWN,
  warns,
} from "../../support/replay";
import { says } from "../../support/says";

const MAPPED = mapRoles(nodeMapping(roleArn("nodes")));
const stack = (text, others, authenticationMode = "CONFIG_MAP") => [
  eksCluster({ accessConfig: { authenticationMode } }),
  k8sProvider(),
  awsAuthMap(text),
  ...others,
];
const member = (type, inputs) => resource(type, "nodes", { clusterName: "prod", ...inputs });
const FARGATE = [member("aws:eks/fargateProfile:FargateProfile", { podExecutionRoleArn: roleArn("pods") })];
const NATIVE = [member("aws-native:eks:Nodegroup", { nodeRole: roleArn("team/NODES") })];
const WINDOWS = [
  member("aws:eks/nodeGroup:NodeGroup", {
    nodeRoleArn: roleArn("nodes"),
    amiType: "WINDOWS_CORE_2022_x86_64",
  }),
];
const KARPENTER = [
  resource(
    "kubernetes:karpenter.k8s.aws/v1:EC2NodeClass",
    "default",
    { spec: { role: "nodes" } },
    on(k8sProvider()),
  ),
];
const PROFILE = resource("aws:iam/instanceProfile:InstanceProfile", "nodes", { role: "nodes" });
const entry = (type) => member("aws-native:eks:AccessEntry", { principalArn: roleArn("nodes"), type });
const BOTH = "API_AND_CONFIG_MAP";

testCases(test, "aws-auth-keeps-nodes", [
  [
    "a Fargate profile that EKS mapped",
    stack("[]", FARGATE),
    stack(MAPPED, FARGATE),
    says("nodes", "arn:aws:iam::111122223333:role/pods"),
  ],
  ["EKS gives it an entry in a migration", stack("[]", FARGATE, BOTH), stack(MAPPED, FARGATE, BOTH), false],
  ["the node group is new", stack("[]", []), stack(MAPPED, FARGATE), false],
  ["path and case make no difference", stack("[]", NATIVE), stack(MAPPED, NATIVE), false],
  ["an aws-native node group", stack(MAPPED, NATIVE), stack("[]", NATIVE), says("nodes")],
  ["a Karpenter node class", stack(MAPPED, KARPENTER), stack("[]", KARPENTER), says("nodes", '"default"')],
  ["a role that nothing here uses", stack(MAPPED, []), stack("[]", []), warns(says("nodes"))],
  [
    "a bastion's profile is no node",
    stack(mapRoles(admin("nodes")), [PROFILE]),
    stack("[]", [PROFILE]),
    false,
  ],
  [
    "another account's role of the same name",
    stack(MAPPED, NATIVE),
    stack(MAPPED.replace("1111", "9999"), NATIVE),
    says("nodes"),
  ],
  [
    "Windows nodes need one more group",
    stack("[]", WINDOWS),
    stack(MAPPED, WINDOWS),
    says("nodes", "eks:kube-proxy-windows"),
  ],
  [
    "all nodes give way to new ones on another role",
    stack(MAPPED, NATIVE),
    stack("[]", FARGATE),
    says("nodes"),
  ],
  [
    "a standard entry is no entry for nodes",
    stack(MAPPED, [PROFILE], BOTH),
    stack("[]", [PROFILE, entry("STANDARD")], BOTH),
    says("nodes"),
  ],
  [
    "an aws-native node entry",
    stack(MAPPED, [PROFILE], BOTH),
    stack("[]", [PROFILE, entry("EC2_LINUX")], BOTH),
    false,
  ],
  ["a new cluster", [], stack("[]", FARGATE), false],
  [
    "with no preview, deployed nodes are taken to stay",
    stack(MAPPED, [PROFILE]),
    stack("[]", []),
    says("nodes"),
    { mode: "update", args: ["up", "-f"] },
  ],
  [
    "after a preview, its verdict stands",
    stack(MAPPED, [PROFILE]),
    stack("[]", []),
    false,
    { mode: "update", args: ["up"] },
  ],
]);

function autoNamedRole(path) {
  const role = resource(
    "aws:iam/role:Role",
    "nodes",
    { name: "nodes-0a1b2c3", path, __defaults: ["name"] },
    { id: "nodes-0a1b2c3", outputs: {} },
  );
  return [eksCluster(), k8sProvider({ enableConfigMapMutable: "true" }), role];
}
const ownGroup = (nodeRoleArn) =>
  resource("aws:eks/nodeGroup:NodeGroup", "workers", { clusterName: "prod", nodeRoleArn });

testCases(test, "aws-auth-keeps-nodes", [
  [
    "an auto-named node role is replaced through its path",
    [
      ...autoNamedRole("/"),
      ownGroup(roleArn("nodes-0a1b2c3")),
      awsAuthMap(mapRoles(nodeMapping(roleArn("nodes-0a1b2c3")))),
    ],
    [...autoNamedRole("/eks/"), ownGroup(UNKNOWN), awsAuthMap(UNKNOWN)],
    says("nodes"),
  ],
]);
