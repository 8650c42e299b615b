import { join } from "node:path";
import { rootCertificates } from "node:tls";
import { startApiServer } from "./cluster/api-server";
import { startTenantProxy } from "./cluster/tenant-proxy";
import { currentCli, everydayCli, helmFolder, kubernetesProviderFolder } from "./toolchain";

/** Any certificate will do where nothing connects. */
export const SOME_CA = Buffer.from(rootCertificates[0]).toString("base64");

const QUICK_START = join(__dirname, "quick-start.cjs");

/** The stand-in tier, with the runner stood in for too. */
export const quickTier = async (cli?) => ({ ...(await standInTier(cli)), runner: QUICK_START });

/** For the tests that a passphrase is no part of. */
export const withVault = async (tier) => ({ ...(await tier), hasVault: true });
export const withPassphrase = async (tier) => ({ ...(await tier), hasVault: false });

/** The real CLI and SDKs, with every provider plugin stood in for. */
export async function standInTier(cli = everydayCli) {
  return { cli: await cli(), server: "https://127.0.0.1:1", ca: SOME_CA, pluginFolders: [] };
}

/** The real CLI, the real Kubernetes provider, helm and a real API server. Only AWS is stood in for. */
export async function clusterTier(cli = currentCli, apiOptions = {}) {
  const api = await startApiServer(apiOptions);
  const proxy = await startTenantProxy(api);
  return {
    cli: await cli(),
    server: proxy.url,
    ca: Buffer.from(api.certificate).toString("base64"),
    pluginFolders: [await kubernetesProviderFolder(), await helmFolder()],
    runner: QUICK_START,
    hasVault: true,
    api,
    env: { TEST_API_PORT: `${api.port}` },
    async stop() {
      proxy.stop();
      await api.stop();
    },
  };
}

/** One cluster tier for an ava test file. */
export function clusterTierFor(test, cli?, apiOptions?) {
  const tier = clusterTier(cli, apiOptions);
  test.after.always(async () => (await tier).stop());
  return tier;
}
