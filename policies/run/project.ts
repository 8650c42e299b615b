import { existsSync, readFileSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { parseYaml } from "../formats/yaml";
import { Decoder } from "../model/decode";
import { free } from "../model/field";
import { textAt } from "../model/value";

export interface Project {
  readonly name?: string;
  readonly runtime?: string;
  /** Where the program and its providers run, and so what a relative kubeconfig path is relative to. */
  readonly programDirectory: string;
  readonly alwaysRefreshes: boolean;
}

export const PROJECT_FILES = ["Pulumi.yaml", "Pulumi.yml", "Pulumi.json"];

/** The project in this folder or the nearest one above it, as the CLI finds it. */
export function findProject(directory: string): Project | undefined {
  try {
    return statSync(directory).isDirectory() ? nearestProject(directory) : undefined;
  } catch {
    // The caller reports that this is not the project's folder.
    return undefined;
  }
}

const SETTINGS = { name: free(), runtime: free(), main: free(), options: free() };

function nearestProject(directory: string): Project | undefined {
  const file = PROJECT_FILES.map((name) => join(directory, name)).find((path) => existsSync(path));
  if (!file) return dirname(directory) === directory ? undefined : nearestProject(dirname(directory));
  const parsed = parseYaml(readFileSync(file, "utf8"));
  const settings = new Decoder().props(parsed.ok ? parsed.value : {}, SETTINGS);
  const main = resolve(directory, textAt(settings, "main") ?? ".");
  return {
    name: textAt(settings, "name"),
    runtime: textAt(settings, "runtime") ?? textAt(settings, "runtime", "name"),
    programDirectory: statSync(main, { throwIfNoEntry: false })?.isFile() ? dirname(main) : main,
    alwaysRefreshes: textAt(settings, "options", "refresh") === "always",
  };
}
