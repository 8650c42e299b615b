// Which Kubernetes provider the cluster tier runs: the one that CI builds, unless two variables name another.
import { existsSync } from "node:fs";
import Module from "node:module";
import { join } from "node:path";
import semver from "semver";
import { ROOT } from "./process";
import { kubernetesSdkFolder } from "./toolchain";

const { TEST_KUBERNETES_PLUGIN: plugin, TEST_KUBERNETES_SDK: sdk } = process.env;
if (!plugin !== !sdk || (plugin && !existsSync(plugin)) || (sdk && !semver.valid(sdk)))
  throw new Error(
    "Set both TEST_KUBERNETES_PLUGIN, to a file named pulumi-resource-kubernetes, and TEST_KUBERNETES_SDK, to its version.",
  );

/** Whether a create writes over an object that exists. */
export const UPSERTS = !sdk || semver.lt(sdk, "4.29.0");

/** What a create does, and what a finding says of it, where the delete of the same object follows. */
export const CREATED_FIRST = UPSERTS
  ? ({ says: "will succeed", live: "gone" } as const)
  : ({ says: "fails with AlreadyExists", live: "refused" } as const);

/** Gives this process's programs, and `@pulumi/eks`, the chosen SDK. That must use the one runtime that they use. */
export function useChosenSdk() {
  if (!sdk) return;
  const loader = Module as any;
  const resolve = loader._resolveFilename;
  loader._resolveFilename = (name, parent, isMain, options) => {
    const [, pkg] = /^@pulumi\/(kubernetes|pulumi)(?:\/|$)/.exec(name) ?? [];
    const from = pkg && join(pkg === "pulumi" ? ROOT : kubernetesSdkFolder(sdk), "node_modules", name);
    const isOwn = pkg === "kubernetes" || parent?.filename?.startsWith(kubernetesSdkFolder(sdk));
    return resolve.call(loader, from && isOwn ? from : name, parent, isMain, options);
  };
}
