import test from "ava";
import { awsTierFor } from "../support/aws-judge/tier";
import { TestStack } from "../support/stack";
import { assertFindings, assertPasses, waiversIn } from "../support/verdict";

const tier = awsTierFor(test);
const nodeGroup = (instanceType, amiType) => ({
  file: require.resolve("./waiver-causes.program"),
  path: ["withNodeGroup"],
  args: [{ instanceTypes: [instanceType], amiType }],
});

test("a waiver for one cause of a replacement does not cover a second", async (t) => {
  const stack = await TestStack.for(t, tier);
  await stack.deploy(nodeGroup("t3.medium", "AL2023_x86_64_STANDARD"));
  const larger = nodeGroup("m5.large", "AL2023_x86_64_STANDARD");
  const blocked = await stack.preview(larger);
  assertFindings(t, blocked, { "traffic-not-interrupted": /instanceTypes changes/ });
  const config = waiversIn(blocked);
  assertPasses(t, await stack.preview(larger, { config }));
  assertFindings(t, await stack.preview(nodeGroup("m5.large", "BOTTLEROCKET_x86_64"), { config }), {
    "traffic-not-interrupted": /amiType/,
  });
});
