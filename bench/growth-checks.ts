// More shapes for `growth.ts`: permissions, the network, load balancers, owners and room.
import {
  allowing,
  BASE,
  byArgo,
  declared,
  deployment,
  inlinePolicy,
  manifest,
  nodeGroup,
} from "../tests/evaluation/fixtures";
import { roleArn } from "../tests/support/building-blocks";
import { ec2, eksCluster, type replay, resource } from "../tests/support/replay";

export type Run = Parameters<typeof replay>[0];
export const times = <T>(count: number, make: (index: number) => T | T[]): T[] =>
  Array.from({ length: count }, (_, index) => make(index)).flat() as T[];

const between = (stays: unknown[], before: unknown[], after: unknown[], more: Run = {}): Run => ({
  deployed: [...BASE, ...stays, ...before],
  program: [...BASE, ...stays, ...after],
  reports: true,
  ...more,
});

/** The role of each workload loses its only policy. */
export function lostPolicies(count: number): Run {
  const apps = times(count, (index) => [
    resource("aws:iam/role:Role", `r${index}`, { name: `r${index}` }),
    declared(
      manifest("v1", "ServiceAccount", `a${index}`, {
        metadata: { annotations: { "eks.amazonaws.com/role-arn": roleArn(`r${index}`) } },
      }),
    ),
    declared(deployment(`w${index}`, { serviceAccountName: `a${index}` })),
  ]);
  return between(
    apps,
    times(count, (index) => inlinePolicy(allowing("s3:*"), `p${index}`, `r${index}`)),
    [],
  );
}

/** Each subnet loses its tags and gets an ACL with no rule, and the VPC loses its DNS. */
export function closedSubnets(count: number): Run {
  const groups = times(count, (index) => nodeGroup(`g${index}`, { subnetIds: [`subnet-${index}`] }));
  const subnets = (tags: object): unknown[] =>
    times(count, (index) => ec2("Subnet", `subnet-${index}`, { vpcId: "vpc-1", tags }));
  const acls = times(count, (index) => ec2("NetworkAcl", `acl-${index}`, { subnetIds: [`subnet-${index}`] }));
  return between(
    groups,
    [ec2("Vpc", "vpc-1"), ...subnets({ "kubernetes.io/role/elb": "1" })],
    [ec2("Vpc", "vpc-1", { enableDnsSupport: false }), ...subnets({}), ...acls],
  );
}

/** Each workload of one namespace gets a NetworkPolicy that allows no egress. */
export function networkPolicies(count: number): Run {
  const labelsOf = (index: number): object => ({ app: `w${index}` });
  const workloads = times(count, (index) =>
    declared(
      manifest("apps/v1", "Deployment", `w${index}`, {
        spec: { template: { metadata: { labels: labelsOf(index) } } },
      }),
    ),
  );
  const policies = times(count, (index) =>
    declared(
      manifest("networking.k8s.io/v1", "NetworkPolicy", `p${index}`, {
        spec: { podSelector: { matchLabels: labelsOf(index) }, policyTypes: ["Egress"] },
      }),
    ),
  );
  return between(workloads, [], policies, { reports: false });
}

const inGroup = (name: string, group: number, scheme: string): unknown =>
  declared(
    manifest("networking.k8s.io/v1", "Ingress", name, {
      metadata: {
        annotations: {
          "alb.ingress.kubernetes.io/group.name": `g${group}`,
          "alb.ingress.kubernetes.io/scheme": scheme,
        },
      },
      spec: { ingressClassName: "alb" },
    }),
  );

/** Each ALB group gets a second scheme. Ten launch templates get a second tagged group, and a hop limit of 1. */
export function balancers(count: number): Run {
  const tags = { "kubernetes.io/cluster/prod": "owned" };
  const templates = (inputs: object): unknown[] =>
    times(10, (index) => ec2("LaunchTemplate", `lt-${index}`, inputs));
  const stays = [
    ...["sg-1", "sg-2"].map((name) => ec2("SecurityGroup", name, { tags })),
    ...times(10, (index) => nodeGroup(`g${index}`, { launchTemplate: { id: `lt-${index}` } })),
    ...times(count, (index) => [
      inGroup(`public-${index}`, index, "internet-facing"),
      declared(deployment(`w${index}`)),
    ]),
  ];
  return between(stays, templates({ vpcSecurityGroupIds: ["sg-1"] }), [
    ...templates({ vpcSecurityGroupIds: ["sg-1", "sg-2"], metadataOptions: { httpPutResponseHopLimit: 1 } }),
    ...times(count, (index) => inGroup(`private-${index}`, index, "internal")),
  ]);
}

/** Applications and operators' databases go, and the cluster has the claims of the latter. */
export function deletedOwners(count: number): Run {
  const apiVersion = "postgresql.cnpg.io/v1";
  const owners = times(count, (index) => [
    declared(manifest(apiVersion, "Cluster", `db${index}`)),
    declared(
      manifest("argoproj.io/v1alpha1", "Application", `a${index}`, {
        metadata: { finalizers: ["resources-finalizer.argocd.argoproj.io"] },
      }),
    ),
  ]);
  const objects = times(count, (index) =>
    byArgo(
      manifest("v1", "PersistentVolumeClaim", `c${index}`, {
        metadata: { ownerReferences: [{ apiVersion, kind: "Cluster", name: `db${index}` }] },
      }),
    ),
  );
  return between([], owners, [], { cluster: { objects } });
}

/** One of two node groups goes, and the other has no room for the live workloads. */
export function lostRoom(count: number): Run {
  const group = (name: string): unknown => nodeGroup(name, { scalingConfig: { maxSize: count / 2 } });
  const objects = times(count, (index) => [
    manifest("v1", "Node", `n${index}`, {
      metadata: { labels: { "eks.amazonaws.com/nodegroup": index % 2 ? "first" : "second" } },
      status: { allocatable: { cpu: "1", memory: "1Gi" } },
    }),
    deployment(`w${index}`, {}, { resources: { requests: { cpu: "1" } } }),
  ]);
  return between([group("first")], [group("second")], [], { cluster: { objects }, reports: false });
}

/** Each rule of a private cluster is split by range, and each among its nodes goes. */
export function splitRules(count: number): Run {
  const rule = (name: string, port: number, inputs: object): unknown =>
    ec2("SecurityGroupRule", name, {
      type: "ingress",
      protocol: "tcp",
      fromPort: port,
      toPort: port,
      securityGroupId: "plane",
      ...inputs,
    });
  const ranges = ["10.1.0.0/16", "10.2.0.0/16"];
  const stays = [
    eksCluster({
      vpcConfig: { securityGroupIds: ["plane"], endpointPublicAccess: false, endpointPrivateAccess: true },
    }),
    ec2("LaunchTemplate", "lt-1", { vpcSecurityGroupIds: ["nodes"] }),
    nodeGroup("workers", { launchTemplate: { id: "lt-1" } }),
  ];
  const before = times(count, (index) => [
    rule(`both-${index}`, 443 + index, { cidrBlocks: ranges }),
    rule(`self-${index}`, 443 + index, { securityGroupId: "nodes", self: true }),
  ]);
  const after = times(count, (index) =>
    ranges.map((range, at) => rule(`one-${index}-${at}`, 443 + index, { cidrBlocks: [range] })),
  );
  return { deployed: [...stays, ...before], program: [...stays, ...after], reports: true };
}

/** Each workload gains a priority, a scheduler, a host port and a Secret, and its Service a node port: all of them wrong. */
export function podSettings(count: number): Run {
  const apps = (spec: object, container: object, port: object): unknown[] =>
    times(count, (index) => [
      declared(deployment(`w${index}`, spec, container)),
      declared(manifest("v1", "Service", `s${index}`, { spec: { ports: [{ port: 80, ...port }] } })),
    ]);
  const container = { ports: [{ hostPort: 80 }], envFrom: [{ secretRef: { name: "login" } }] };
  return between(
    [nodeGroup("workers", { scalingConfig: { desiredSize: 1, maxSize: 1 } })],
    apps({}, {}, {}),
    apps({ priority: 1, schedulerName: "other" }, container, { nodePort: 80 }),
    { cluster: {} },
  );
}
