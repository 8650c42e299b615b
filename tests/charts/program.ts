import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { k8s, kubeconfig, provider, pulumi } from "../support/building-blocks";

/** `charts` has the folder of each release's chart, by the release's name. */
export function program(charts: Record<string, string>) {
  const on = provider({
    kubeconfig: kubeconfig({ server: `https://127.0.0.1:${process.env.TEST_API_PORT}` }),
  });
  for (const [name, chart] of Object.entries(charts)) {
    const valueYamlFiles = [join(dirname(chart), "values.yaml")]
      .filter(existsSync)
      .map((path) => new pulumi.asset.FileAsset(path));
    // No pod runs here, so a hook would never end. The provider takes these two for "no hooks".
    const noWait = { skipAwait: true, disableWebhooks: true, disableCRDHooks: true };
    new k8s.helm.v3.Release(
      name,
      { name, namespace: name, createNamespace: true, chart, valueYamlFiles, ...noWait },
      { provider: on },
    );
  }
}
