import { pulumi } from "../../support/building-blocks";
import type { Change } from "../../support/changes/change";
import { autoMode, managedPolicy, NODE_POLICIES, trustOf } from "../../support/changes/world";
import { only, says } from "../../support/says";

const [WORKER, CNI, IMAGES] = NODE_POLICIES;
const CUSTOM = JSON.stringify({
  Version: "2012-10-17",
  Statement: [{ Effect: "Allow", Action: "ec2:*", Resource: "*" }],
});

function nodesWith(w, policies, args?) {
  const role = w.role("nodes", args);
  for (const policy of policies) w.attach(role, policy);
  w.cluster();
  w.nodeGroup();
  return role;
}

export const changes: Record<string, Change> = {
  "the disk driver's role moves to a newer managed policy": {
    program(w) {
      w.cluster();
      const role = w.role("disks");
      w.addon("aws-ebs-csi-driver", { serviceAccountRoleArn: role.arn });
      w.attach(
        role,
        w.at("service-role/AmazonEBSCSIDriverPolicy", "AmazonEBSCSIDriverEKSClusterScopedPolicy"),
        "disks",
      );
    },
  },
  "in a stack of IAM alone, the name of a role that loses a policy is secret": {
    program(w) {
      const role = w.role("nodes", { name: pulumi.secret(w.name("nodes")) });
      if (w.before) w.attach(role, "AmazonEKSWorkerNodePolicy");
    },
    warns: says("policy"),
    fix: "undo",
  },
  "the nodes' role loses its worker policy": {
    program: (w) => nodesWith(w, w.at([WORKER], [])),
    reports: says("policy", "AmazonEKSWorkerNodePolicy"),
    fix: "undo",
  },
  "an attachment changes its policy": {
    program: (w) => w.attach(nodesWith(w, []), w.at(CNI, "AmazonS3ReadOnlyAccess"), "attached"),
    reports: says("policy", "policyArn"),
    stopsWithNoPreview: true,
    fix: "undo",
  },
  "the cluster's role loses its policy": {
    program(w) {
      const role = w.role("eks", { assumeRolePolicy: trustOf({ Service: "eks.amazonaws.com" }) });
      w.cluster({ roleArn: role.arn });
      if (w.before) w.attach(role, "AmazonEKSClusterPolicy");
    },
    reports: says("policy", "AmazonEKSClusterPolicy"),
    fix: "undo",
  },
  "the Fargate role's list loses its policy": {
    program: (w) => [
      w.cluster(),
      w.fargate(),
      w.role("pods", {
        managedPolicyArns: w
          .at(["AmazonEKSFargatePodExecutionRolePolicy"], ["AmazonS3ReadOnlyAccess"])
          .map(managedPolicy),
      }),
    ],
    reports: says("policy", "managedPolicyArns"),
    stopsWithNoPreview: true,
    fix: "undo",
  },
  "an accepted alternative takes over": {
    program: (w) => nodesWith(w, w.at([IMAGES], ["AmazonEC2ContainerRegistryPowerUser"])),
  },
  "the CNI has a role of its own": {
    program: (w) => [
      nodesWith(w, w.at([CNI], [])),
      w.addon("vpc-cni", { serviceAccountRoleArn: w.arn("cni") }),
    ],
  },
  "an optional policy goes": { program: (w) => nodesWith(w, w.at(["AmazonSSMManagedInstanceCore"], [])) },
  "a new custom policy may be the equivalent": {
    program(w) {
      const role = nodesWith(w, w.at([CNI], []));
      if (!w.before) w.aws("iam.RolePolicy", "custom", { role: role.name, policy: CUSTOM });
    },
    warns: says("policy"),
    fix: "undo",
  },
  "the role goes, and the group names it as text": {
    program: (w) => [w.cluster(), w.nodeGroup(), w.before && w.attach(w.role("nodes"), WORKER)],
    reports: only(says("role")),
    fix: "undo",
  },
  "the role goes with its nodes": {
    program: (w) => [
      w.cluster(),
      w.fargate(),
      w.before && [w.nodeGroup(), w.attach(w.role("nodes"), WORKER)],
    ],
  },
  "the role stops trusting its service": {
    program: (w) =>
      nodesWith(w, [], {
        assumeRolePolicy: trustOf({
          Service: w.at(
            ["ec2.amazonaws.com"],
            ["ssm.amazonaws.com"],
            ["ssm.amazonaws.com", "ec2.amazonaws.com"],
          ),
        }),
      }),
    reports: says("trust", "ec2.amazonaws.com"),
    stopsWithNoPreview: true,
    fix: "one step",
  },
  "an instance profile in use goes": {
    program(w) {
      const role = w.role("nodes");
      w.attach(role, WORKER);
      w.launched(role, w.before ? undefined : w.name("profile"));
    },
    reports: says("profile"),
    fix: "undo",
  },
  "the role gains a list that leaves out a separate attachment": {
    program: (w) =>
      nodesWith(w, [WORKER], {
        managedPolicyArns: w.at(undefined, [IMAGES], [IMAGES, WORKER])?.map(managedPolicy),
      }),
    reports: says("policy", "AmazonEKSWorkerNodePolicy", "managedPolicyArns"),
    stopsWithNoPreview: true,
    fix: "one step",
  },
  "an exclusive list arrives that leaves one out": {
    program(w) {
      const roleName = nodesWith(w, [WORKER, IMAGES]).name;
      const policyArns = w.at([], [IMAGES], [IMAGES, WORKER]).map(managedPolicy);
      if (!w.before) w.aws("iam.RolePolicyAttachmentsExclusive", "only", { roleName, policyArns });
    },
    reports: only(says("policy", "AmazonEKSWorkerNodePolicy", "policyArns")),
    stopsWithNoPreview: true,
    fix: "one step",
  },
  "a policy's attachment to several roles goes": {
    program(w) {
      const roles = [nodesWith(w, []).name];
      if (w.before)
        w.aws("iam.PolicyAttachment", "shared", {
          roles,
          policyArn: managedPolicy("AmazonEC2ContainerRegistryPowerUser"),
        });
    },
    reports: says("policy"),
    fix: "undo",
  },
  "the nodes' profile gets a role with no access and no policies": {
    program(w) {
      const roles = [w.role("nodes"), w.role("empty")];
      w.attach(roles[0], WORKER);
      w.cluster();
      w.entry("nodes", { type: "EC2_LINUX" });
      w.launched(w.at(...roles));
    },
    reports: says("policy"),
    also: ["nodes-keep-access"],
    stopsWithNoPreview: true,
    fix: "undo",
  },
  "Auto Mode's settings are dropped, so it stays on while its role goes": {
    program: (w) => [
      w.cluster(
        w.before
          ? {
              ...autoMode(true),
              computeConfig: { ...autoMode(true).computeConfig, nodeRoleArn: w.arn("auto") },
            }
          : { bootstrapSelfManagedAddons: false },
      ),
      w.before && w.role("auto"),
    ],
    reports: says("role"),
    fix: "undo",
  },
  "the role of an Auto Mode cluster stops allowing sts:TagSession": {
    program(w) {
      const actions: any = w.at(["sts:AssumeRole", "sts:TagSession"], ["sts:AssumeRole"]);
      w.cluster({
        ...autoMode(true),
        roleArn: w.role("eks", { assumeRolePolicy: trustOf({ Service: "eks.amazonaws.com" }, actions) }).arn,
      });
    },
    reports: says("trust", "eks.amazonaws.com", "sts:TagSession"),
    fix: "undo",
  },
  "an attachment gives way to a list at once": {
    program: (w) =>
      nodesWith(w, w.at([WORKER], []), { managedPolicyArns: w.at(undefined, [managedPolicy(WORKER)]) }),
    reports: says("policy", "AmazonEKSWorkerNodePolicy"),
    fix: "undo",
  },
};
