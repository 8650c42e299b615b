import { spawn } from "node:child_process";
import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, openSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { Agent, request } from "node:https";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { freePorts } from "../process";
import { controlPlaneFolder, kwok } from "../toolchain";

const TOKEN = "test-admin-token";
/** Each provider downloads and parses the schema of every API group as it starts, and most tests use only the core one. */
const UNUSED_APIS = [
  "apps/v1",
  "batch/v1",
  "autoscaling/v1",
  "autoscaling/v2",
  "storage.k8s.io/v1",
  "resource.k8s.io/v1",
  "policy/v1",
  "node.k8s.io/v1",
  "certificates.k8s.io/v1",
];

const AUDIT_POLICY = {
  apiVersion: "audit.k8s.io/v1",
  kind: "Policy",
  omitStages: ["RequestReceived"],
  rules: [{ level: "Metadata" }],
};

const VOLUME_CONTROLLERS = "persistentvolume-binder,pvc-protection,pv-protection";

const POD_CONTROLLERS =
  "deployment,replicaset,statefulset,daemonset,endpointslice,serviceaccount,taint-eviction-controller";

export function collectionOf({ apiVersion, kind, metadata: { namespace = undefined } }) {
  const plural = kind.toLowerCase().replace(/cy$/, "cie") + (kind.endsWith("s") ? "es" : "s");
  return `/${apiVersion === "v1" ? "api" : "apis"}/${apiVersion}${namespace ? `/namespaces/${namespace}` : ""}/${plural}`;
}

/** etcd, kube-apiserver and the garbage collector, without which deletes hang. All on loopback. `withRbac` adds the
 * users `viewer` and `guard`, whose names are their tokens, and an audit log. `withPods` adds the scheduler, the
 * controllers of workloads and endpoints, and kwok as a stand-in for the kubelets. */
export async function startApiServer({ withAllApis = false, withRbac = false, withPods = false } = {}) {
  const bin = await controlPlaneFolder();
  const folder = mkdtempSync(join(tmpdir(), "eks-guard-api-"));
  const file = (name, content?) => {
    if (content) writeFileSync(join(folder, name), content);
    return join(folder, name);
  };
  const children = [];
  const kill = () => children.forEach((child) => child.kill("SIGKILL"));
  process.once("exit", kill);
  const start = (program, flags, path = join(bin, program)) => {
    const args = Object.entries(flags).map(([flag, value]) => `--${flag}=${value}`);
    const stdio: any = ["ignore", "ignore", openSync(file(`${program}.log`), "w")];
    children.push(spawn(path, args, { stdio, env: { GOGC: "400", GOMAXPROCS: "1", HOME: folder } }));
  };

  const [clientPort, peerPort, port] = await freePorts(3);
  const [etcd, peer] = [clientPort, peerPort].map((each) => `http://127.0.0.1:${each}`);
  start("etcd", {
    "unsafe-no-fsync": true,
    "data-dir": file("etcd"),
    "listen-client-urls": etcd,
    "advertise-client-urls": etcd,
    "listen-peer-urls": peer,
    "initial-advertise-peer-urls": peer,
    "initial-cluster": `default=${peer}`,
  });
  const key = file(
    "accounts.key",
    generateKeyPairSync("rsa", { modulusLength: 2048 }).privateKey.export({ type: "pkcs1", format: "pem" }),
  );
  start("kube-apiserver", {
    "etcd-servers": etcd,
    "bind-address": "127.0.0.1",
    "advertise-address": "127.0.0.1",
    "secure-port": port,
    "cert-dir": folder,
    "service-account-issuer": "https://127.0.0.1",
    "service-account-key-file": key,
    "service-account-signing-key-file": key,
    "token-auth-file": file(
      "tokens.csv",
      `${TOKEN},admin,admin,system:masters\nviewer,viewer,viewer\nguard,guard,guard\n`,
    ),
    ...(withRbac && {
      "authorization-mode": "RBAC",
      "audit-log-path": file("audit.jsonl"),
      "audit-policy-file": file("audit.json", JSON.stringify(AUDIT_POLICY)),
    }),
    // kwok's watches fail on this etcd with WatchList, and no controller would lift a new node's taint.
    ...(withPods && {
      "feature-gates": "WatchList=false",
      "disable-admission-plugins": "TaintNodesByCondition",
      "allow-privileged": true,
    }),
    "endpoint-reconciler-type": "none",
    "service-cluster-ip-range": "10.96.0.0/16",
    "runtime-config": UNUSED_APIS.map((group) => `${group}=${withAllApis}`).join(),
  });

  let agent;
  /** One call to the API server. A 404 gives undefined. */
  const call = async (method, path, body?, contentType = "application/json") => {
    agent ??= new Agent({ ca: readFileSync(file("apiserver.crt")), keepAlive: true });
    const headers = { authorization: `Bearer ${TOKEN}`, "content-type": contentType };
    const [response] = await once(
      request({ host: "127.0.0.1", port, path, method, agent, headers }).end(body && JSON.stringify(body)),
      "response",
    );
    const answer = await text(response);
    if (response.statusCode === 404) return undefined;
    if (response.statusCode >= 400) throw new Error(`${method} ${path}: ${answer}`);
    return JSON.parse(answer);
  };
  for (
    let tries = 0;
    !(await call("GET", "/api/v1/namespaces/kube-system").catch(() => (agent = undefined)));
    tries++
  ) {
    if (tries === 400)
      throw new Error(`the API server did not start:\n${readFileSync(file("kube-apiserver.log"), "utf8")}`);
    await sleep(250);
  }
  const kubeconfig = {
    "current-context": "test",
    contexts: [{ name: "test", context: { cluster: "test", user: "test" } }],
    clusters: [
      {
        name: "test",
        cluster: { server: `https://127.0.0.1:${port}`, "certificate-authority": file("apiserver.crt") },
      },
    ],
    users: [{ name: "test", user: { token: TOKEN } }],
  };
  const asComponent = {
    kubeconfig: file("kubeconfig", JSON.stringify(kubeconfig)),
    "secure-port": 0,
    "leader-elect": false,
    "kube-api-qps": 500,
    "kube-api-burst": 500,
  };
  const controllers = [
    "garbagecollector,namespace",
    withAllApis && VOLUME_CONTROLLERS,
    withRbac && "clusterrole-aggregation",
    withPods && POD_CONTROLLERS,
  ];
  start("kube-controller-manager", {
    ...asComponent,
    controllers: controllers.filter(Boolean).join(),
    ...(withPods && { "pvclaimbinder-sync-period": "2s" }),
  });
  if (withPods) {
    start("kube-scheduler", asComponent);
    const flags = {
      kubeconfig: asComponent.kubeconfig,
      config: join(__dirname, "kwok-stages.yaml"),
      "manage-all-nodes": true,
      "node-lease-duration-seconds": 0,
      cidr: "10.0.0.1/16",
    };
    start("kwok", flags, await kwok());
  }

  const namespaces = new Map();
  return {
    port,
    agent,
    call,
    /** Calls `onEvent` for each object of a collection and each change to one. Returns what stops it. */
    async watch(path, onEvent) {
      const headers = { authorization: `Bearer ${TOKEN}` };
      const watching = request({ host: "127.0.0.1", port, path: `${path}?watch=true`, agent, headers }).end();
      const [response] = await once(watching, "response");
      let isStopped = false;
      createInterface({ input: response })
        .on("line", (line) => isStopped || onEvent(JSON.parse(line)))
        .on("error", () => undefined);
      return () => {
        if (response.complete)
          throw new Error(`the watch of ${path} ended early, so it may have missed a change`);
        isStopped = true;
        watching.destroy();
      };
    },
    /** What the audit log has of the pack's requests. */
    requestsOfPack: () =>
      readFileSync(file("audit.jsonl"), "utf8")
        .split("\n")
        .filter((line) => line.includes('"userAgent":"eks-guard"'))
        .map((line) => JSON.parse(line)),
    /** Creates an object, whose kind has a regular plural, behind Pulumi's back. */
    create: (object) => call("POST", collectionOf(object), object),
    ensureNamespace(name) {
      if (!namespaces.has(name))
        namespaces.set(name, call("POST", "/api/v1/namespaces", { metadata: { name } }));
      return namespaces.get(name);
    },
    certificate: readFileSync(file("apiserver.crt"), "utf8"),
    key: readFileSync(file("apiserver.key"), "utf8"),
    async stop() {
      agent.destroy();
      kill();
      await Promise.all(children.map((child) => once(child, "exit")));
      rmSync(folder, { recursive: true, force: true });
    },
  };
}
