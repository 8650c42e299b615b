// npm run bench:live -- [<pods> ...]
// Times a preview that deletes a ConfigMap, with and without the live cluster, on a real API server.
import { join } from "node:path";
import { program } from "../tests/cluster/live.programs";
import { kubeconfig } from "../tests/support/building-blocks";
import { limiter, succeeded } from "../tests/support/process";
import { TestStack } from "../tests/support/stack";
import { clusterTier } from "../tests/support/tiers";
import { currentCli } from "../tests/support/toolchain";
import { usageOf } from "./timed-preview";

const ROUNDS = 3;
const PODS_PER_APP = 4;

/** The worst case: the API server cannot leave out an operator's pods, as it does a Deployment's. */
function appOf(index: number): object[] {
  const name = `app-${index}`;
  const labels = { app: name };
  const env = Array.from({ length: 10 }, (_, at) => ({
    name: `SETTING_${at}`,
    value: "a value of a usual length",
  }));
  const container = {
    name: "app",
    image: "app:1",
    env,
    envFrom: [{ configMapRef: { name } }],
    ports: [{ containerPort: 80 }],
  };
  const spec = { containers: [container] };
  const template = { metadata: { labels }, spec };
  const pods = Array.from({ length: PODS_PER_APP }, (_, at) => ({
    apiVersion: "v1",
    kind: "Pod",
    metadata: { name: `${name}-${at}`, namespace: "default", labels },
    spec,
  }));
  const metadata = { name, namespace: "default" };
  return [
    {
      apiVersion: "apps/v1",
      kind: "Deployment",
      metadata,
      spec: { selector: { matchLabels: labels }, template },
    },
    ...pods,
  ];
}

async function main(): Promise<void> {
  const sizes = process.argv.length > 2 ? process.argv.slice(2).map(Number) : [1000, 10_000];
  const tier = {
    ...(await clusterTier(currentCli, { withAllApis: true })),
    runner: undefined,
    isTimed: true,
  };
  const stack = await TestStack.create(tier);
  const text = kubeconfig({
    server: `https://127.0.0.1:${tier.api.port}`,
    "certificate-authority-data": tier.ca,
  });
  await stack.deploy(program("objects", text, "ConfigMap", ["unused", "app-0"]));
  await tier.api.create({
    apiVersion: "v1",
    kind: "ServiceAccount",
    metadata: { name: "default", namespace: "default" },
  });
  const pidFile = join(stack.root, "pack.pid");

  async function measure(readsCluster: boolean, kept: string[]) {
    let usage = { peakMegabytes: 0, cpuSeconds: 0 };
    const watch = setInterval(() => (usage = usageOf(pidFile) ?? usage), 20);
    const start = performance.now();
    const result = await stack.preview(program("objects", text, "ConfigMap", kept), {
      readsCluster,
      env: { STAND_IN_PID_FILE: pidFile },
    });
    clearInterval(watch);
    // A cluster that was not read would make it fast for the wrong reason.
    if (
      result.output.includes("eks-guard: ") ||
      result.findings.length !== Number(readsCluster && !kept.includes("app-0"))
    )
      throw new Error(result.output);
    if (kept.includes("app-0")) succeeded(result);
    return { seconds: (performance.now() - start) / 1000, ...usage };
  }

  const inTurn = limiter(16);
  let apps = 0;
  for (const pods of sizes) {
    const objects = Array.from({ length: pods / PODS_PER_APP - apps }, () => appOf(apps++)).flat();
    await Promise.all(objects.map((object) => inTurn(() => tier.api.create(object))));
    for (const [title, kept] of Object.entries({
      "an unused ConfigMap": ["app-0"],
      "one in use": ["unused"],
    })) {
      const rounds = [];
      for (let round = 0; round < ROUNDS; round++)
        rounds.push([await measure(false, kept), await measure(true, kept)]);
      const added = (key: string): string =>
        rounds
          .map(([off, on]) => on[key] - off[key])
          .sort((a, b) => a - b)
          .at(Math.floor(ROUNDS / 2))
          .toFixed(1);
      console.log(
        `${pods} pods, ${apps} Deployments, ${title}: ${added("seconds")} s, ${added("cpuSeconds")} s of the pack's CPU and ${added("peakMegabytes")} MB more`,
      );
    }
  }
  stack.remove();
  await tier.stop();
}

void main();
