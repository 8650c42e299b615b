// Previews a new role mapping through the Automation API, in the project folder given, from another working directory.
import { LocalWorkspace } from "@pulumi/pulumi/automation";
import { ROOT } from "./process";
import { programs } from "./programs";

void (async () => {
  const inline = {
    stackName: "dev",
    projectName: "infra",
    program: async () => void programs.handWritten(["ops", "ci"]),
  };
  const stack = await LocalWorkspace.selectStack(inline, { workDir: process.argv[2] });
  await stack
    .preview({ policyPacks: [ROOT], onOutput: console.log, signal: AbortSignal.timeout(100_000) })
    .catch(() => undefined);
})();
