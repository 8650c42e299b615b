import { execFileSync } from "node:child_process";
import { cpSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";

interface Manifest {
  readonly name: string;
  readonly version: string;
  readonly files: readonly string[];
  readonly dependencies: Readonly<Record<string, string>>;
}

interface Locked {
  readonly version: string;
  readonly dev?: boolean;
  readonly devOptional?: boolean;
}

interface Lockfile {
  readonly packages: Readonly<Record<string, Locked>>;
}

const readJson = (path: string): unknown => JSON.parse(readFileSync(path, "utf8"));

/** npm 12 reads no shrinkwrap. Pulumi installs a pack as a project of its own, so there overrides hold the same versions. */
function overridesOf(
  runTime: readonly (readonly [string, Locked])[],
  direct: Manifest["dependencies"],
): object {
  const pins = runTime
    .map(([path, { version }]) => [path.replace(/.*node_modules\//, ""), version] as const)
    .filter(([name, version]) => direct[name] !== version);
  // Only what asks for a range with this version in it gets it, so two majors of one package can both stay.
  return Object.fromEntries(pins.map(([name, version]) => [`${name}@${version}`, version]));
}

/**
 * Copies the built pack to `folder` and installs it there. Every machine that runs Pulumi installs what is published,
 * dev dependencies and `prepare` included, and `prepare` also breaks `pulumi policy publish`. So both stay behind.
 */
export function stage(checkout: string, folder: string, docsUrl?: string): void {
  const manifest = readJson(join(checkout, "package.json")) as Manifest;
  const lockfile = readJson(join(checkout, "package-lock.json")) as Lockfile;
  const { name, version, files } = manifest;
  // Those who install the package share its dependencies with their own, so there they are ranges.
  const dependencies = Object.fromEntries(
    Object.keys(manifest.dependencies).map((each) => [
      each,
      lockfile.packages[`node_modules/${each}`]?.version ?? "",
    ]),
  );
  for (const path of [...files, "README.md"].filter((each) => !each.startsWith("!")))
    cpSync(join(checkout, path), join(folder, path), { recursive: true });

  const runTime = Object.entries(lockfile.packages).filter(
    ([path, { dev, devOptional }]) => path && !dev && !devOptional,
  );
  const write = (file: string, content: object): void => {
    writeFileSync(join(folder, file), `${JSON.stringify(content, undefined, 2)}\n`);
  };
  write("package-lock.json", {
    ...lockfile,
    packages: { ...Object.fromEntries(runTime), "": { name, version, dependencies } },
  });
  write("package.json", {
    ...manifest,
    dependencies,
    ...{ scripts: undefined, devDependencies: undefined, peerDependencies: undefined },
    ...(docsUrl && { eksGuard: { docsUrl } }),
    overrides: overridesOf(runTime, dependencies),
    files: [...files, "npm-shrinkwrap.json"],
  });
  execFileSync("npm", ["ci", "--ignore-scripts", "--loglevel=error"], {
    cwd: folder,
    stdio: ["ignore", "ignore", "inherit"],
  });
  // npm never packs package-lock.json, and packs a shrinkwrap only if `files` lists it.
  renameSync(join(folder, "package-lock.json"), join(folder, "npm-shrinkwrap.json"));
}
