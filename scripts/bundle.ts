// The files that hold some of their dependencies, and the lock file.
import { appendFileSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { build, type Plugin } from "esbuild";
import { shipLock } from "../cli/stage";
import { PACK_FOLDER } from "../policies/run/pages";

/** All that the pack and the policy SDK take from the index of @pulumi/pulumi. Pulumi's runner has loaded these already. */
const SLIM_INDEX = `
  export * as asset from "@pulumi/pulumi/asset";
  export * as log from "@pulumi/pulumi/log";
  export { Output } from "@pulumi/pulumi/output";`;

/** That index takes longer to load than all the rest. */
const onlyThePolicySdk: Plugin = {
  name: "only-the-policy-sdk",
  setup(bundler): void {
    bundler.onResolve({ filter: /^@pulumi\/pulumi$/ }, ({ path }) => ({ path, namespace: "slim" }));
    bundler.onLoad({ filter: /./, namespace: "slim" }, () => ({ contents: SLIM_INDEX }));
    bundler.onResolve({ filter: /^[@#a-z]/ }, ({ path, kind }) =>
      kind === "entry-point" || path.startsWith("@pulumi/policy") ? undefined : { path, external: true },
    );
  },
};

/** Few runs need these packages, so nobody has to install them. */
const onlyPackages: Plugin = {
  name: "only-packages",
  setup(bundler): void {
    bundler.onResolve({ filter: /^\.\.\// }, ({ path, importer }) =>
      importer.includes("node_modules") ? undefined : { path, external: true },
    );
  },
};

function licenceOf(folder: string): string {
  const file = readdirSync(join(PACK_FOLDER, folder)).find((name) => /^licen[cs]e/i.test(name));
  const text = file ? readFileSync(join(PACK_FOLDER, folder, file), "utf8") : "See its package.json.\n";
  return `/* This file includes ${folder.replace(/.*node_modules\//, "")}, under this licence:\n${text.replaceAll("*/", "* /")}*/\n`;
}

async function bundle(entry: string, outfile: string, plugin: Plugin): Promise<void> {
  const { metafile } = await build({
    absWorkingDir: PACK_FOLDER,
    entryPoints: [entry],
    outfile,
    plugins: [plugin],
    bundle: true,
    metafile: true,
    platform: "node",
    target: "node20",
  });
  const packages = Object.keys(metafile.inputs).flatMap(
    (path) => /^.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path)?.[0] ?? [],
  );
  appendFileSync(join(PACK_FOLDER, outfile), [...new Set(packages)].map(licenceOf).join(""));
}

void bundle("./policies/index.ts", "dist/pack.js", onlyThePolicySdk);
void bundle("./action/comment.ts", "dist/action/comment.js", onlyPackages);
void bundle("./action/runner.ts", "dist/action/runner.js", onlyPackages);
void bundle("./policies/run/kubernetes-client.ts", "dist/policies/run/kubernetes-client.js", onlyPackages);
shipLock();
