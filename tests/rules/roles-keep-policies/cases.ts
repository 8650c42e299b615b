import test from "ava";
import { roleArn } from "../../support/building-blocks";
import { managedPolicy, trustOf } from "../../support/changes/world";
import { eksCluster, policyList, resource, secret, testCases, UNKNOWN, warns } from "../../support/replay";
import { says } from "../../support/says";

const role = (name, inputs = {}, more = {}) => resource("aws:iam/role:Role", name, { name, ...inputs }, more);
const CNI = managedPolicy("AmazonEKS_CNI_Policy");
const attached = resource("aws:iam/rolePolicyAttachment:RolePolicyAttachment", "cni", {
  role: "nodes",
  policyArn: CNI,
});
const listedOnRole = (...managedPolicyArns) => role("nodes", { managedPolicyArns });
const sharedBy = (...roles) =>
  resource("aws:iam/policyAttachment:PolicyAttachment", "shared", { roles, policyArn: CNI });
const profile = resource("aws:iam/instanceProfile:InstanceProfile", "nodes", {
  name: "nodes",
  role: "nodes",
});
const issuer = (id) => `oidc.eks.us-west-2.amazonaws.com/id/${id}`;
const cluster = eksCluster({ identities: [{ oidcs: [{ issuer: `https://${issuer("A")}` }] }] });
const nodes = [
  cluster,
  role("nodes"),
  resource("aws:eks/nodeGroup:NodeGroup", "workers", { clusterName: "prod", nodeRoleArn: roleArn("nodes") }),
];

function cniRoleOn(id) {
  const trust = JSON.parse(
    trustOf(
      { Federated: `arn:aws:iam::111122223333:oidc-provider/${issuer(id)}` },
      "sts:AssumeRoleWithWebIdentity",
    ),
  );
  trust.Statement[0].Condition = {
    StringEquals: { [`${issuer(id)}:sub`]: "system:serviceaccount:kube-system:aws-node" },
  };
  return role("cni", { assumeRolePolicy: JSON.stringify(trust) });
}

const providerOf = (name) => resource("pulumi:providers:aws", name);
const inAccount = (account, name) => ({
  ...role(name, { name: "nodes" }, { id: "nodes", provider: `${providerOf(name).urn}::id` }),
  outputs: { arn: `arn:aws:iam::${account}:role/nodes` },
});
const twoAccounts = [
  providerOf("own"),
  providerOf("other"),
  cluster,
  nodes[2],
  inAccount("111122223333", "own"),
  inAccount("444455556666", "other"),
];

function startedWith(name) {
  const tags = [{ key: "kubernetes.io/cluster/prod" }];
  return [
    ...[
      cluster,
      role("nodes"),
      resource("aws:iam/instanceProfile:InstanceProfile", name, { name, role: "nodes" }),
    ],
    resource("aws:ec2/launchTemplate:LaunchTemplate", "lt-1", { iamInstanceProfile: { name } }),
    resource("aws:autoscaling/group:Group", "group", { tags, launchTemplate: { id: "lt-1" } }),
  ];
}

testCases(test, "roles-keep-policies", [
  [
    "the CNI has a role on this cluster",
    [...nodes, cniRoleOn("A"), attached],
    [...nodes, cniRoleOn("A")],
    false,
  ],
  [
    "that role is another cluster's",
    [...nodes, cniRoleOn("B"), attached],
    [...nodes, cniRoleOn("B")],
    says("policy"),
  ],
  ["a role of the same name goes in another account", twoAccounts, twoAccounts.slice(0, -1), false],
  [
    "the profile of running nodes gives way to another",
    startedWith("old"),
    startedWith("new"),
    says("profile", '"old"'),
  ],
  ["the old one stays", startedWith("old"), [...startedWith("new"), startedWith("old")[2]], false],
  [
    "in a stack with no cluster, a policy's name is a warning",
    [role("nodes"), attached],
    [role("nodes")],
    warns(says("policy", "AmazonEKS_CNI_Policy")),
  ],
  ["and none if the role goes too", [role("nodes"), attached], [], false],
  ...[
    [
      "beside a profile that nothing here launches",
      [role("nodes"), profile, attached],
      [role("nodes"), profile],
    ],
    ["to a new list", [role("nodes"), attached], [role("nodes"), attached, policyList("nodes")]],
    ["from a list", [policyList("nodes", CNI)], [policyList("nodes")]],
    ["from the role's own list", [listedOnRole(CNI)], [listedOnRole()]],
    ["from a shared attachment", [sharedBy("nodes", "other")], [sharedBy("other")]],
    ["along with a shared attachment", [sharedBy("nodes")], []],
  ].map(([how, ...update]) => [
    `with no cluster, a role loses that policy ${how}`,
    ...update,
    warns(says("policy", "AmazonEKS_CNI_Policy")),
  ]),
  [
    "a list that only grows",
    [listedOnRole(CNI)],
    [listedOnRole(CNI, managedPolicy("ReadOnlyAccess"))],
    false,
  ],
  [
    "a list that loses another kind",
    [listedOnRole(CNI, managedPolicy("ReadOnlyAccess"))],
    [listedOnRole(CNI)],
    false,
  ],
  [
    "a list that is not all known",
    [listedOnRole(CNI)],
    [listedOnRole(UNKNOWN)],
    warns(says("policy", "AmazonEKS_CNI_Policy")),
  ],
  ["and that still has the policy", [listedOnRole(CNI)], [listedOnRole(CNI, UNKNOWN)], false],
  ["a list that is only dropped", [listedOnRole(CNI)], [role("nodes")], false],
]);

const attachment = (name, policyArn, roleName: unknown = "nodes") =>
  resource(attached.type, name, { role: roleName, policyArn });
const withPolicy = (name) => attachment(name, managedPolicy(name), "own");
const AUTO = [
  eksCluster({ roleArn: roleArn("own"), computeConfig: { enabled: true } }),
  role("own"),
  ...["Cluster", "Compute", "LoadBalancing", "Networking"].map((part) =>
    withPolicy(`AmazonEKS${part}Policy`),
  ),
];
const DRIVER = [
  cluster,
  role("own"),
  resource("aws:eks/addon:Addon", "disks", {
    clusterName: "prod",
    addonName: "aws-ebs-csi-driver",
    serviceAccountRoleArn: roleArn("own"),
  }),
];
const SUCCESSORS: [string, object[], string, string][] = [
  ["Auto Mode's role", AUTO, "AmazonEKSBlockStoragePolicy", "AmazonEKSBlockStoragePolicyV2"],
  ["the disk driver's role", DRIVER, "AmazonEBSCSIDriverPolicy", "AmazonEBSCSIDriverEKSClusterScopedPolicy"],
];
const CUSTOM = attachment("custom", "arn:aws:iam::111122223333:policy/cni-ipv6");
const JOINED = [
  ...nodes,
  ...["AmazonEKSWorkerNodePolicy", "AmazonEC2ContainerRegistryPullOnly"].map((name) =>
    attachment(name, managedPolicy(name)),
  ),
];
const SECRET_ROLE = attachment("cni", CNI, secret.inState("nodes"));

testCases(test, "roles-keep-policies", [
  ...SUCCESSORS.flatMap(([who, stack, old, next]) => [
    [`${who} moves to ${next}`, [...stack, withPolicy(old)], [...stack, withPolicy(next)], false],
    [`${who} loses ${next}`, [...stack, withPolicy(next)], stack, says("policy", next)],
    [`a role of another stack moves to ${next}`, [withPolicy(old)], [withPolicy(next)], false],
    [`such a role loses ${next}`, [withPolicy(next)], [], warns(says("policy", next))],
  ]),
  [
    "beside a cluster, the role of nodes that Karpenter may start loses a policy",
    [cluster, role("nodes"), attached],
    [cluster, role("nodes")],
    warns(says("policy", "AmazonEKS_CNI_Policy")),
  ],
  ["a custom policy goes that may be all the CNI has", [...JOINED, CUSTOM], JOINED, warns(says("policy"))],
  [
    "and one beside every managed policy",
    [...JOINED, attached, CUSTOM],
    [...JOINED, attached],
    warns(says("permissions")),
  ],
  [
    "in a stack of IAM alone, a policy's ARN is secret",
    [attachment("cni", secret.inState(CNI))],
    [],
    warns(says("policy")),
  ],
  ["or a role's name", [SECRET_ROLE], [], warns(says("policy"))],
]);

testCases(test, "deployed-state-readable", [
  [
    "a stack of IAM alone that cannot be decrypted is not blocked",
    [role("nodes"), SECRET_ROLE],
    [role("nodes")],
    warns(says("secret")),
    { canDecrypt: false },
  ],
]);
