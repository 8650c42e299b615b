import { cpSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { stage } from "../cli/stage";
import { mustRun } from "../tests/support/process";

export interface Pack {
  readonly name: string;
  readonly folder?: string;
  readonly config?: object;
  readonly isContext?: boolean;
}

const SDK = { "@pulumi/policy": "1.21.0", "@pulumi/pulumi": "3.248.0" };

async function install(folder: string, dependencies: object, code: string): Promise<string> {
  mkdirSync(folder);
  writeFileSync(
    join(folder, "package.json"),
    JSON.stringify({ name: "bench", version: "1.0.0", dependencies }),
  );
  writeFileSync(join(folder, "index.js"), code);
  await mustRun("npm", ["install", "--ignore-scripts", "--prefer-offline"], { cwd: folder, seconds: 600 });
  return folder;
}

async function stagedPack(root: string): Promise<Pack> {
  const folder = join(root, "eks-guard");
  mkdirSync(folder);
  await stage(folder, new AbortController().signal);
  return { name: "eks-guard", folder };
}

/** Each pack is installed in a folder of its own, as it would be after publishing. */
export async function installPacks(root: string): Promise<Pack[]> {
  return [
    { name: "no pack", isContext: true },
    {
      name: "empty",
      folder: await install(
        join(root, "empty"),
        SDK,
        'new (require("@pulumi/policy").PolicyPack)("empty", { policies: [] });',
      ),
    },
    await stagedPack(root),
  ];
}

/** The call in the bundle that applies each speed patch. */
const PATCHES = { "sdk-struct": "decodeStructsDirectly();" };

/** A copy of the pack without each of those patches. */
function withoutPatches(root: string, whole: Pack): Pack[] {
  return Object.entries(PATCHES).map(([patch, call]) => {
    const folder = join(root, patch);
    cpSync(whole.folder, folder, { recursive: true, verbatimSymlinks: true });
    const bundle = join(folder, "dist", "pack.js");
    const code = readFileSync(bundle, "utf8");
    if (!code.includes(call)) throw new Error(`the bundle has no ${call}`);
    writeFileSync(bundle, code.replace(call, ""));
    return { ...whole, name: `eks-guard without ${patch}`, folder };
  });
}

/** The pack, and what it is compared with: itself without each patch, or with some policies off. */
export async function packAndVariants(
  root: string,
  patches: boolean,
  off: readonly string[],
): Promise<Pack[]> {
  const whole = await stagedPack(root);
  const config = { ...whole.config, ...Object.fromEntries(off.map((name) => [name, "disabled"])) };
  const withSomeOff = { ...whole, name: `eks-guard with ${off.length} off`, config };
  return [whole, ...(patches ? withoutPatches(root, whole) : []), ...(off.length > 0 ? [withSomeOff] : [])];
}

export async function installedMegabytes(folder: string): Promise<number> {
  return parseInt((await mustRun("du", ["-sk", folder])).stdout) / 1024;
}
