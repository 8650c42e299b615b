// Public reports of outages, each retold as the change that a Pulumi program would have made. docs/measurements.md has
// the sources. One needs a stack with no cluster, and is in `cases.test.ts`. A change with no `reports` is one that the pack does not stop.
import { admin } from "../support/building-blocks";
import type { Change } from "../support/changes/change";
import { mode, NODE_POLICIES } from "../support/changes/world";
import { says } from "../support/says";

const CLAIM = `apiVersion: v1
kind: PersistentVolumeClaim
metadata: { name: "{{ .Release.Name }}" }
spec: { accessModes: [ReadWriteOnce], resources: { requests: { storage: 1Gi } } }
`;

function nodeClass(w, spec) {
  const schema = { openAPIV3Schema: { type: "object", "x-kubernetes-preserve-unknown-fields": true } };
  const crd = w.object("apiextensions.v1.CustomResourceDefinition", "crd", {
    metadata: { name: "ec2nodeclasses.karpenter.k8s.aws" },
    spec: {
      group: "karpenter.k8s.aws",
      scope: "Cluster",
      names: { kind: "EC2NodeClass", plural: "ec2nodeclasses" },
      versions: [{ name: "v1", served: true, storage: true, schema }],
    },
  });
  w.object(
    "apiextensions.CustomResource",
    "class",
    { apiVersion: "karpenter.k8s.aws/v1", kind: "EC2NodeClass", spec },
    { dependsOn: [crd] },
  );
}

export const changes: Record<string, Change & { rule: string }> = {
  "incident: the managed groups go, and Karpenter uses the instance profile that EKS made for one": {
    rule: "roles-keep-policies",
    program: (w) => [
      w.cluster(),
      w.fargate(),
      nodeClass(w, { instanceProfile: "eks-0ac3e2f1-5b6d-4c7e-8f90-1a2b3c4d5e6f" }),
      w.before && w.nodeGroup(),
    ],
    reports: says("own-profile"),
    fix: "undo",
  },
  "incident: a new image rolls self-managed nodes in an unrelated update": {
    rule: "traffic-not-interrupted",
    program: (w) => [
      w.cluster(),
      w.aws("ec2.LaunchTemplate", "template", { imageId: w.at("ami-1", "ami-2") }),
    ],
  },
  "incident: a refactoring gives the rule for the private endpoint another name": {
    rule: "aws-object-not-lost",
    program(w) {
      const securityGroupId = w.securityGroup("plane").id;
      w.cluster({ vpcConfig: { securityGroupIds: [securityGroupId] } });
      const rule = {
        type: "ingress",
        protocol: "tcp",
        fromPort: 443,
        toPort: 443,
        securityGroupId,
        cidrBlocks: ["10.0.0.0/8"],
      };
      w.aws("ec2.SecurityGroupRule", w.at("private-0", "private-office"), rule, {
        aliases: w.printedAliases(),
      });
    },
    reports: says("renamed"),
    fix: "one step",
  },
  "incident: a module upgrade stops managing aws-auth": {
    rule: "aws-auth-not-deleted",
    program: (w) => [w.cluster(mode("CONFIG_MAP", true)), w.provider(), w.before && w.awsAuth(admin("ops"))],
    reports: says("removed", "kube-system/aws-auth"),
    fix: "undo",
  },
  "incident: a cluster gains an accessConfig block with the mode alone": {
    rule: "cluster-not-replaced",
    program: (w) =>
      w.cluster({
        accessConfig: w.at(
          undefined,
          { authenticationMode: "API_AND_CONFIG_MAP" },
          mode("API_AND_CONFIG_MAP", true).accessConfig,
        ),
      }),
    reports: says("replaced", "accessConfig", "bootstrapClusterCreatorAdminPermissions"),
    stopsWithNoPreview: true,
    fix: "one step",
  },
  "incident: the CNI moves to a version that the cluster is too old for": {
    rule: "core-addon-not-removed",
    program: (w) => [
      w.cluster({ version: "1.23" }),
      w.addon("vpc-cni", { addonVersion: w.at("v1.11.0-eksbuild.1", "v1.18.0-eksbuild.1") }),
    ],
  },
  "incident: a pipeline upgrades the nodes and not the control plane": {
    rule: "cluster-upgrade-safe",
    program: (w) => [w.cluster({ version: "1.29" }), w.nodeGroup({ version: w.at("1.29", "1.30") })],
    reports: says("ahead", "1.30", "1.29"),
    fix: "undo",
  },
  "incident: another application takes the name of the one that holds the data": {
    rule: "helm-upgrade-safe",
    program: (w) => w.release(w.at(CLAIM, ""), w.at("storage", "tool")),
    reports: says("need"),
    also: ["k8s-data-not-lost"],
    fix: "undo",
  },
  "incident: a new instance type replaces the production node group": {
    rule: "traffic-not-interrupted",
    program: (w) => [
      w.cluster(),
      w.attach(w.role("nodes"), NODE_POLICIES[0]),
      w.nodeGroup({ instanceTypes: [w.at("m5.large", "m6i.large")] }),
    ],
    reports: says("replaced"),
    fix: "undo",
  },
  "incident: a change of size is made to replace the node group": {
    rule: "traffic-not-interrupted",
    program: (w) => [
      w.cluster(),
      w.nodeGroup({ scalingConfig: { desiredSize: w.at(2, 3), minSize: 1, maxSize: 3 } }, "workers", {
        replaceOnChanges: ["scalingConfig"],
      }),
    ],
    reports: says("replaced", "replaceOnChanges"),
    fix: "undo",
  },
  "incident: the only pool of nodes is deleted before its replacement": {
    rule: "nodes-not-lost",
    program: (w) => [w.cluster(), w.nodeGroup({ nodeGroupName: w.name("pool"), diskSize: w.at(20, 50) })],
    reports: says("deleted-first"),
    fix: "undo",
  },
  "incident: a manifest gets another id, and its object goes for good": {
    rule: "k8s-object-not-lost",
    program: (w) =>
      w.object(
        "core.v1.ServiceAccount",
        w.at("account", "tiller"),
        { metadata: { name: w.name("tiller") } },
        { aliases: w.printedAliases() },
      ),
    reports: says("two-owners"),
    fix: "one step",
  },
};
