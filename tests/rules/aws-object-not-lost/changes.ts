import type { Change } from "../../support/changes/change";
import { NODE_POLICIES } from "../../support/changes/world";
import { says } from "../../support/says";

const GREEN = says("renamed");
const REFUSED = says("renamed");
const OPTIONAL = ["AmazonSSMManagedInstanceCore", "AmazonS3ReadOnlyAccess"];
const POLICY = JSON.stringify({
  Version: "2012-10-17",
  Statement: [{ Effect: "Allow", Action: "s3:*", Resource: "*" }],
});

const nodeRole = (w) => [w.cluster(), w.nodeGroup(), w.role("nodes")][2];

function wholeNodeRole(w) {
  const role = nodeRole(w);
  for (const policy of NODE_POLICIES) w.attach(role, policy);
  return role;
}

/** A resource that gets another name, and then the printed alias. */
const renamed = (reports, declare, also = []): Change => ({
  program: (w) => declare(w, w.at("old", "new"), { aliases: w.printedAliases() }),
  reports,
  also,
  fix: "one step",
});

const OVER_ITSELF = says("over-itself", "deleteBeforeReplace");
const rescoped = (policy) => (w) => [
  w.cluster(),
  w.grant(
    w.entry("dev"),
    "grant",
    policy,
    { type: "namespace", namespaces: w.at(["a"], ["a", "b"]) },
    { deleteBeforeReplace: w.at(undefined, undefined, true) },
  ),
];

function inSubnet(w) {
  const subnetId = w.subnet("private").id;
  const routeTableId = w.aws("ec2.RouteTable", "table", { vpcId: w.vpcId }).id;
  w.cluster({ vpcConfig: { subnetIds: [subnetId] } });
  return { subnetId, routeTableId };
}

export const changes: Record<string, Change> = {
  "an attachment": renamed(
    GREEN,
    (w, name, opts) => w.attach(nodeRole(w), "AmazonEKSWorkerNodePolicy", name, opts),
    ["roles-keep-policies"],
  ),
  "a role policy with a fixed name": renamed(GREEN, (w, name, opts) =>
    w.aws("iam.RolePolicy", name, { name: "s3", role: wholeNodeRole(w).name, policy: POLICY }, opts),
  ),
  "an access policy": renamed(GREEN, (w, name, opts) => [
    w.cluster(),
    w.grant(w.entry("dev"), name, "View", undefined, opts),
  ]),
  "an access entry": renamed(REFUSED, (w, name, opts) => [
    w.cluster(),
    w.entry(name, { principalArn: w.arn("dev") }, opts),
  ]),
  "an add-on": renamed(REFUSED, (w, name, opts) => [w.cluster(), w.addon("metrics-server", {}, name, opts)]),
  "a Pod Identity association": renamed(REFUSED, (w, name, opts) => [
    w.cluster(),
    w.member(
      "PodIdentityAssociation",
      name,
      { namespace: "web", serviceAccount: "web", roleArn: w.arn("web") },
      opts,
    ),
  ]),
  "a security group rule": renamed(REFUSED, (w, name, opts) => {
    const securityGroupId = w.securityGroup("plane").id;
    w.cluster({ vpcConfig: { securityGroupIds: [securityGroupId] } });
    w.aws(
      "ec2.SecurityGroupRule",
      name,
      {
        type: "ingress",
        protocol: "tcp",
        fromPort: 443,
        toPort: 443,
        securityGroupId,
        cidrBlocks: ["192.0.2.0/24"],
      },
      opts,
    );
  }),
  "a route": renamed(REFUSED, (w, name, opts) => {
    const { subnetId, routeTableId } = inSubnet(w);
    w.aws("ec2.RouteTableAssociation", "association", { subnetId, routeTableId });
    w.aws(
      "ec2.Route",
      name,
      {
        routeTableId,
        destinationCidrBlock: "192.0.2.0/24",
        gatewayId: w.aws("ec2.InternetGateway", "gateway", {}).id,
      },
      opts,
    );
  }),
  "a route table association": renamed(/looks renamed/, (w, name, opts) =>
    w.aws("ec2.RouteTableAssociation", name, inSubnet(w), opts),
  ),
  "an access policy changes its scope": {
    program: rescoped("Edit"),
    reports: OVER_ITSELF,
    stopsWithNoPreview: true,
    fix: "one step",
  },
  "a view policy's namespaces grow": { program: rescoped("View"), warns: OVER_ITSELF, fix: "one step" },
  "attachments that are named by position shift": {
    program(w) {
      const role = wholeNodeRole(w);
      // Another policy gives the same as the first, so nothing warns when that goes.
      const both = ["AmazonEC2ContainerRegistryPowerUser", OPTIONAL[1]];
      w.at(both, both.slice(1), both, both.slice(1)).forEach((policy, at) =>
        w.attach(role, policy, `policy-${at}`, { retainOnDelete: w.at(false, false, at === 1, false) }),
      );
    },
    reports: says("two-owners", "retainOnDelete"),
    fix: "two steps",
  },
  "a role policy with a made-up name": {
    program: (w) =>
      w.aws("iam.RolePolicy", w.at("old", "new"), { role: wholeNodeRole(w).name, policy: POLICY }),
  },
  "an attachment of a role that has nothing to do with a cluster": {
    program: (w) => w.attach(w.role("batch"), OPTIONAL[0], w.at("old", "new")),
  },
};
