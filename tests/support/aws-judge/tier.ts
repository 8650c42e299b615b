import { randomBytes } from "node:crypto";
import { join } from "node:path";
import { clusterTier } from "../tiers";
import { AWS_RELEASES, awsJudgeFolder, currentCli, terraformProvider } from "../toolchain";
import { startCloud } from "./cloud";

/** The variables that make the judge pass for this major version of pulumi-aws. */
export async function judgeEnv(major) {
  return { JUDGE_PROVIDER: await terraformProvider(major), JUDGE_VERSION: AWS_RELEASES[major].version };
}

/** The cluster tier, with the real AWS provider's logic in place of the stand-in, and an API server with every API. */
export async function awsTier(major = 7) {
  const tier = await clusterTier(currentCli, { withAllApis: true });
  const endpointOf = () => `${tier.server}/clusters/c${randomBytes(4).toString("hex")}`;
  const cloud = await startCloud({ endpointOf, ca: tier.ca });
  return {
    ...tier,
    allOfEks: cloud.allOfEks,
    pluginFolders: [await awsJudgeFolder(), ...tier.pluginFolders],
    env: {
      ...cloud.env,
      ...(await judgeEnv(major)),
      JUDGE_TYPES: join(__dirname, "types.json"),
      TEST_API_SERVER: `https://127.0.0.1:${tier.api.port}`,
    },
    async stop() {
      cloud.stop();
      await tier.stop();
      if (cloud.strays.length > 0) throw new Error(`something tried to reach ${cloud.strays.join(", ")}`);
    },
  };
}

/** One such tier for an ava test file. */
export function awsTierFor(test, major?) {
  const tier = awsTier(major);
  test.after.always(async () => (await tier).stop());
  return tier;
}
