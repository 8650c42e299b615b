import { execFileSync } from "node:child_process";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";

interface Manifest {
  readonly name: string;
  readonly version: string;
  readonly files: readonly string[];
  readonly dependencies: Readonly<Record<string, string>>;
}

interface Lockfile {
  readonly packages: Readonly<
    Record<string, { readonly version: string; readonly dev?: boolean; readonly devOptional?: boolean }>
  >;
}

const readJson = (path: string): unknown => JSON.parse(readFileSync(path, "utf8"));

/**
 * Copies the built pack to `folder` and installs it there. Every machine that runs Pulumi installs what is published,
 * dev dependencies and `prepare` included, and `prepare` also breaks `pulumi policy publish`. So both stay behind.
 */
export function stage(checkout: string, folder: string): void {
  const manifest = readJson(join(checkout, "package.json")) as Manifest;
  const lockfile = readJson(join(checkout, "package-lock.json")) as Lockfile;
  const { name, version, files } = manifest;
  for (const path of [...files, "README.md"])
    cpSync(join(checkout, path), join(folder, path), { recursive: true });

  const dependencies = Object.fromEntries(
    Object.keys(manifest.dependencies).map((dependency) => [
      dependency,
      lockfile.packages[`node_modules/${dependency}`]?.version,
    ]),
  );
  const runTime = Object.entries(lockfile.packages).filter(
    ([, { dev, devOptional }]) => !dev && !devOptional,
  );
  const write = (file: string, content: object): void => {
    writeFileSync(join(folder, file), `${JSON.stringify(content, undefined, 2)}\n`);
  };
  // npm never packs package-lock.json, and packs a shrinkwrap only if `files` lists it.
  write("npm-shrinkwrap.json", {
    ...lockfile,
    packages: { ...Object.fromEntries(runTime), "": { name, version, dependencies } },
  });
  write("package.json", {
    ...manifest,
    scripts: undefined,
    devDependencies: undefined,
    dependencies,
    files: [...files, "npm-shrinkwrap.json"],
  });
  execFileSync("npm", ["ci", "--ignore-scripts", "--loglevel=error"], {
    cwd: folder,
    stdio: ["ignore", "ignore", "inherit"],
  });
}
