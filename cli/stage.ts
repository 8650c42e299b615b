import { cpSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { PACK_FOLDER } from "../policies/run/pages";
import { Refusal } from "./refusal";
import { supervise } from "./supervise";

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

/** npm packs no lock file, so the build puts the run-time part of it here. */
const SHIPPED_LOCK = join(PACK_FOLDER, "dist", "cli", "run-time-lock.json");

export function shipLock(): void {
  const lockfile = readJson(join(PACK_FOLDER, "package-lock.json")) as Lockfile;
  const runTime = Object.entries(lockfile.packages).filter(
    ([path, { dev, devOptional }]) => path && !dev && !devOptional,
  );
  writeFileSync(SHIPPED_LOCK, JSON.stringify({ ...lockfile, packages: Object.fromEntries(runTime) }));
}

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
export async function stage(folder: string, interrupted: AbortSignal, docsUrl?: string): Promise<void> {
  const manifest = readJson(join(PACK_FOLDER, "package.json")) as Manifest;
  const lockfile = readJson(SHIPPED_LOCK) as Lockfile;
  const { name, version, files } = manifest;
  // Those who install the package share its dependencies with their own, so there they are ranges.
  const dependencies = Object.fromEntries(
    Object.keys(manifest.dependencies).map((each) => [
      each,
      lockfile.packages[`node_modules/${each}`]?.version ?? "",
    ]),
  );
  for (const path of [...files, "README.md"].filter((each) => !each.startsWith("!")))
    cpSync(join(PACK_FOLDER, path), join(folder, path), { recursive: true });

  const write = (file: string, content: object): void => {
    writeFileSync(join(folder, file), `${JSON.stringify(content, undefined, 2)}\n`);
  };
  write("package-lock.json", {
    ...lockfile,
    packages: { ...lockfile.packages, "": { name, version, dependencies } },
  });
  write("package.json", {
    ...manifest,
    dependencies,
    scripts: undefined,
    devDependencies: undefined,
    peerDependencies: undefined,
    ...(docsUrl && { eksGuard: { docsUrl } }),
    overrides: overridesOf(Object.entries(lockfile.packages), dependencies),
    files: [...files, "npm-shrinkwrap.json"],
  });
  const failure = await supervise(
    {
      executable: "npm",
      args: ["ci", "--ignore-scripts", "--loglevel=error"],
      title: "`npm ci`",
      cwd: folder,
      stdio: ["ignore", "ignore", "inherit"],
      seconds: 600,
      ifLate: "check that npm reaches its registry.",
      ifMissing: { cause: "npm is not on PATH.", fix: "install it, or add its folder to PATH." },
    },
    interrupted,
  );
  if (failure) throw new Refusal(failure);
  // npm never packs package-lock.json, and packs a shrinkwrap only if `files` lists it.
  renameSync(join(folder, "package-lock.json"), join(folder, "npm-shrinkwrap.json"));
}
