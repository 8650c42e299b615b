// `eks-guard up --verify`, on a real API server. No kubelet runs there, so the test writes each status itself.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import test from "ava";
import { deployment, manifest, SERVICE, webhook } from "../evaluation/fixtures";
import { kubeconfig } from "../support/building-blocks";
import { collectionOf } from "../support/cluster/api-server";
import { eksGuard, reportIn } from "../support/command";
import { StackOnDisk, withLanguageHost } from "../support/on-disk/stack";
import { ROOT } from "../support/process";
import { clusterTierFor } from "../support/tiers";

const tier = clusterTierFor(test, undefined, { withAllApis: true });

const PROGRAM = `
const { Provider } = require("@pulumi/kubernetes/provider");
const { Deployment } = require("@pulumi/kubernetes/apps/v1/deployment");
const { kubeconfig, own } = require("./wants.json");
const provider = new Provider("k8s", { kubeconfig });
for (const object of own) new Deployment(object.metadata.name, object, { provider });
`;

const NODE = manifest("v1", "Node", "worker");
const WEB = deployment("web");
const SLICE = manifest("discovery.k8s.io/v1", "EndpointSlice", "web", {
  metadata: { labels: { "kubernetes.io/service-name": "web" } },
  addressType: "IPv4",
  endpoints: [{ addresses: ["10.0.0.1"], conditions: { ready: true } }],
});
const HOOK = webhook({ name: "gate.example.com", sideEffects: "None", admissionReviewVersions: ["v1"] });
const own = (name) => ({
  ...deployment(name),
  metadata: { name, namespace: "shop", annotations: { "pulumi.com/skipAwait": "true" } },
});

let api;
let disk;
let wants;

const pathOf = (object) => `${collectionOf(object)}/${object.metadata.name}`;
const patch = (path, body) => api.call("PATCH", path, body, "application/merge-patch+json");
const setPods = (object, readyReplicas, more = {}) =>
  patch(`${pathOf(object)}/status`, { status: { replicas: 1, updatedReplicas: 1, readyReplicas, ...more } });

async function setHealth(isWell) {
  await patch(`${pathOf(NODE)}/status`, {
    status: { conditions: [{ type: "Ready", status: isWell ? "True" : "Unknown" }] },
  });
  await setPods(WEB, Number(isWell));
  await patch(pathOf(SLICE), { endpoints: [{ ...SLICE.endpoints[0], conditions: { ready: isWell } }] });
}

test.before(async () => {
  const { ca, ...rest } = await tier;
  api = rest.api;
  await api.ensureNamespace("shop");
  for (const object of [NODE, WEB, deployment("never-ready"), SERVICE, SLICE, HOOK]) await api.create(object);
  wants = {
    kubeconfig: kubeconfig({ server: `https://127.0.0.1:${api.port}`, "certificate-authority-data": ca }),
    own: [own("kept"), own("old")],
  };
  disk = await StackOnDisk.deploy(withLanguageHost(tier), wants, PROGRAM);
  await setPods(own("old"), 1);
});
test.beforeEach(() => setHealth(true));
test.after.always(() => disk?.stack.remove());

/** `meanwhile` runs once the update has ended. */
async function up(t, minutes, meanwhile: () => unknown = () => undefined) {
  const args = [
    join(ROOT, "dist", "cli", "main.js"),
    "up",
    "--format=json",
    "--verify",
    `--verify-timeout=${minutes}`,
    "--",
    "--yes",
  ];
  const child = spawn(process.execPath, args, {
    cwd: disk.stack.folder,
    env: disk.stack.env,
    timeout: 300_000,
  });
  let output = "";
  let acted;
  child.stderr.on("data", (bytes) => {
    output += bytes;
    if (output.includes("eks-guard: waiting")) acted ??= meanwhile();
  });
  const [stdout, [exitCode]] = await Promise.all([text(child.stdout), once(child, "close")]);
  await acted;
  return { exitCode, output, ...reportIn(t, stdout).verification };
}

test.serial("what the update removes on purpose, and what was never healthy, is no fault", async (t) => {
  disk.wants({ ...wants, own: [own("kept")] });
  const { exitCode, result, output } = await up(t, 1);
  t.deepEqual([exitCode, result], [0, "healthy"], output);
});

test.serial("it names what does not come back, and exits 3", async (t) => {
  const { exitCode, unhealthy, output } = await up(t, 0.15, () => setHealth(false));
  t.is(exitCode, 3, output);
  t.deepEqual(
    unhealthy.map((line) => line.split(":")[0]),
    [
      "The cluster",
      'Node "worker"',
      'Deployment "shop/web"',
      'Service "shop/web"',
      'ValidatingWebhookConfiguration "gate"',
    ],
  );
});

test.serial("it waits for what comes back", async (t) => {
  const { exitCode, output } = await up(t, 2, async () => {
    await setHealth(false);
    await new Promise((resolve) => setTimeout(resolve, 8000));
    await setHealth(true);
  });
  t.is(exitCode, 0, output);
});

test.serial(
  "a rollout that is stuck behind its old pods is unhealthy, and so is an object that has gone",
  async (t) => {
    const { exitCode, unhealthy } = await up(t, 0.15, async () => {
      await setPods(WEB, 1, { replicas: 2 });
      await api.call("DELETE", pathOf(SERVICE));
    });
    t.deepEqual(
      [exitCode, unhealthy],
      [3, ['Deployment "shop/web": its rollout has 0 of 1 new pods ready', 'Service "shop/web": it is gone']],
    );
  },
);

test.serial("a destroy is verified on the cluster that it leaves", async (t) => {
  const { folder: cwd, env } = disk.stack;
  const args = ["destroy", "--format=json", "--verify-timeout=1", "--", "--yes"];
  const { exitCode, stdout, output } = await eksGuard(args, { cwd, env });
  t.is(exitCode, 0, output);
  t.like(reportIn(t, stdout), { update: "done", verification: { result: "healthy" } });
});
