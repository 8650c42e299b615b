// A finding names the edit that causes it, and one edit gets one account.
import test from "ava";
import { roleArn } from "../support/building-blocks";
import { managedPolicy } from "../support/changes/world";
import { eksCluster, replay, resource } from "../support/replay";
import { urnOf } from "../support/stack";
import { BASE, declared, manifest, verdictOf } from "./fixtures";

const ec2 = (kind, name, inputs = {}) =>
  resource(`aws:ec2/${kind[0].toLowerCase()}${kind.slice(1)}:${kind}`, name, inputs);
const group = (inputs) =>
  resource("aws:eks/nodeGroup:NodeGroup", "workers", {
    clusterName: "prod",
    scalingConfig: { desiredSize: 2 },
    ...inputs,
  });

const ingressRule = (name, port, peer) =>
  ec2("SecurityGroupRule", name, {
    securityGroupId: "sg-nodes",
    type: "ingress",
    protocol: "tcp",
    fromPort: port,
    toPort: port,
    ...peer,
  });
const KUBELET = ingressRule("kubelet", 10250, { sourceSecurityGroupId: "sg-plane" });
const OFFICE = ingressRule("office", 443, { cidrBlocks: ["203.0.113.0/24"] });
const firewalled = (...rules) => [
  eksCluster({ vpcConfig: { securityGroupIds: ["sg-plane"] } }),
  ec2("LaunchTemplate", "lt-1", { vpcSecurityGroupIds: ["sg-nodes"] }),
  group({ launchTemplate: { id: "lt-1" } }),
  ...rules,
];

test.serial("a rule for a range outside the cluster goes: nothing is blamed", async (t) => {
  t.deepEqual(await verdictOf({ deployed: firewalled(KUBELET, OFFICE), program: firewalled(KUBELET) }), []);
});

test.serial("the kubelet's rule goes: one finding, on that rule", async (t) => {
  t.deepEqual(await verdictOf({ deployed: firewalled(KUBELET, OFFICE), program: firewalled(OFFICE) }), [
    "cluster-stays-reachable rule reported on kubelet",
  ]);
});

test.serial("a taint and an instance type change together: the taint leaves pods no node", async (t) => {
  const taints = [{ key: "gpu", effect: "NO_SCHEDULE" }];
  const { outcomes } = await replay({
    deployed: [...BASE, group({ instanceTypes: ["t3.large"] })],
    program: [...BASE, group({ instanceTypes: ["g5.xlarge"], taints })],
    only: "nodes-not-lost",
  });
  t.like(outcomes, [{ id: "tainted", fix: "first add a group with no taint." }]);
  t.notRegex(outcomes[0].cause, /instanceTypes/);
});

test.serial("three routes are renamed: each has one finding, which offers its alias", async (t) => {
  const zones = ["a", "b", "c"];
  const network = (prefix) => [
    eksCluster(),
    group({ subnetIds: zones }),
    ec2("InternetGateway", "igw"),
    ...zones.flatMap((zone) => [
      ec2("RouteTable", `rtb-${zone}`),
      ec2("RouteTableAssociation", zone, { subnetId: zone, routeTableId: `rtb-${zone}` }),
      ec2("Route", `${prefix}-${zone}`, {
        routeTableId: `rtb-${zone}`,
        destinationCidrBlock: "0.0.0.0/0",
        gatewayId: "igw",
      }),
    ]),
  ];
  const { outcomes } = await replay({ deployed: network("old"), program: network("new") });
  t.deepEqual(
    outcomes.map(({ rule }) => rule),
    zones.map(() => "aws-object-not-lost"),
  );
  for (const { fix } of outcomes) t.regex(fix, /aliases/);
});

const role = (name) => resource("aws:iam/role:Role", name, { name });
const attach = (name, policy) =>
  resource("aws:iam/rolePolicyAttachment:RolePolicyAttachment", name, {
    role: name,
    policyArn: managedPolicy(policy),
  });

test.serial("Auto Mode's node role loses a policy: the message is about its nodes", async (t) => {
  const stays = [
    eksCluster({ computeConfig: { enabled: true, nodeRoleArn: roleArn("auto") } }),
    role("auto"),
  ];
  const deployed = [...stays, attach("auto", "AmazonEKSWorkerNodeMinimalPolicy")];
  t.regex((await replay({ deployed, program: stays })).text, /role of the Auto Mode nodes of cluster "prod"/);
});

test.serial("nodes move to a role that never had a policy: nothing is said to be detached", async (t) => {
  const roles = [eksCluster(), role("old"), attach("old", "AmazonEKSWorkerNodePolicy"), role("new")];
  const { text } = await replay({
    deployed: [...roles, group({ nodeRoleArn: roleArn("old") })],
    program: [...roles, group({ nodeRoleArn: roleArn("new") })],
    only: "roles-keep-policies",
  });
  t.regex(text, /a role that lacks AmazonEKSWorkerNodePolicy/);
  t.notRegex(text, /detaches/);
});

test.serial(
  "a claim template and an auto-named ConfigMap change together: the template replaces the set",
  async (t) => {
    const named = {
      name: "settings-0a1b2c3d",
      namespace: "shop",
      annotations: { "pulumi.com/autonamed": "true" },
    };
    const settings = (level) => ({
      ...declared(manifest("v1", "ConfigMap", named.name, { metadata: named, data: { level } })),
      urn: urnOf("kubernetes:core/v1:ConfigMap", "settings"),
    });
    const set = (storage, name) => ({
      ...declared(
        manifest("apps/v1", "StatefulSet", "db", {
          spec: {
            template: { spec: { volumes: [{ configMap: { name } }] } },
            volumeClaimTemplates: [
              { metadata: { name: "data" }, spec: { resources: { requests: { storage } } } },
            ],
          },
        }),
      ),
      dependencies: [settings("").urn],
      propertyDependencies: { spec: [settings("").urn] },
    });
    const { outcomes } = await replay({
      deployed: [...BASE, settings("info"), set("1Gi", named.name)],
      program: [...BASE, settings("debug"), set("2Gi", "settings-9f8e7d6c")],
      only: "traffic-not-interrupted",
    });
    t.like(outcomes, [{ id: "replaced" }]);
    for (const text of [outcomes[0].cause, outcomes[0].fix]) {
      t.true(text.includes("spec.volumeClaimTemplates"), text);
      t.false(text.includes("settings"), text);
    }
  },
);
