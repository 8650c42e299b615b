import test from "ava";
import { roleArn } from "../../support/building-blocks";
import { managedPolicy } from "../../support/changes/world";
import {
  eksCluster,
  eksKubeconfig,
  k8sProvider,
  on,
  policyList,
  replay,
  resource,
  secret,
  testCases,
  warns,
} from "../../support/replay";
import { waiversIn } from "../../support/verdict";
import { says } from "../../support/says";

const RULE = "other-stacks-keep-working";
const configWith = (more = {}) => ({ [RULE]: { enforcementLevel: "mandatory", run: true, ...more } });
const SEALED = { "4dabf18193072939515e22adb298388d": "1b47061264138c4ac30d75fd1eb44270", ciphertext: "v1:" };

const root = (outputs) => resource("pulumi:pulumi:Stack", "infra-dev", {}, { outputs });
const reference = (id) => resource("pulumi:pulumi:StackReference", "ref", {}, { id, external: true });
const eksArn = (account, rest) => `arn:aws:eks:us-west-2:${account}:${rest}`;
const clusterIn = (account) => {
  const made = eksCluster();
  return { ...made, outputs: { ...made.outputs, arn: eksArn(account, "cluster/prod") } };
};
const CLUSTER = clusterIn("111122223333");
const member = (type, name, inputs, account = "111122223333") => {
  const made = resource(`aws:eks/${type}`, name, { clusterName: "prod", ...inputs });
  return { ...made, outputs: { ...made.outputs, arn: eksArn(account, name) } };
};
const nodes = (more = {}, account?) =>
  member(
    "nodeGroup:NodeGroup",
    "workers",
    { nodeRoleArn: roleArn("nodes"), subnetIds: ["private"], scalingConfig: { desiredSize: 2 }, ...more },
    account,
  );
const DRIVER = member("addon:Addon", "disks", { addonName: "aws-ebs-csi-driver" });
const SUBNET = resource("aws:ec2/subnet:Subnet", "private", { vpcId: "vpc-1", cidrBlock: "10.0.0.0/24" });
const ATTACHMENT = resource("aws:iam/rolePolicyAttachment:RolePolicyAttachment", "worker", {
  role: "nodes",
  policyArn: managedPolicy("AmazonEKSWorkerNodePolicy"),
});

const OPTIONAL = resource(ATTACHMENT.type, "ssm", {
  role: "nodes",
  policyArn: managedPolicy("AmazonSSMManagedInstanceCore"),
});
const SECRET_ATTACHMENT = { ...ATTACHMENT, inputs: { ...ATTACHMENT.inputs, role: secret.inState("nodes") } };

const object = (type, name, inputs = {}, id = `shop/${name}`) =>
  resource(
    `kubernetes:${type}`,
    name,
    { metadata: { name, ...(id !== name && { namespace: "shop" }) }, ...inputs },
    { id, ...on(k8sProvider()) },
  );
const CLAIM = object("core/v1:PersistentVolumeClaim", "orders", { spec: { volumeName: "disk" } });
const NAMESPACE = object("core/v1:Namespace", "shop", {}, "shop");
const web = (image) =>
  object("apps/v1:Deployment", "web", {
    spec: {
      template: {
        metadata: { labels: { app: "web" } },
        spec: { containers: [{ image, envFrom: [{ secretRef: { name: "login" } }] }] },
      },
    },
  });
const sealedProvider = (dependencies) =>
  k8sProvider({ kubeconfig: SEALED }, "k8s", { dependencies: dependencies.map(({ urn }) => urn) });
const APP = [reference("dev"), sealedProvider([reference("dev")]), CLAIM];

const LOGIN = object("core/v1:Secret", "login");
const SEALED_PODS = object("apps/v1:Deployment", "web", {
  spec: { template: { spec: { containers: SEALED } } },
});
const ENTRY = member("accessEntry:AccessEntry", "deploy", { principalArn: roleArn("deploy") });
const WIDGETS = object(
  "apiextensions.k8s.io/v1:CustomResourceDefinition",
  "widgets.acme.io",
  { spec: { group: "acme.io", names: { kind: "Widget" } } },
  "widgets.acme.io",
);
const WIDGET_RELEASE = {
  ...object("helm.sh/v3:Release", "shop"),
  outputs: { resourceNames: { "Widget.acme.io/acme.io/v1": ["one"] } },
};

const CASES = [
  [
    "the disk driver of a stack whose kubeconfig is sealed",
    [CLUSTER, DRIVER],
    [CLUSTER],
    says("need", "PersistentVolumeClaim", '"orders"', "organization/infra/app"),
    { app: APP },
  ],
  [
    "and of one whose kubeconfig names the server",
    [CLUSTER, DRIVER],
    [CLUSTER],
    says("need"),
    { app: [k8sProvider(), CLAIM] },
  ],
  [
    "not of one on another cluster",
    [CLUSTER, DRIVER],
    [CLUSTER],
    false,
    { app: [k8sProvider({ kubeconfig: eksKubeconfig({ server: "https://other" }) }), CLAIM] },
  ],
  [
    "a namespace with another stack's claim",
    [CLUSTER, k8sProvider(), NAMESPACE],
    [CLUSTER, k8sProvider()],
    says("need", "PersistentVolumeClaim", '"orders"'),
    { app: APP },
  ],
  [
    "a Secret that another stack's pods read",
    [k8sProvider(), object("core/v1:Secret", "login")],
    [k8sProvider()],
    says("need", '"web"', "organization/infra/app"),
    { app: [k8sProvider(), web("web:1")] },
  ],
  [
    "a policy of another stack's nodes",
    [ATTACHMENT],
    [],
    says("need", '"workers"'),
    { cluster: [CLUSTER, nodes()] },
  ],
  [
    "though it is a secret in a stack with no cluster",
    [SECRET_ATTACHMENT],
    [],
    says("need", '"workers"'),
    { cluster: [CLUSTER, nodes()] },
  ],
  [
    "even if that stack attaches it too",
    [ATTACHMENT],
    [],
    says("need", '"workers"'),
    { cluster: [CLUSTER, nodes(), ATTACHMENT] },
  ],
  [
    "a list leaves out a policy that the stack of those nodes declares",
    [],
    [policyList("nodes")],
    warns(says("need", '"ssm"', "organization/infra/cluster")),
    { cluster: [CLUSTER, nodes(), OPTIONAL] },
  ],
  [
    "a list that names it",
    [],
    [policyList("nodes", OPTIONAL.inputs.policyArn)],
    false,
    { cluster: [CLUSTER, nodes(), OPTIONAL] },
  ],
  [
    "a subnet that the other stack has also read with .get()",
    [SUBNET],
    [],
    says("need"),
    { cluster: [{ ...SUBNET, external: true }, CLUSTER, nodes()] },
  ],
  [
    "the last nodes of another stack's cluster",
    [nodes()],
    [],
    says("need", '"prod"', "organization/infra/cluster"),
    { cluster: [CLUSTER] },
  ],
  ["which has others", [nodes()], [], false, { cluster: [CLUSTER, nodes()] }],
  [
    "a cluster of the same name in another account has them",
    [nodes()],
    [],
    says("need", '"prod"', "organization/infra/cluster"),
    { a: [clusterIn("999988887777"), nodes({}, "999988887777")], cluster: [CLUSTER] },
  ],
  [
    "an output goes while a stack refers to this one",
    [root({ vpcId: "a", name: "b" })],
    [root({ name: "b" })],
    warns(says("output", '"vpcId"', "organization/infra/app")),
    { app: APP },
  ],
  [
    "and while none does",
    [root({ vpcId: "a" })],
    [root({})],
    false,
    { app: [reference("organization/other/dev")] },
  ],
  [
    "a stack that cannot be read",
    [SUBNET],
    [],
    warns(says("unread", "1", "organization/infra/lost", "`pulumi stack export`")),
    { lost: null },
  ],
  ["stops no other", [SUBNET], [], says("need"), { lost: null, cluster: [CLUSTER, nodes()] }],
  [
    "a stack in the middle of an update",
    [SUBNET],
    [],
    warns(says("unread")),
    { busy: { resources: [], pending_operations: [{ type: "creating", resource: { urn: "urn" } }] } },
  ],
  [
    "a stack whose subnets are a secret",
    [SUBNET],
    [],
    warns(says("unread")),
    { cluster: [CLUSTER, nodes({ subnetIds: SEALED })] },
  ],
  [
    "only the stacks that the list names",
    [SUBNET],
    [],
    false,
    { cluster: [CLUSTER, nodes()], app: [] },
    { stacks: ["*/infra/app"] },
  ],
  [
    "a CRD whose objects another stack's release lists",
    [k8sProvider(), WIDGETS],
    [k8sProvider()],
    says("need", '"shop"', "organization/infra/app"),
    { app: [k8sProvider(), WIDGET_RELEASE] },
  ],
  [
    "a Secret goes, and another stack's containers are secret",
    [k8sProvider(), LOGIN],
    [k8sProvider()],
    warns(says("unread", "infra/app", '"login"')),
    { app: [k8sProvider(), SEALED_PODS] },
  ],
  [
    "but on another cluster",
    [k8sProvider(), LOGIN],
    [k8sProvider()],
    false,
    { app: [k8sProvider({ kubeconfig: eksKubeconfig({ server: "https://other" }) }), SEALED_PODS] },
  ],
  [
    "an access entry goes from the cluster of a stack whose kubeconfig is sealed",
    [CLUSTER, ENTRY],
    [CLUSTER],
    warns(says("unread", "infra/app")),
    { app: APP },
  ],
  ["one comes", [CLUSTER], [CLUSTER, ENTRY], false, { app: APP }],
  [
    "a pattern that matches none",
    [SUBNET],
    [],
    warns(says("unread", '"prod"')),
    { app: [] },
    { stacks: ["prod"] },
  ],
];

testCases(
  test,
  RULE,
  CASES.map(([title, deployed, program, expected, stacks, more]) => [
    title,
    deployed,
    program,
    expected,
    { stacks, config: configWith(more) },
  ]),
);

testCases(test, "aws-object-not-lost", [
  [
    "a list leaves out a declared policy of another stack's nodes",
    [OPTIONAL],
    [OPTIONAL, policyList("nodes")],
    warns(says("listed-out", '"ssm"')),
    { stacks: { cluster: [CLUSTER, nodes()] }, only: ["aws-object-not-lost", RULE] },
  ],
]);

test.serial(`${RULE}: a routine preview reads no other stack, and nor does any without run`, async (t) => {
  const stack = (isNew) => [
    ...[{ ...CLUSTER, inputs: { ...CLUSTER.inputs, tags: { isNew } } }, k8sProvider(), web(`web:${isNew}`)],
    nodes({ scalingConfig: { desiredSize: isNew ? 3 : 2 }, releaseVersion: `${isNew}` }),
    { ...DRIVER, inputs: { ...DRIVER.inputs, addonVersion: `${isNew}` } },
    ...[object("core/v1:ConfigMap", "settings", { data: { isNew: `${isNew}` } }), ...(isNew ? [SUBNET] : [])],
  ];
  const callsOf = async (program, config) =>
    (await replay({ deployed: stack(false), program, config, stacks: { app: APP } })).backendCalls;
  t.deepEqual(await callsOf(stack(true), configWith()), []);
  t.deepEqual(await callsOf([], configWith({ run: false })), []);
  t.deepEqual(await callsOf([], configWith()), [
    "whoami --json --non-interactive",
    "stack ls --all --json --fully-qualify-stack-names --non-interactive",
    "stack export --stack=organization/infra/app --non-interactive",
  ]);
});

test.serial(
  `${RULE}: a warning about other stacks is replaced by a finding, and stays where no stack has a user`,
  async (t) => {
    const saidWith = async (stacks) => {
      const { outcomes } = await replay({
        deployed: [CLUSTER, DRIVER],
        program: [CLUSTER],
        config: configWith(),
        stacks,
      });
      return outcomes.map(({ rule, status }) => `${rule} ${status}`);
    };
    t.deepEqual(await saidWith({ app: APP, lost: null }), [`${RULE} reported`, `${RULE} warned`]);
    t.deepEqual(await saidWith({ app: [] }), ["core-addon-not-removed warned"]);
    t.deepEqual(await saidWith({ lost: null }), ["core-addon-not-removed warned", `${RULE} warned`]);
    t.deepEqual(await saidWith({ app: [sealedProvider([]), CLAIM] }), ["core-addon-not-removed warned"]);
  },
);

testCases(test, RULE, [
  [
    "an update with no preview decrypts its ids before it changes them",
    [SECRET_ATTACHMENT],
    [],
    says("need", '"workers"'),
    {
      mode: "update",
      args: ["up", "--skip-preview"],
      config: configWith(),
      stacks: { cluster: [CLUSTER, nodes()] },
    },
  ],
]);

test.serial(`${RULE}: a waiver for the harm to one stack does not cover another`, async (t) => {
  const user = [k8sProvider(), web("web:1")];
  const judge = (stacks, config?) =>
    replay({ deployed: [k8sProvider(), LOGIN], program: [k8sProvider()], only: RULE, stacks, config });
  const config = waiversIn(await judge({ a: user }));
  t.like(config[RULE].allow, [{ cause: "removed, stack organization/infra/a" }]);
  const isBlocked = async (stacks) => (await judge(stacks, config)).text !== "";
  const verdicts = async () => [
    await isBlocked({ a: user }),
    await isBlocked({ b: user }),
    await isBlocked({ a: user, b: user }),
  ];
  t.deepEqual(await verdicts(), [false, true, true]);
  // As 0.2.0 printed it.
  config[RULE].allow[0].cause = "removed";
  t.deepEqual(await verdicts(), [false, false, true]);
});
