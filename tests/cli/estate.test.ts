import test from "ava";
import { asMarkdown } from "../../cli/render/markdown";
import { roleArn } from "../support/building-blocks";
import { eksGuard, folderWith, reportIn } from "../support/command";
import { eksCluster, resource } from "../support/replay";

const ISSUER = "oidc.eks.us-west-2.amazonaws.com/id/ABC";
const exported = (project, resources) =>
  JSON.stringify({
    version: 3,
    deployment: { resources: [resource("pulumi:pulumi:Stack", "root"), ...resources] },
  }).replaceAll("::infra::", `::${project}::`);

const plain = eksCluster({ vpcConfig: { subnetIds: ["private"] } });
const CLUSTER = {
  ...plain,
  outputs: { ...plain.outputs, identities: [{ oidcs: [{ issuer: `https://${ISSUER}` }] }] },
};
const OIDC = resource("aws:iam/openIdConnectProvider:OpenIdConnectProvider", "oidc", {
  url: `https://${ISSUER}`,
});
const Statement = {
  Effect: "Allow",
  Action: "sts:AssumeRoleWithWebIdentity",
  Principal: { Federated: `arn:aws:iam::111122223333:oidc-provider/${ISSUER}` },
};
const ROLE = resource("aws:iam/role:Role", "shop", {
  assumeRolePolicy: JSON.stringify({ Statement: [Statement] }),
});
const REFERENCE = resource(
  "pulumi:pulumi:StackReference",
  "ref",
  {},
  { id: "acme/cluster/dev", external: true },
);

async function audit(t, stacks, format = "json") {
  const files = Object.entries(stacks).map(([name, resources]) => [
    name,
    exported(name.replace(/\W/g, ""), resources),
  ]);
  const { stdout } = await eksGuard(["audit", `--format=${format}`, ...Object.keys(stacks)], {
    cwd: folderWith(t, Object.fromEntries(files)),
  });
  return format === "json" ? reportIn(t, stdout) : stdout;
}
const aboutIssuer = ({ stacks }) =>
  stacks.flatMap(({ name, outcomes }) =>
    outcomes
      .filter(({ policy }) => policy === "oidc-provider-not-lost")
      .map(({ consequence }) => `${name}: ${consequence}`),
  );

test("an audit of several stacks finds a fault that none shows alone", async (t) => {
  t.deepEqual(aboutIssuer(await audit(t, { shop: [ROLE] })), []);
  t.deepEqual(aboutIssuer(await audit(t, { shop: [ROLE], cluster: [CLUSTER] })), [
    'shop: No pod can assume role "shop": the OIDC provider that it trusts is not there.',
  ]);
});

test("and drops one that another stack makes up for", async (t) => {
  t.is(aboutIssuer(await audit(t, { cluster: [CLUSTER, ROLE] })).length, 1);
  t.deepEqual(aboutIssuer(await audit(t, { cluster: [CLUSTER, ROLE], identity: [OIDC] })), []);
});

test("it tells which stack stands on which, and draws that with no name taken for syntax", async (t) => {
  const network = '<b>"net"]';
  const stacks = {
    [network]: [resource("aws:ec2/subnet:Subnet", "private")],
    cluster: [CLUSTER, OIDC],
    shop: [ROLE, REFERENCE],
  };
  t.deepEqual((await audit(t, stacks)).links, [
    { stack: "cluster", standsOn: network, through: ["subnet"] },
    { stack: "shop", standsOn: "cluster", through: ["OIDC provider", "outputs"] },
  ]);
  const picture = await audit(t, stacks, "mermaid");
  t.regex(
    picture,
    /^flowchart TB\n[^]*s0\["#60;b#62;#34;net#34;#93;"\][^]*s2 -->\|"OIDC provider<br>outputs"\| s1\n/,
  );
});

test("the Markdown draws the way from an edit to the harm in another stack", (t) => {
  const outcome = {
    policy: "other-stacks-keep-working",
    finding: "need",
    status: "reported",
    blocks: true,
    more: "",
    resource: { urn: "", name: "out", type: "Route" },
    consequence: "Harm.",
    cause: "an edit.",
    fix: "undo it.",
    way: {
      from: ['NatGateway "main"', 'Route "out"'],
      to: [{ stack: "acme/cluster/prod", resource: 'NodeGroup "```"' }],
    },
  };
  const stack = {
    name: "network/prod",
    result: "blocked",
    outcomes: [outcome],
    notices: [],
    unusedWaivers: [],
  };
  const markdown = asMarkdown({ command: "preview", result: "blocked", stacks: [stack] } as any);
  t.regex(
    markdown,
    /```mermaid\nflowchart LR\n[^`]*h0\["NodeGroup #34;#96;#96;#96;#34;"\][^`]*e1 -->\|harms\| h0\n[^`]*```/,
  );
  outcome.way.from.shift();
  t.notRegex(asMarkdown({ command: "preview", result: "blocked", stacks: [stack] } as any), /mermaid/);
});

test("an association whose role is gone from the stack that gave it is listed, once that stack is read", async (t) => {
  const inputs = { clusterName: "prod", namespace: "shop", serviceAccount: "web", roleArn: roleArn("shop") };
  const association = (more?) =>
    resource("aws:eks/podIdentityAssociation:PodIdentityAssociation", "web", inputs, more);
  const referring = [REFERENCE, association({ propertyDependencies: { roleArn: [REFERENCE.urn] } })];
  const listed = async (stacks) =>
    (await audit(t, stacks)).stacks.flatMap(({ name, outcomes }) =>
      outcomes.filter(({ finding }) => finding === "role").map(({ policy }) => `${name}: ${policy}`),
    );
  const role = { ...ROLE, outputs: { ...ROLE.outputs, name: "shop", arn: roleArn("shop") } };

  t.deepEqual(await listed({ shop: referring, cluster: [CLUSTER] }), ["shop: workloads-keep-dependencies"]);
  t.deepEqual(await listed({ shop: referring, cluster: [CLUSTER, role] }), []);
  t.deepEqual(await listed({ shop: referring }), [], "that stack was not read");
  t.deepEqual(await listed({ shop: [association()], cluster: [CLUSTER] }), [], "a typed ARN may be anyone's");
});
