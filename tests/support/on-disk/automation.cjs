// `up` through the Automation API, on the project in the working directory. The argument has its options, as JSON.
const { LocalWorkspace } = require("@pulumi/pulumi/automation");

LocalWorkspace.selectStack({ stackName: "dev", workDir: process.cwd() })
  .then((stack) => stack.up({ ...JSON.parse(process.argv[2]), signal: AbortSignal.timeout(100_000) }))
  .catch((error) => {
    console.error(error.message);
    process.exitCode = 1;
  });
