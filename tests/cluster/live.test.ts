// The live cluster as a source, on a real API server with RBAC and an audit log. The test plays Argo CD.
import { readdirSync, readFileSync, statSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import test from "ava";
import { load, loadAll } from "js-yaml";
import { connect } from "../../policies/run/cluster-connection";
import { declared, deployment, manifest } from "../evaluation/fixtures";
import { admin, kubeconfig, mapRoles, nodeMapping, roleArn } from "../support/building-blocks";
import { collectionOf } from "../support/cluster/api-server";
import { eksGuard, reportIn } from "../support/command";
import { openProject } from "../support/example";
import { eventually, isRunning, listenOnLoopback, ROOT } from "../support/process";
import { refusedHosts } from "../support/refusing-proxy";
import { k8sProvider, replay } from "../support/replay";
import { TestStack } from "../support/stack";
import { clusterTierFor, quickTier } from "../support/tiers";
import { currentCli } from "../support/toolchain";
import { assertFindings, assertPasses, assertWarnings, printedBy } from "../support/verdict";
import { program } from "./live.programs";

const RULE = "live-cluster-readable";
const PLANTED = "planted-value";
const tier = clusterTierFor(test, undefined, { withAllApis: true, withRbac: true }).then((each) => ({
  ...each,
  readsCluster: true,
}));

let api;
let server;
let kubeconfigOf;
let example;

const bind = (name, role) =>
  api.create({
    apiVersion: "rbac.authorization.k8s.io/v1",
    kind: "ClusterRoleBinding",
    metadata: { name },
    roleRef: { apiGroup: "rbac.authorization.k8s.io", kind: "ClusterRole", name: role },
    subjects: [{ kind: "User", name }],
  });

const APPS: any[] = loadAll(readFileSync(join(ROOT, "examples", "argo-cd", "payments.yaml"), "utf8"));

/** What kubectl and Argo CD leave on an object: a copy of all that they applied. */
const asApplied = (object) => ({
  ...object,
  metadata: {
    ...object.metadata,
    annotations: {
      ...object.metadata.annotations,
      "argocd.argoproj.io/tracking-id": `payments:/${object.kind}:payments/${object.metadata.name}`,
      "kubectl.kubernetes.io/last-applied-configuration": JSON.stringify(object),
    },
  },
});

test.before(async () => {
  const { ca, ...rest } = await tier;
  api = rest.api;
  server = `https://127.0.0.1:${api.port}`;
  kubeconfigOf = (user?, entry = {}) =>
    kubeconfig({ server, "certificate-authority-data": ca, ...entry }, user);
  await api.create(load(readFileSync(join(ROOT, "config", "cluster-role.yaml"), "utf8")));
  await Promise.all([bind("viewer", "view"), bind("guard", "eks-guard")]);

  example = await TestStack.create(await tier);
  const entry = openProject(example, "argo-cd", "");
  example.write("Pulumi.yaml", "name: infra\nruntime: nodejs\n");
  const exec = {
    apiVersion: "client.authentication.k8s.io/v1beta1",
    command: "aws",
    args: ["eks", "get-token"],
  };
  const settings = [
    "account=111122223333",
    "issuer=oidc.eks.us-west-2.amazonaws.com/id/ABC",
    `kubeconfig=${example.write("kubeconfig", kubeconfigOf({ exec }))}`,
  ];
  await example.must("config", "set-all", ...settings.map((setting) => `--plaintext=${setting}`));
  await example.deploy(entry);
  for (const object of APPS) await api.create(asApplied(object));
  const inPayments = (kind, name, body) =>
    asApplied({ apiVersion: "v1", kind, metadata: { name, namespace: "payments" }, ...body });
  await api.create(inPayments("ConfigMap", "kube-root-ca.crt", {}));
  await api.create(inPayments("Secret", "theirs", { stringData: { password: PLANTED } }));
  await api.create(inPayments("ConfigMap", "theirs", { data: { password: PLANTED } }));
  const container = {
    name: "job",
    image: "job:1",
    env: [{ name: "TOKEN", value: "planted-in-a-pod" }],
    envFrom: [{ secretRef: { name: "bank-login" } }],
  };
  await api.create(
    inPayments("Pod", "bare", { spec: { serviceAccountName: "ledger", containers: [container] } }),
  );
});
test.after.always(() => example?.remove());

/** Previews the example with a part of its program taken out. */
function previewWithout(pattern, options = {}) {
  const entry = openProject(example, "argo-cd", "");
  example.write("Pulumi.yaml", "name: infra\nruntime: nodejs\n");
  example.write("index.ts", readFileSync(join(example.folder, "index.ts"), "utf8").replace(pattern, ""));
  return example.preview(entry, options);
}

const BY_ARGO = 'deployed by Argo CD application "payments"';
const NO_SECRET = /new k8s.core.v1.Secret.*/;

test.serial("examples/argo-cd: a routine preview makes no request", async (t) => {
  const result = await previewWithout("");
  assertPasses(t, result);
  assertWarnings(t, result, {});
  t.deepEqual(api.requestsOfPack(), []);
});

for (const [title, pattern, policy, expected] of [
  [
    "the namespace",
    /const namespace = [^]*new k8s.core.v1.Secret.*/,
    "k8s-data-not-lost",
    `This update deletes Namespace "payments", which holds PersistentVolumeClaim "ledger" (100Gi), ${BY_ARGO}`,
  ],
  [
    "the role",
    /new aws.iam.Role.*/,
    "workloads-keep-dependencies",
    `Deployment "ledger" in namespace "payments" (${BY_ARGO})`,
  ],
  ["the Secret", NO_SECRET, "workloads-keep-dependencies", 'Pod "bare" in namespace "payments"'],
  [
    "the CRD",
    /new CustomResourceDefinition.*/,
    "k8s-data-not-lost",
    `Backup "nightly" in namespace "payments" (${BY_ARGO})`,
  ],
] as const)
  test.serial(`examples/argo-cd: ${title} cannot go under the app`, async (t) => {
    const result = await previewWithout(pattern);
    t.true(assertFindings(t, result, { [policy]: /Cause/ }));
    assertWarnings(t, result, {});
    t.true(printedBy(result).includes(expected), result.output);
  });

test.serial("with the policy off there is no request, and today's warning", async (t) => {
  const before = api.requestsOfPack().length;
  assertWarnings(
    t,
    await previewWithout(/new CustomResourceDefinition.*/, { config: { [RULE]: "disabled" } }),
    {
      "k8s-data-not-lost": /The cluster was not checked/,
    },
  );
  t.is(api.requestsOfPack().length, before);
});

test.serial("no value of a pod, a Secret or a ConfigMap is in a file of the stack", (t) => {
  const files = readdirSync(example.root, { recursive: true })
    .filter((name) => !`${name}`.startsWith("node_modules"))
    .map((name) => join(example.root, `${name}`))
    .filter((path) => statSync(path).isFile());
  t.true(
    files.some((path) => readFileSync(path, "utf8").includes('Pod \\"bare\\"')),
    "the event logs are among them",
  );
  t.deepEqual(
    files.filter((path) => readFileSync(path, "utf8").includes("planted-")),
    [],
  );
});

/** In this process, so that the answers can be seen. The stack has these objects, and deletes them. */
async function deleting(token, ...objects) {
  const answers = [];
  const spying = async (...login: Parameters<typeof connect>) => {
    const send = await connect(...login);
    return (request) => send(request).then((answer) => (answers.push(answer), answer));
  };
  const provider = k8sProvider({ kubeconfig: kubeconfigOf({ token }) });
  const { outcomes } = await replay({
    deployed: [provider, ...objects.map(declared)],
    program: [provider],
    cluster: { connect: spying },
  });
  return {
    outcomes,
    said: outcomes.map(({ rule, status }) => `${rule} ${status}`),
    sent: JSON.stringify(answers),
  };
}

const PAYMENTS = manifest("v1", "Namespace", "payments");
const BANK_LOGIN = manifest("v1", "Secret", "bank-login", { metadata: { namespace: "payments" } });

test.serial(
  "the data of a Secret or a ConfigMap is never sent, though an annotation has a copy",
  async (t) => {
    const { said, sent } = await deleting("test-admin-token", PAYMENTS);
    t.deepEqual(said, ["k8s-data-not-lost reported"]);
    t.true(sent.includes('"theirs"'));
    for (const value of [PLANTED, Buffer.from(PLANTED).toString("base64")]) t.false(sent.includes(value));
  },
);

test.serial("with the view role it judges what it can, and says once what it could not list", async (t) => {
  t.deepEqual((await deleting("viewer", BANK_LOGIN)).said, ["workloads-keep-dependencies reported"]);
  const { said, outcomes } = await deleting(
    "viewer",
    PAYMENTS,
    manifest("storage.k8s.io/v1", "StorageClass", "gp3"),
  );
  t.deepEqual(said, ["k8s-data-not-lost reported", `${RULE} warned`]);
  t.regex(outcomes[1].fix, /\{"apiGroups":\[""\],"resources":\[.*"secrets".*\],"verbs":\["list"\]\}/);
});

test.serial("the ClusterRole that ships is enough for all but the rest of a namespace", async (t) => {
  const classes = [
    ["storage.k8s.io/v1", "StorageClass"],
    ["networking.k8s.io/v1", "IngressClass"],
    ["scheduling.k8s.io/v1", "PriorityClass"],
  ];
  const unused = [
    manifest("v1", "Service", "web"),
    ...classes.map(([version, kind]) => manifest(version, kind, "old")),
  ];
  t.deepEqual((await deleting("guard", ...unused)).said, []);
  t.deepEqual((await deleting("guard", PAYMENTS)).said, ["k8s-data-not-lost reported", `${RULE} warned`]);
});

test.serial(
  "a Namespace that the cluster shows to be empty goes in silence, also in the update",
  async (t) => {
    const stack = await TestStack.for(t, tier);
    await stack.deploy(program("objects", kubeconfigOf(), "Namespace", ["empty"]));
    const result = await stack.up(program("objects", kubeconfigOf(), "Namespace", []));
    assertPasses(t, result);
    assertWarnings(t, result, {});
    t.is(await api.call("GET", "/api/v1/namespaces/empty"), undefined);
  },
);

const AWS_AUTH = "/api/v1/namespaces/kube-system/configmaps/aws-auth";
const [OPS, CI] = ["ops", "ci"].map((name) => admin(name));

test.serial(
  "aws-auth: a write that drops someone else's mapping is blocked, and the printed one fixes it",
  async (t) => {
    const stack = await TestStack.for(t, tier);
    const mapped = (...mappings) => program("mapped", kubeconfigOf(), mappings);
    await stack.deploy(mapped(OPS));
    const data = { mapRoles: mapRoles(OPS, nodeMapping(roleArn("karpenter"))) };
    await api.call("PATCH", `${AWS_AUTH}?fieldManager=eksctl`, { data }, "application/merge-patch+json");
    const dropped = { "aws-auth-keeps-nodes": /role\/karpenter/ };
    const blocked = await stack.preview(mapped(OPS, CI));
    t.true(assertFindings(t, blocked, dropped));
    t.true(assertFindings(t, await stack.upWithoutPreview(mapped(OPS, CI)), dropped));
    const { rolearn, ...rest } = JSON.parse(/add (\{.*\}) to mapRoles/.exec(printedBy(blocked))[1]);
    assertPasses(t, await stack.up(mapped(OPS, CI, { roleArn: rolearn, ...rest })));
    t.regex((await api.call("GET", AWS_AUTH)).data.mapRoles, /role\/ci[^]*role\/karpenter/);
    await api.call("DELETE", AWS_AUTH);
  },
);

test.serial("aws-auth: replacing a map that was deleted by hand is a repair, with no refresh", async (t) => {
  const stack = await TestStack.for(t, tier);
  const mapped = (...mappings) => program("mapped", kubeconfigOf(), mappings, false);
  await stack.deploy(mapped(OPS));
  t.true(assertFindings(t, await stack.preview(mapped(OPS, CI)), { "aws-auth-not-replaced": /role\/ci/ }));
  await api.call("DELETE", AWS_AUTH);
  const repair = await stack.up(mapped(OPS, CI));
  assertPasses(t, repair);
  assertWarnings(t, repair, {});
  t.regex((await api.call("GET", AWS_AUTH)).data.mapRoles, /role\/ci/);
});

test.serial(
  "a release's upgrade is blocked if the API server's dry run refuses it, as the upgrade does",
  async (t) => {
    const stack = await TestStack.for(t, tier);
    const service = (...ports) =>
      manifest("v1", "Service", "front", { metadata: { namespace: "default" }, spec: { ports } });
    const release = (object) => program("release", kubeconfigOf(), object);
    await stack.deploy(release(service({ port: 80 })));
    const named = await stack.preview(
      release(service({ name: "http", port: 80 }, { name: "tls", port: 443 })),
    );
    assertPasses(t, named);
    assertWarnings(t, named, {});
    const unnamed = release(service({ port: 80 }, { port: 443 }));
    t.true(assertFindings(t, await stack.preview(unnamed), { "helm-upgrade-safe": /spec\.ports invalid/ }));
    t.is((await api.call("GET", "/api/v1/namespaces/default/services/front")).spec.ports.length, 1);
    t.regex((await stack.upWithoutPreview(unnamed, { pack: false })).output, /Required value/);
  },
);

test.serial(
  "audit --live lists what runs with no Secret or class, through this machine's kubeconfig",
  async (t) => {
    const audit = async (...flags) => {
      const { stdout, exitCode } = await eksGuard(["audit", "--format=json", ...flags, "export.json"], {
        cwd: example.folder,
        env: example.env,
      });
      return { exitCode, ...reportIn(t, stdout).stacks[0] };
    };
    const exported = JSON.parse((await example.must("stack", "export")).stdout);
    const exec = { apiVersion: "client.authentication.k8s.io/v1beta1", command: "touch", args: ["ran"] };
    exported.deployment.resources.find(
      ({ type }) => type === "pulumi:providers:kubernetes",
    ).inputs.kubeconfig = kubeconfigOf({ exec });
    example.write("export.json", exported);
    const inDefault = { metadata: { namespace: "default" } };
    await api.create({
      ...deployment("orphan", {}, { envFrom: [{ secretRef: { name: "gone" } }] }),
      metadata: { name: "orphan", namespace: "default" },
    });
    const defaultBackend = { service: { name: "front", port: { number: 80 } } };
    await api.create(
      manifest("networking.k8s.io/v1", "Ingress", "edge", {
        ...inDefault,
        spec: { ingressClassName: "nginx", defaultBackend },
      }),
    );

    t.deepEqual((await audit()).outcomes, []);
    t.like(
      await audit("--live"),
      { exitCode: 2, result: "could-not-check" },
      "this machine has no context yet",
    );
    example.signInTo([server]);
    const { outcomes } = await audit("--live");
    t.deepEqual(
      outcomes
        .map(
          ({ consequence }) =>
            /has no (\w+ "\w+"), which (\w+ "\w+")/.exec(consequence)?.slice(1) ?? consequence,
        )
        .sort(),
      [
        ['IngressClass "nginx"', 'Ingress "edge"'],
        ['Secret "gone"', 'Deployment "orphan"'],
      ],
    );
    t.false(readdirSync(example.folder).includes("ran"), "a kubeconfig in an export is never run");
  },
);

test.serial("once the app has gone, the same removals are silent", async (t) => {
  for (const object of [...APPS, manifest("v1", "Pod", "bare", { metadata: { namespace: "payments" } })])
    await api.call("DELETE", `${collectionOf(object)}/${object.metadata.name}?gracePeriodSeconds=0`);
  const result = await previewWithout(/new (?:k8s.core.v1.Secret|CustomResourceDefinition).*/g);
  assertPasses(t, result);
  assertWarnings(t, result, {});
});

test.serial("the audit log has only gets, lists and dry runs of all that", (t) => {
  const requests = api.requestsOfPack();
  const kindOf = ({ verb, requestURI }) => (requestURI.endsWith("?dryRun=All") ? "dry run" : verb);
  t.deepEqual([...new Set(requests.map(kindOf))].sort(), ["dry run", "get", "list"]);
  const withData = requests.filter(({ objectRef }) =>
    ["secrets", "configmaps"].includes(objectRef?.resource),
  );
  t.deepEqual(
    [
      ...new Set(
        withData
          .filter(({ requestURI }) => !requestURI.includes("includeObject=None"))
          .map(({ requestURI }) => requestURI),
      ),
    ],
    [AWS_AUTH],
  );
});

// A stand-in plays the provider here, since the real one would fail in the same way.
const standIns = quickTier(currentCli).then((each) => ({ ...each, readsCluster: true }));
const script = (text) => ({
  exec: {
    apiVersion: "client.authentication.k8s.io/v1beta1",
    command: "sh",
    args: ["-c", `echo $$ >plugin.pid; ${text}`],
  },
});
const silent = createServer((socket) => socket.on("error", () => undefined).unref()).unref();

for (const [title, kubeconfigFor, cause] of [
  ["cannot be reached", () => kubeconfigOf(undefined, { server: "https://127.0.0.1:1" }), /ECONNREFUSED/],
  [
    "is not on loopback, and the proxy refuses it",
    () => kubeconfigOf(undefined, { server: "https://cluster.invalid" }),
    /could not be reached/,
  ],
  [
    "hangs",
    async () => kubeconfigOf(undefined, { server: `https://127.0.0.1:${await listenOnLoopback(silent)}` }),
    /did not answer in 5 s/,
  ],
  ["refuses the token", () => kubeconfigOf({ token: "wrong" }), /401/],
  [
    "has a plugin that fails",
    () => kubeconfigOf(script("echo planted-error >&2; exit 1")),
    /signing in failed/,
  ],
  [
    "has a plugin that hangs",
    () => kubeconfigOf(script("sleep 600 & echo $! >plugin.pid; wait")),
    /did not finish in 10 s/,
  ],
  [
    "has a plugin that prompts",
    () => kubeconfigOf(script("read code </dev/tty || read code || exit 1")),
    /signing in failed/,
  ],
] as const)
  test.serial(`a cluster that ${title} costs one warning, and blocks nothing`, async (t) => {
    const stack = await TestStack.for(t, standIns);
    const text = await kubeconfigFor();
    await stack.deploy(program("objects", text, "ConfigMap", ["first", "second"]));
    const result = await stack.preview(program("objects", text, "ConfigMap", []));
    assertPasses(t, result);
    assertWarnings(t, result, { [RULE]: cause });
    t.is(new Set(result.output.match(/eks-guard: .*/g)).size, 1);
    t.notRegex(result.output, /planted-error/);
    if (title.includes("proxy")) t.true(refusedHosts.includes("cluster.invalid:443"));
    if (title.includes("plugin")) {
      const pid = Number(readFileSync(join(stack.folder, "plugin.pid"), "utf8"));
      t.true(await eventually(() => !isRunning(pid), 5));
    }
  });

test.serial("a cluster that cannot be read does not block the repair of aws-auth", async (t) => {
  const stack = await TestStack.for(t, standIns);
  const mapped = program("mapped", kubeconfigOf({ token: "wrong" }), [OPS], false);
  await stack.deploy(mapped);
  await stack.editState((resources) => (resources.at(-1).pendingReplacement = true));
  const result = await stack.up(mapped);
  assertPasses(t, result);
  assertWarnings(t, result, { [RULE]: /401/ });
});
