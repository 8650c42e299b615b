import { createHash } from "node:crypto";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, join, resolve } from "node:path";
import { mustRun } from "./process";

/** Outside the checkout, so that a fresh clone does not repeat the slow Go builds. */
const CACHE = join(process.env.XDG_CACHE_HOME ?? join(homedir(), ".cache"), "eks-guard");
const HOUR = 3600;

export const onPath = (name) =>
  process.env.PATH.split(delimiter)
    .map((folder) => join(folder, name))
    .find(existsSync);

async function cached(path, install) {
  if (!existsSync(path)) {
    console.error(`Installing ${path}`);
    await install();
  }
  return path;
}

const createEnvironment = (prefix, packages) =>
  mustRun("micromamba", ["create", "-y", "-p", prefix, "-c", "conda-forge", ...packages], { seconds: HOUR });

/** The folder with the programs of some conda-forge packages. */
async function fromConda(name, program, ...packages) {
  const prefix = join(CACHE, name);
  return dirname(await cached(join(prefix, "bin", program), () => createEnvironment(prefix, packages)));
}

// These shorten a build and are removed from the program's speed alone.
const NO_DEBUG_DATA = "-gcflags=all=-dwarf=false";
const RARE_COLLECTION = { GOGC: "400", GOMEMLIMIT: "4GiB" };

function fromGo(folder, program, { get, build, sources = {}, module = "build", edits = [] }) {
  const path = join(CACHE, folder, program);
  return cached(path, async () => {
    mkdirSync(dirname(path), { recursive: true });
    const cwd = mkdtempSync(join(CACHE, "build-"));
    for (const [name, code] of Object.entries<string>(sources)) writeFileSync(join(cwd, name), code);
    for (const args of [
      ["mod", "init", module],
      ...edits.map((edit) => ["mod", "edit", edit]),
      ["get", ...get],
      ["build", "-mod=mod", NO_DEBUG_DATA, "-o", program, ...build],
    ]) {
      await mustRun("go", args, { cwd, seconds: HOUR, env: { ...process.env, ...RARE_COLLECTION } });
    }
    renameSync(join(cwd, program), path);
    rmSync(cwd, { recursive: true });
  });
}

/** The CLI of `npm test`: the user's own, else conda-forge's, else Pulumi's installer. */
export async function everydayCli() {
  if (onPath("pulumi")) return { path: onPath("pulumi"), loadsFolders: true };
  if (onPath("micromamba")) return oldCli();
  const root = join(CACHE, "pulumi-official");
  const script = 'curl -fsSL https://get.pulumi.com | sh -s -- --no-edit-path --install-root "$0"';
  const install = () => mustRun("sh", ["-c", script, root], { seconds: HOUR });
  return { path: await cached(join(root, "bin", "pulumi"), install), loadsFolders: true };
}

export async function oldCli() {
  return {
    path: join(await fromConda("pulumi-3.125", "pulumi", "pulumi-core=3.125"), "pulumi"),
    loadsFolders: true,
  };
}

/** Built without its Node language host, so it cannot load a pack's folder by itself. */
export async function currentCli() {
  const command = "github.com/pulumi/pulumi/pkg/v3/cmd/pulumi";
  const version = "-X github.com/pulumi/pulumi/sdk/v3/go/common/version.Version=v3.277.0";
  const path = await fromGo("pulumi-3.277", "pulumi", {
    get: ["-tool", `${command}@v3.277.0`],
    build: ["-ldflags", version, command],
  });
  return { path, loadsFolders: false };
}

/** The last Node language host in the SDK's own Go module. It runs programs, and predates running packs. */
export async function languageHostFolder() {
  const command = "github.com/pulumi/pulumi/sdk/v3/nodejs/cmd/pulumi-language-nodejs";
  return dirname(
    await fromGo("nodejs-3.68", "pulumi-language-nodejs", {
      get: ["-tool", `${command}@v3.68.0`],
      build: [command],
    }),
  );
}

/** The provider's own `main` needs generated files, which only its schema command reads. */
const PROVIDER_MAIN = `package main

import "github.com/pulumi/pulumi-kubernetes/provider/v4/pkg/provider"

func main() {
	provider.Serve("kubernetes", "4.25.0", []byte(\`{"name":"kubernetes","version":"4.25.0"}\`), []byte(\`{}\`))
}
`;

export const kubernetesSdkFolder = (version) => join(CACHE, `kubernetes-sdk-${version}`);

/** See `kubernetes-release.ts` for the two variables. */
export async function kubernetesProviderFolder() {
  const { TEST_KUBERNETES_PLUGIN: plugin, TEST_KUBERNETES_SDK: version } = process.env;
  if (plugin) {
    const prefix = kubernetesSdkFolder(version);
    const args = ["install", "--ignore-scripts", `--prefix=${prefix}`, `@pulumi/kubernetes@${version}`];
    await cached(join(prefix, "node_modules", "@pulumi", "kubernetes"), () =>
      mustRun("npm", args, { seconds: 600 }),
    );
    return dirname(resolve(plugin));
  }
  const release = "github.com/pulumi/pulumi-kubernetes/provider/v4@v4.0.0-20260115033456-f47bc2d6f199";
  return dirname(
    await fromGo("kubernetes-4.25", "pulumi-resource-kubernetes", {
      get: [release],
      build: ["."],
      sources: { "main.go": PROVIDER_MAIN },
    }),
  );
}

export const controlPlaneFolder = () =>
  fromConda("control-plane", "kube-apiserver", "kubernetes-server=1.34", "kubernetes-client=1.34", "etcd");
/** It plays the kubelets. */
export function kwok() {
  const command = "sigs.k8s.io/kwok/cmd/kwok";
  return fromGo("kwok-0.7", "kwok", { get: ["-tool", `${command}@v0.7.0`], build: [command] });
}
export const helmFolder = () => fromConda("helm-4", "helm", "kubernetes-helm=4.2");
export const actionlintFolder = () => fromConda("actionlint", "actionlint", "actionlint");

/** For each major version of pulumi-aws: the release that the judge passes for, and the Terraform provider inside it. */
export const AWS_RELEASES = {
  6: { version: "6.83.4", upstream: "5.100.0" },
  7: { version: "7.25.0", upstream: "6.46.0" },
};

export async function terraformProvider(major) {
  const { upstream } = AWS_RELEASES[major];
  const prefix = join(CACHE, `terraform-aws-${upstream}`);
  const find = () =>
    readdirSync(join(prefix, "plugins"), { recursive: true }).find((path) =>
      `${path}`.endsWith(`_v${upstream}`),
    );
  await cached(join(prefix, "plugins"), () =>
    createEnvironment(prefix, [`terraform-provider-aws=${upstream}`]),
  );
  return join(prefix, "plugins", `${find()}`);
}

export async function awsJudgeFolder() {
  const folder = join(__dirname, "aws-judge", "plugin");
  const sources = Object.fromEntries(
    readdirSync(folder).map((name) => [name, readFileSync(join(folder, name), "utf8")]),
  );
  const digest = createHash("sha256").update(JSON.stringify(sources)).digest("hex").slice(0, 12);
  const bridge = "github.com/pulumi/pulumi-terraform-bridge/v3";
  const sdk = "terraform-plugin-sdk/v2";
  return dirname(
    await fromGo(`aws-judge-${digest}`, "pulumi-resource-aws", {
      // The bridge's loader for a provider is an internal package.
      module: `${bridge}/dynamic/judge`,
      edits: [
        `-replace=github.com/hashicorp/${sdk}=github.com/pulumi/${sdk}@v2.0.0-20250923233607-7f1981c8674a`,
      ],
      get: [`${bridge}@v3.120.0`],
      build: ["."],
      sources,
    }),
  );
}

export const motoFolder = () => fromConda("moto", "moto_server", "moto=5.1.22", "python=3.12");

/** The part of PATH that gives Node 24 and npm 12. Everything else runs on the Node and npm that run the tests. */
export async function newestNodePath() {
  const folder = await fromConda("node-24", "node", "nodejs=24");
  const prefix = join(CACHE, "npm-12");
  const env = { ...process.env, PATH: [folder, process.env.PATH].join(delimiter) };
  await cached(join(prefix, "bin", "npm"), () =>
    mustRun("npm", ["install", "--global", `--prefix=${prefix}`, "npm@12"], { env, seconds: 600 }),
  );
  return [join(prefix, "bin"), folder].join(delimiter);
}
