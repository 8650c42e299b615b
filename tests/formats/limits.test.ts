import test from "ava";
import { parseKubeconfig } from "../../policies/formats/kubeconfig";
import { OVERSIZED } from "../support/oversized";
import { ROOT, run } from "../support/process";
import { eksKubeconfig } from "../support/replay";

for (const [title, [, reason]] of Object.entries(OVERSIZED)) {
  test(`${title} is refused, within a heap of 128 MB`, async (t) => {
    const script = `
      const [make] = require("./tests/support/oversized").OVERSIZED[process.argv[1]];
      console.log(require("./policies/formats/kubeconfig").parseKubeconfig(make()).reason);`;
    const { output } = await run(
      process.execPath,
      ["--max-old-space-size=128", "--require", "tsx/cjs", "-e", script, title],
      { cwd: ROOT },
    );
    t.regex(output, reason as RegExp);
  });
}

test("a kubeconfig with a thousand clusters is within the limits", (t) => {
  const config = JSON.parse(eksKubeconfig());
  config.clusters = Array.from({ length: 1000 }, (_, index) => ({
    ...config.clusters[0],
    name: `cluster-${index}`,
  }));
  t.true(parseKubeconfig(JSON.stringify(config)).ok);
});
