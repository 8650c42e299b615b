import test from "ava";
import {
  allowing,
  byArgo,
  controller,
  declared,
  inlinePolicy,
  nodeGroup,
  onBase,
  role,
  WITH_ROLE,
} from "../../evaluation/fixtures";
import { roleArn } from "../../support/building-blocks";
import { managedPolicy } from "../../support/changes/world";
import { resource, secret, testCases, UNKNOWN, warns } from "../../support/replay";
import { says } from "../../support/says";

const ARN = "arn:aws:iam::111122223333:policy/team/shared";
const attached = (policyArn, to = "orders", name = policyArn.replace(/.*\//, "")) =>
  resource("aws:iam/rolePolicyAttachment:RolePolicyAttachment", name, { role: to, policyArn });
const shared = (policy) =>
  resource("aws:iam/policy:Policy", "shared", { name: "shared", policy }, { id: ARN, outputs: { arn: ARN } });
const denying = (Action, more = {}) =>
  JSON.stringify({ Statement: { Effect: "Deny", Action, Resource: "*", ...more } });
const withInline = (policy) => {
  const plain = role("orders");
  return { ...plain, inputs: { ...plain.inputs, inlinePolicies: [{ name: "own", policy }] } };
};

const APP = WITH_ROLE.map(declared);
const PODS = [role("orders"), ...APP];
const BOTH = allowing("s3:GetObject", "s3:PutObject");
const READS = allowing("s3:GetObject");
const NODES = [
  resource("aws:iam/role:Role", "nodes", { name: "nodes" }),
  nodeGroup("workers", { nodeRoleArn: roleArn("nodes") }),
  ...["AmazonEKSWorkerNodePolicy", "AmazonEC2ContainerRegistryReadOnly", "AmazonEKS_CNI_Policy"].map((name) =>
    attached(managedPolicy(name), "nodes"),
  ),
];
const onNodes = (policy) => inlinePolicy(policy, "guard", "nodes");
const LOSES_PUT = warns(says("permissions", "s3:PutObject"));

const template = (httpPutResponseHopLimit) =>
  resource("aws:ec2/launchTemplate:LaunchTemplate", "lt-1", { metadataOptions: { httpPutResponseHopLimit } });
const LAUNCHED = nodeGroup("workers", { launchTemplate: { id: "lt-1" } });
const BALANCER = controller("aws-load-balancer-controller");
const CONFIGURED = {
  ...BALANCER,
  inputs: { ...BALANCER.inputs, values: { region: "us-west-2", vpcId: "vpc-1" } },
};
const DISKS = resource("aws:eks/addon:Addon", "disks", {
  clusterName: "prod",
  addonName: "aws-ebs-csi-driver",
});
const UNRENDERED = { "helm-upgrade-safe": "disabled" };

testCases(
  test,
  "roles-keep-policies",
  onBase([
    [
      "the role of some pods loses its last policy",
      PODS,
      [inlinePolicy(BOTH)],
      [],
      says("permissions", '"web"'),
    ],
    [
      "that was a managed one",
      PODS,
      [attached(managedPolicy("AmazonS3FullAccess"))],
      [],
      says("permissions"),
    ],
    [
      "only its account is seen",
      [role("orders"), APP[0]],
      [inlinePolicy(BOTH)],
      [],
      warns(says("permissions")),
    ],
    [
      "the cluster shows that no pod uses it",
      [role("orders"), APP[0]],
      [inlinePolicy(BOTH)],
      [],
      false,
      { cluster: {} },
    ],
    ["no stack declares the role", APP, [inlinePolicy(BOTH)], [], warns(says("permissions"))],
    ["the pods go too", [role("orders")], [inlinePolicy(BOTH), ...APP], [], false],
    ["an action goes from an inline policy", PODS, [inlinePolicy(BOTH)], [inlinePolicy(READS)], LOSES_PUT],
    ["it goes from the role's own list", APP, [withInline(BOTH)], [withInline(READS)], LOSES_PUT],
    ["it goes from an attached policy", [...PODS, attached(ARN)], [shared(BOTH)], [shared(READS)], LOSES_PUT],
    [
      "the pods of that policy are Argo CD's",
      [role("orders"), attached(ARN)],
      [shared(BOTH)],
      [shared(READS)],
      LOSES_PUT,
      { cluster: { objects: WITH_ROLE.map(byArgo) } },
    ],
    ["an action is added", PODS, [inlinePolicy(READS)], [inlinePolicy(BOTH)], false],
    ["a wildcard takes over", PODS, [inlinePolicy(BOTH)], [inlinePolicy(allowing("S3:*"))], false],
    ["the actions move to another policy", PODS, [inlinePolicy(BOTH)], [shared(BOTH), attached(ARN)], false],
    ["the new text is not known yet", PODS, [inlinePolicy(BOTH)], [inlinePolicy(UNKNOWN)], false],
    [
      "a Deny in a secret policy is not taken for a new one",
      PODS,
      [inlinePolicy(secret.inState(denying("s3:*")))],
      [inlinePolicy(secret.onWire(denying("s3:*"))), inlinePolicy(READS, "more")],
      false,
    ],
    [
      "nodes lose an optional policy",
      NODES,
      [attached(managedPolicy("AmazonSSMManagedInstanceCore"), "nodes")],
      [],
      warns(says("permissions", "AmazonSSMManagedInstanceCore")),
    ],
    ["nodes are denied ECR", NODES, [], [onNodes(denying("ecr:*"))], says("deny", '"workers"')],
    [
      "that Deny has a condition",
      NODES,
      [],
      [onNodes(denying("ecr:*", { Condition: { Bool: { "aws:SecureTransport": false } } }))],
      warns(says("deny")),
    ],
    ["they are denied something else", NODES, [], [onNodes(denying("s3:*"))], warns(says("deny", "s3:*"))],
    [
      "a Deny only gets a name",
      NODES,
      [onNodes(denying(["s3:*"]))],
      [onNodes(denying("s3:*", { Sid: "Named" }))],
      false,
    ],
    [
      "pods are denied everything",
      [...PODS, inlinePolicy(READS)],
      [],
      [attached(managedPolicy("AWSDenyAll"))],
      says("deny"),
    ],

    [
      "the hop limit falls under a controller with no region",
      [LAUNCHED, BALANCER],
      [template(2)],
      [template(1)],
      warns(says("metadata", '"aws-load-balancer-controller"')),
    ],
    [
      "it falls under a driver with no role",
      [LAUNCHED, DISKS],
      [template(2)],
      [template(1)],
      warns(says("metadata", '"disks"')),
    ],
    [
      "the controller has its settings",
      [LAUNCHED, CONFIGURED],
      [template(2)],
      [template(1)],
      false,
      { cluster: {}, config: UNRENDERED },
    ],
    ["the controllers are not seen", [LAUNCHED], [template(2)], [template(1)], warns(says("metadata"))],
    ["the limit was 1 already", [LAUNCHED, BALANCER, template(1)], [], [inlinePolicy(READS)], false],
  ]),
);
