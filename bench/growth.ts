// npm run bench:growth -- [<shape> ...]. The pack's CPU time on stacks that stress its look-ups, at one size and at ten times that.
import { admin, mapRoles, nodeMapping, roleArn } from "../tests/support/building-blocks";
import {
  awsAuthMap,
  eksCluster,
  eksKubeconfig,
  k8sProvider,
  on,
  replay,
  resource,
} from "../tests/support/replay";
import { trustOf } from "../tests/support/changes/world";
import { urnOf } from "../tests/support/stack";
import {
  balancers,
  closedSubnets,
  deletedOwners,
  lostPolicies,
  lostRoom,
  networkPolicies,
  podSettings,
  type Run,
  splitRules,
  times,
} from "./growth-checks";

const ROUNDS = 3;
const NO_OWN_PREVIEW = { "update-is-previewed": "disabled" };
const ROLE = "aws:iam/role:Role";

function clusters(count: number): Run {
  const stack = times(count, (index) => {
    const name = `c${index}`;
    const endpoint = `https://c${index}.gr7.us-west-2.eks.amazonaws.com`;
    const provider = k8sProvider({ kubeconfig: eksKubeconfig({ server: endpoint }) }, name);
    const { type, outputs } = eksCluster();
    const accessConfig = { authenticationMode: "API_AND_CONFIG_MAP" };
    const cluster = resource(type, name, { name, accessConfig }, { outputs: { ...outputs, name, endpoint } });
    const map = awsAuthMap(mapRoles(admin("ops"), nodeMapping(roleArn(name))), on(provider));
    return [
      cluster,
      { ...provider, dependencies: [cluster.urn] },
      { ...map, urn: urnOf(map.type, name) },
      resource("aws:eks/nodeGroup:NodeGroup", name, { clusterName: name, nodeRoleArn: roleArn(name) }),
      resource("aws:eks/accessEntry:AccessEntry", name, {
        clusterName: name,
        principalArn: roleArn("ci"),
        kubernetesGroups: ["ci"],
      }),
    ];
  });
  return { deployed: stack, program: stack };
}

function accessEntries(count: number): Run {
  const entries = times(count, (index) => {
    const inputs = { clusterName: "prod", principalArn: roleArn(`team-${index}`) };
    return [
      resource("aws:eks/accessEntry:AccessEntry", `e${index}`, inputs),
      resource("aws:eks/accessPolicyAssociation:AccessPolicyAssociation", `e${index}`, {
        ...inputs,
        policyArn: "view",
      }),
    ];
  });
  const cluster = eksCluster({ accessConfig: { authenticationMode: "API_AND_CONFIG_MAP" } });
  const stack = [
    cluster,
    { ...k8sProvider(), dependencies: [cluster.urn] },
    awsAuthMap(mapRoles(admin("ops"))),
    ...entries,
  ];
  return { deployed: stack, program: stack };
}

function waivers(count: number): Run {
  const program = times(count, (index) => resource("aws-iam:index:RoleForServiceAccountsEks", `r${index}`));
  const allow = program.map(({ urn }) => ({ urn, reason: "known" }));
  return { program, config: { "no-aws-iam-irsa-component": { allow } } };
}

/** Every cluster loses one of its two node groups, with that group's role and policy, which makes each rule look around. */
function removals(count: number): Run {
  const stack = (groups: string[]) =>
    times(count, (index) => [
      { ...eksCluster({ name: `c${index}` }), urn: urnOf(eksCluster().type, `c${index}`) },
      ...groups.flatMap((group) => {
        const name = `${group}-${index}`;
        const policyArn = "arn:aws:iam::aws:policy/AmazonEKSWorkerNodePolicy";
        return [
          resource("aws:iam/role:Role", name, { name }),
          resource("aws:iam/rolePolicyAttachment:RolePolicyAttachment", name, { role: name, policyArn }),
          resource("aws:eks/nodeGroup:NodeGroup", name, {
            clusterName: `c${index}`,
            nodeRoleArn: roleArn(name),
          }),
        ];
      }),
    ]);
  return { deployed: stack(["blue", "green"]), program: stack(["green"]) };
}

function renamedNamespaces(count: number): Run {
  const stack = (prefix: string) => [
    k8sProvider(),
    ...times(count, (index) => {
      const name = `${prefix}-${index}`;
      const provider = on(k8sProvider());
      const claim = { metadata: { name: "data", namespace: name }, spec: { volumeName: `disk-${index}` } };
      return [
        resource(
          "kubernetes:core/v1:Namespace",
          `n${index}`,
          { metadata: { name } },
          { id: name, ...provider },
        ),
        resource("kubernetes:core/v1:PersistentVolumeClaim", `n${index}`, claim, {
          id: `${name}/data`,
          ...provider,
        }),
      ];
    }),
  ];
  return { deployed: stack("old"), program: stack("new"), reports: true };
}

/** The rules between one cluster's nodes and its control plane. */
const firewall = (count: number, prefix?: string) => [
  eksCluster({ vpcConfig: { securityGroupIds: ["plane"] } }),
  resource("aws:ec2/launchTemplate:LaunchTemplate", "template", { vpcSecurityGroupIds: ["nodes"] }),
  resource("aws:eks/nodeGroup:NodeGroup", "workers", {
    clusterName: "prod",
    launchTemplate: { id: "template" },
  }),
  ...times(prefix ? count : 0, (index) =>
    resource("aws:ec2/securityGroupRule:SecurityGroupRule", `${prefix}-${index}`, {
      type: "ingress",
      protocol: "tcp",
      fromPort: 443 + index,
      toPort: 443 + index,
      securityGroupId: "plane",
      sourceSecurityGroupId: "nodes",
    }),
  ),
];
const renamedRules = (count: number): Run => ({
  deployed: firewall(count, "old"),
  program: firewall(count, "new"),
  reports: true,
});
const deletedRules = (count: number): Run => ({
  deployed: firewall(count, "old"),
  program: firewall(count),
  reports: true,
});

/** Each role takes its path from the one before. */
const chain = (count: number, firstPath = "/") =>
  times(count, (index) => {
    const sources = index > 0 ? [urnOf(ROLE, `r${index - 1}`)] : [];
    const links = { dependencies: sources, propertyDependencies: { path: sources } };
    return resource(ROLE, `r${index}`, { name: `r${index}`, path: index > 0 ? "/" : firstPath }, links);
  });
const listing = (...resources: string[]) => ({ "listed-resources-stay": { resources } });

const targetedChain = (count: number): Run => ({
  deployed: chain(count),
  program: chain(count),
  config: listing(ROLE),
  args: ["preview", "--target", urnOf(ROLE, "r0"), "--target-dependents"],
});
const replacedChain = (count: number): Run => ({
  deployed: chain(count),
  program: chain(count, "/team/"),
  config: listing(ROLE),
  reports: true,
});

/** As many patterns as resources, in a list and in waivers. */
function patterns(count: number): Run {
  const urns = times(count, (index) => `urn:pulumi:*::infra::${ROLE}::r${index}`);
  const allow = urns.map((urn) => ({ urn, reason: "known" }));
  return {
    deployed: chain(count),
    program: [],
    config: { "listed-resources-stay": { resources: urns, allow } },
  };
}

/** Each app has a Deployment, a ConfigMap, a Service and an Ingress. All share a label, and each gets a new image. */
function apps(count: number): Run {
  const stack = (image: string): object[] => [
    ...[eksCluster(), k8sProvider({}, "k8s", { dependencies: [eksCluster().urn] })],
    ...times(count, (index) => {
      const name = `app-${index}`;
      const labels = { tier: "front", app: `app-${index}` };
      const pod = { containers: [{ image }], volumes: [{ configMap: { name } }] };
      return Object.entries({
        "core/v1:ConfigMap": undefined,
        "apps/v1:Deployment": { template: { metadata: { labels }, spec: pod } },
        "core/v1:Service": { selector: labels, ports: [{ port: 80 }] },
        "networking.k8s.io/v1:Ingress": { defaultBackend: { service: { name, port: { number: 80 } } } },
      }).map(([type, spec]) =>
        resource(
          `kubernetes:${type}`,
          name,
          { metadata: { name, namespace: "shop" }, spec },
          { ...on(k8sProvider()), id: `shop/${name}` },
        ),
      );
    }),
  ];
  return { deployed: stack("web:1"), program: stack("web:2") };
}

function lostWorkloads(count: number): Run {
  const { deployed, program } = apps(count);
  return { deployed, program: program.filter(({ type }) => !type.endsWith(":Deployment")), reports: true };
}

/** Each principal is an admin, and gets another group. */
function editedEntries(count: number): Run {
  const stack = (group: string) => [
    eksCluster({ accessConfig: { authenticationMode: "API" } }),
    ...times(count, (index) => {
      const inputs = { clusterName: "prod", principalArn: roleArn(`team-${index}`) };
      return [
        resource("aws:eks/accessEntry:AccessEntry", `e${index}`, { ...inputs, kubernetesGroups: [group] }),
        resource("aws:eks/accessPolicyAssociation:AccessPolicyAssociation", `e${index}`, {
          ...inputs,
          policyArn: "arn:aws:eks::aws:cluster-access-policy/AmazonEKSClusterAdminPolicy",
          accessScope: { type: "cluster" },
        }),
      ];
    }),
  ];
  return { deployed: stack("old"), program: stack("new") };
}

/** Each app has a budget that spares a pod, and the nodes roll. */
function budgets(count: number): Run {
  const stack = (releaseVersion: string) => [
    ...apps(count).deployed.slice(0, 2),
    resource("aws:eks/nodeGroup:NodeGroup", "workers", { clusterName: "prod", releaseVersion }),
    ...apps(count).deployed.slice(2),
    ...times(count, (index) => {
      const name = `app-${index}`;
      const spec = { maxUnavailable: 1, selector: { matchLabels: { tier: "front", app: name } } };
      const inputs = { metadata: { name, namespace: "shop" }, spec };
      const state = { ...on(k8sProvider()), id: `shop/${name}` };
      return resource("kubernetes:policy/v1:PodDisruptionBudget", name, inputs, state);
    }),
  ];
  return { deployed: stack("old"), program: stack("new") };
}

const attachment = (name: string, policy: string) =>
  resource("aws:iam/rolePolicyAttachment:RolePolicyAttachment", name, {
    role: "nodes",
    policyArn: `arn:aws:iam::aws:policy/${policy}`,
  });
const NODE_ROLE = [
  resource(ROLE, "nodes", { name: "nodes", assumeRolePolicy: trustOf({ Service: "ec2.amazonaws.com" }) }),
  ...["AmazonEKSWorkerNodePolicy", "AmazonEC2ContainerRegistryPullOnly", "AmazonEKS_CNI_Policy"].map(
    (policy) => attachment(policy, policy),
  ),
];
const OPTIONAL_POLICY = attachment("ssm", "AmazonSSMManagedInstanceCore");

/** Instance profiles, launch templates and attachments all name one role, which gains a policy. */
function sharedRole(count: number): Run {
  const deployed = [
    eksCluster(),
    ...NODE_ROLE,
    ...times(count, (index) => [
      resource("aws:iam/instanceProfile:InstanceProfile", `p${index}`, { name: `p${index}`, role: "nodes" }),
      resource("aws:ec2/launchTemplate:LaunchTemplate", `t${index}`, {
        iamInstanceProfile: { name: `p${index}` },
      }),
      attachment(`a${index}`, `Extra${index}`),
    ]),
  ];
  return { deployed, program: [...deployed, OPTIONAL_POLICY] };
}

/** Each cluster has a stack of its own, and this one has their nodes' role. */
function clusterStacks(count: number): Run {
  const stacks = times(count, (index) => {
    const name = `c${index}`;
    const nodes = resource("aws:eks/nodeGroup:NodeGroup", name, {
      clusterName: name,
      nodeRoleArn: roleArn("nodes"),
    });
    return { name, resources: [eksCluster({ name }), nodes] };
  });
  return {
    deployed: [...NODE_ROLE, OPTIONAL_POLICY],
    program: NODE_ROLE,
    stacks: Object.fromEntries(stacks.map(({ name, resources }) => [name, resources])),
  };
}

const inShop = (type: string, name: string, spec: object) =>
  resource(
    `kubernetes:${type}`,
    name,
    { metadata: { name, namespace: "shop" }, spec },
    { ...on(k8sProvider()), id: `shop/${name}` },
  );
const ON_CLUSTER = apps(0).deployed;

/** Each workload has a selector of its own, and the one group that fits them all goes. */
function pinnedWorkloads(count: number): Run {
  const group = (name: string, labels = {}) =>
    resource("aws:eks/nodeGroup:NodeGroup", name, { clusterName: "prod", labels });
  const stays = [
    ...ON_CLUSTER,
    ...times(20, (index) => group(`g${index}`)),
    ...times(count, (index) =>
      inShop("apps/v1:Deployment", `app-${index}`, {
        template: { spec: { nodeSelector: { [`team-${index}`]: "yes" } } },
      }),
    ),
  ];
  const labels = Object.fromEntries(times(count, (index) => [[`team-${index}`, "yes"]]));
  return { deployed: [...stays, group("teams", labels)], program: stays, reports: true };
}

/** Each queue gets another name, and a workload keeps its old URL. */
function renamedQueues(count: number): Run {
  const urlOf = (name: string) => `https://sqs.us-west-2.amazonaws.com/111122223333/${name}`;
  const stack = (prefix: string) => [
    ...ON_CLUSTER,
    ...times(count, (index) => [
      resource(
        "aws:sqs/queue:Queue",
        `${prefix}-${index}`,
        { name: `${prefix}-${index}` },
        { id: urlOf(`${prefix}-${index}`) },
      ),
      inShop("apps/v1:Deployment", `app-${index}`, {
        template: { spec: { containers: [{ env: [{ value: urlOf(`old-${index}`) }] }] } },
      }),
    ]),
  ];
  return { deployed: stack("old"), program: stack("new"), reports: true };
}

/** Each route loses its Gateway, and the grant for its Service's namespace. */
function lostGateways(count: number): Run {
  const api = "gateway.networking.k8s.io/v1";
  const routes = times(count, (index) =>
    inShop(`${api}:HTTPRoute`, `r${index}`, {
      parentRefs: [{ name: `g${index}` }],
      rules: [{ backendRefs: [{ namespace: `n${index}`, name: "web" }] }],
    }),
  );
  const lost = times(count, (index) => [
    inShop(`${api}:Gateway`, `g${index}`, {}),
    {
      ...inShop(`${api}:ReferenceGrant`, `g${index}`, {
        from: [{ kind: "HTTPRoute", namespace: "shop" }],
        to: [{ kind: "Service" }],
      }),
      id: `n${index}/grant`,
    },
  ]);
  return {
    deployed: [...ON_CLUSTER, ...routes, ...lost],
    program: [...ON_CLUSTER, ...routes],
    reports: true,
  };
}

const MODES = {
  preview: {},
  "update with no preview": { mode: "update", args: ["up", "--skip-preview"], config: NO_OWN_PREVIEW },
};

async function cpuMilliseconds({ reports = false, ...run }: Run): Promise<number> {
  const rounds: number[] = [];
  for (let round = 0; round < ROUNDS; round++) {
    const start = process.cpuUsage();
    const { text } = await replay(run);
    if (!run.mode && Boolean(text) !== reports)
      throw new Error(`the stack is meant to ${reports ? "fail" : "pass"}:\n${text}`);
    const { user, system } = process.cpuUsage(start);
    rounds.push((user + system) / 1000);
  }
  return rounds.sort((a, b) => a - b)[Math.floor(ROUNDS / 2)];
}

const SHAPES = [
  [clusters, 20],
  [accessEntries, 500],
  [waivers, 500],
  [removals, 50],
  [renamedNamespaces, 200],
  [renamedRules, 200],
  [deletedRules, 200],
  [targetedChain, 200],
  [replacedChain, 200],
  [patterns, 200],
  [apps, 200],
  [lostWorkloads, 200],
  [editedEntries, 100],
  [budgets, 40],
  [sharedRole, 100],
  [clusterStacks, 20],
  [pinnedWorkloads, 100],
  [renamedQueues, 100],
  [lostGateways, 100],
  [lostPolicies, 100],
  [closedSubnets, 50],
  [networkPolicies, 100],
  [balancers, 100],
  [deletedOwners, 100],
  [lostRoom, 100],
  [splitRules, 100],
  [podSettings, 100],
] as const;

async function main(): Promise<void> {
  const wanted = process.argv.slice(2);
  for (const [shape, size] of SHAPES.filter(([{ name }]) => wanted.length === 0 || wanted.includes(name)))
    for (const [mode, settings] of Object.entries<Run>(MODES)) {
      const measure = (count: number): Promise<number> => {
        const run = shape(count);
        const args = settings.args && [...settings.args, ...(run.args ?? []).slice(1)];
        const config = { ...run.config, ...settings.config };
        return cpuMilliseconds({ ...run, ...settings, config, ...(args && { args }) });
      };
      // The first rounds would measure the compiler.
      await measure(size * 4);
      const small = await measure(size);
      const large = await measure(size * 10);
      console.log(
        `${shape.name}, ${mode}: ${size} take ${small.toFixed(0)} ms, ${size * 10} take ${large.toFixed(0)} ms: ${(large / small).toFixed(1)} times`,
      );
    }
}

void main();
