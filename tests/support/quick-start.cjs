// Stand-in for Pulumi's runner. That loads TypeScript, and the policy SDK then loads all of @pulumi/pulumi for a few
// names, which together take longer than the rest of a preview. `npm test` and the cloud tests use the real runner.
const { existsSync } = require("node:fs");
const { resolve } = require("node:path");
const { provide } = require("./quick-load.cjs");

provide("@pulumi/pulumi/runtime/rpc", {
  specialSigKey: "4dabf18193072939515e22adb298388d",
  specialAssetSig: "c44067f5952c0a294b673a41bacd8c17",
  specialArchiveSig: "0def7320c3a5731c473e5ecbe6d01bc7",
  specialSecretSig: "1b47061264138c4ac30d75fd1eb44270",
});
provide("@pulumi/pulumi", {
  asset: require("@pulumi/pulumi/asset"),
  Output: { isInstance: () => false },
  log: { info: () => undefined, warn: (message) => process.stderr.write(`warning: [runtime] ${message}\n`) },
});
// The bundle's modules one by one, so that a test can watch or break one of them.
const unbundled = resolve("dist", "policies", "index.js");
require(existsSync(unbundled) ? unbundled : resolve("."));
