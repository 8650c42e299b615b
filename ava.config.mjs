const CLUSTER = "tests/cluster/**/*.test.ts";

export default {
  files: process.env.TEST_TIER === "cluster" ? [CLUSTER] : ["tests/**/*.test.ts", `!${CLUSTER}`],
  extensions: { ts: "commonjs" },
  require: ["tsx/cjs"],
  workerThreads: false,
  timeout: "10m",
};
