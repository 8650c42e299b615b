import { rootCertificates } from "node:tls";
import { startApiServer } from "./cluster/api-server";
import { startTenantProxy } from "./cluster/tenant-proxy";
import { currentCli, everydayCli, kubernetesProviderFolder } from "./toolchain";

/** Any certificate will do where nothing connects. */
export const SOME_CA = Buffer.from(rootCertificates[0]).toString("base64");

/** The real CLI and SDKs, with every provider plugin stood in for. */
export async function standInTier(cli = everydayCli) {
  return { cli: await cli(), server: "https://127.0.0.1:1", ca: SOME_CA, pluginFolders: [] };
}

/** CLI 3.277, the real Kubernetes provider and a real API server. Only AWS is stood in for. */
export async function clusterTier() {
  const api = await startApiServer();
  const proxy = await startTenantProxy(api);
  return {
    cli: await currentCli(),
    server: proxy.url,
    ca: Buffer.from(api.certificate).toString("base64"),
    pluginFolders: [await kubernetesProviderFolder()],
    api,
    async stop() {
      proxy.stop();
      await api.stop();
    },
  };
}

/** One cluster tier for an ava test file. */
export function clusterTierFor(test) {
  const tier = clusterTier();
  test.after.always(async () => (await tier).stop());
  return tier;
}
