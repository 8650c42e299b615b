// Apart from the other scenarios, whose API server has no workloads.
import test from "ava";
import { deployBefore, runScenario } from "../support/run-scenario";
import { TestStack } from "../support/stack";
import { clusterTierFor } from "../support/tiers";
import { scenarios } from "./workloads.scenarios";

const tier = clusterTierFor(test, undefined, { withAllApis: true });

for (const [title, scenario] of Object.entries(scenarios))
  test(title, async (t) => {
    const entry = { file: require.resolve("./workloads.scenarios"), title, scenario };
    await runScenario(t, await deployBefore(await TestStack.for(t, tier), entry), entry);
  });
