const CLUSTER = "tests/cluster/**/*.test.ts";

const LONGEST = /(?:every-finding|scenarios)\.test\.ts$/;
const isCluster = process.env.TEST_TIER === "cluster";

export default {
  // Only the second tier has a real provider to choose.
  environmentVariables: isCluster ? {} : { TEST_KUBERNETES_PLUGIN: "", TEST_KUBERNETES_SDK: "" },
  files: isCluster ? [CLUSTER] : ["tests/**/*.test.ts", `!${CLUSTER}`],
  // The longest file starts first, so that it does not end the run alone.
  sortTestFiles: (first, second) => LONGEST.test(second) - LONGEST.test(first) || first.localeCompare(second),
  extensions: { ts: "commonjs" },
  require: ["./tests/support/quick-load.cjs"],
  nodeArguments: ["--single-threaded-gc", "--min-semi-space-size=16"],
  workerThreads: false,
  timeout: "10m",
};
