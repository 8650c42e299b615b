import { X509Certificate } from "node:crypto";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import test from "ava";
import fc from "fast-check";
import { dump } from "js-yaml";
import { kubeconfigObject } from "../support/building-blocks";
import { run } from "../support/process";
import { eksCluster, k8sProvider, replay } from "../support/replay";
import { clusterTierFor } from "../support/tiers";
import { controlPlaneFolder } from "../support/toolchain";

const tier = clusterTierFor(test);
const CA = "certificate-authority-data";
const mostly = (usual, ...others) =>
  fc.oneof(
    { arbitrary: fc.constant(usual), weight: 6 },
    { arbitrary: fc.constantFrom(...others), weight: 1 },
  );

function kubeconfigs(server, pem, caFile) {
  const good = btoa(pem);
  const working = [
    good,
    good.replace(/.{64}/g, "$&\r\n"),
    btoa(`ours\n${pem}`),
    btoa(pem.replaceAll("\n", "\r\n")),
    `${good}\n`,
  ];
  const broken = [
    undefined,
    null,
    "",
    "undefined",
    "null",
    pem,
    btoa(good),
    { data: good },
    good.replace(/.{64}/, "$& "),
    good.slice(0, -1),
    btoa(pem.replace(/\n./g, "\nA").slice(0, 700)),
    new X509Certificate(pem).raw.toString("base64"),
  ];
  const spellings = [
    JSON.stringify,
    (config) => JSON.stringify(config, undefined, "\t"),
    dump,
    (config) => `\ufeff# ours\n---\n${dump(config, { sortKeys: true })}`.replaceAll("\n", "\r\n"),
    (config) => `${dump(config).replace(": false", ": no")}---\n[`,
  ];
  return fc
    .record({
      data: fc.oneof(fc.constantFrom(...working), fc.constantFrom(...broken)),
      key: mostly(CA, "certificateAuthorityData", "Certificate-Authority-Data"),
      file: mostly(undefined, caFile),
      insecure: mostly(undefined, false, "false", "true"),
      spare: mostly(
        { name: "spare", cluster: {} },
        { name: "main" },
        { name: "spare", cluster: { [CA]: "!" } },
        { name: 7 },
      ),
      top: mostly(
        {},
        { kind: "config" },
        { kind: undefined, apiVersion: undefined },
        { apiVersion: "v2" },
        { "current-context": "gone" },
      ),
      spell: fc.constantFrom(...spellings),
    })
    .map(({ data, key, file, insecure, spare, top, spell }) => {
      const config = kubeconfigObject({
        server,
        [CA]: undefined,
        [key]: data,
        "certificate-authority": file,
        "insecure-skip-tls-verify": insecure,
      });
      return spell(JSON.parse(JSON.stringify({ ...config, clusters: [...config.clusters, spare], ...top })));
    });
}

test("on generated kubeconfigs, the pack passes exactly those with which kubectl verifies the server", async (t) => {
  const { api } = await tier;
  const folder = mkdtempSync(join(tmpdir(), "eks-guard-kubectl-"));
  t.teardown(() => rmSync(folder, { recursive: true }));
  const caFile = join(folder, "ca.pem");
  const file = join(folder, "kubeconfig");
  writeFileSync(caFile, api.certificate);
  const server = `https://127.0.0.1:${api.port}`;
  const cluster = eksCluster({}, { outputs: { endpoint: server, certificateAuthority: { data: "known" } } });
  const kubectl = join(await controlPlaneFolder(), "kubectl");

  let connected = 0;
  const samples = fc.sample(kubeconfigs(server, api.certificate, caFile), { seed: 20261225, numRuns: 300 });
  for (const kubeconfig of samples) {
    writeFileSync(file, kubeconfig);
    // KUBERNETES_MASTER keeps a kubeconfig with no usable cluster from falling back to another port.
    const env = { HOME: folder, KUBERNETES_MASTER: "https://127.0.0.1:1" };
    const { exitCode, output } = await run(kubectl, ["--kubeconfig", file, "get", "--raw", "/version"], {
      env,
    });
    const { text } = await replay({
      only: "kubeconfig-has-ca",
      deployed: [cluster],
      program: [cluster, k8sProvider({ kubeconfig })],
    });
    t.is(text === "", exitCode === 0, `${output}\n${text}\n${kubeconfig}`);
    if (exitCode === 0) connected++;
  }
  t.true(connected > 50 && connected < 250, `${connected} of ${samples.length} connected`);
});
