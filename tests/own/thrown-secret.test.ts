import test from "ava";
import { packWithRule } from "../support/own-pack";
import { TestStack } from "../support/stack";
import { quickTier, withVault } from "../support/tiers";

test("through the CLI, what a rule throws about a secret input is in no output, and in no event of the pack", async (t) => {
  const stack = await TestStack.for(t, withVault(quickTier()));
  const pack = packWithRule(t, "aws:ssm/parameter:Parameter", "({ after }) => void JSON.parse(after.value)");
  const program = {
    file: require.resolve("./thrown-secret.program"),
    path: ["withLogin"],
    args: ['{"password": planted-and-long-enough-to-be-cut}'],
  };
  const { output, eventText } = await stack.preview(program, { pack });
  t.regex(output, /threw an error\. Its text is not shown/);
  // The program's own SDK logs each resource's outputs as a debug event.
  const events = eventText.split("\n").filter((line) => !line.includes('"RegisterResource RPC finished: '));
  t.notRegex([output, ...events].join("\n"), /plant/);
});
