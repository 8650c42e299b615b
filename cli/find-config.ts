import { existsSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { PROJECT_FILES } from "../policies/run/project";
import { Refusal } from "./refusal";

const NAMES = ["eks-guard.yaml", "eks-guard.yml"];

/** Nearest first. */
const withParents = (folder: string): string[] =>
  dirname(folder) === folder ? [folder] : [folder, ...withParents(dirname(folder))];

/** The nearest `eks-guard.yaml` from the project's folder up to the repository's root. Outside a repository, no parent counts. */
export function findConfig(directory = "."): string | undefined {
  const folders = withParents(resolve(directory));
  const indexOf = (names: readonly string[], from = 0): number =>
    folders.findIndex((folder, at) => at >= from && names.some((name) => existsSync(join(folder, name))));
  const root = indexOf([".git"]);
  const found = indexOf(PROJECT_FILES);
  const project = found < 0 || (root >= 0 && found > root) ? 0 : found;
  const at = indexOf(NAMES, project);
  if (at < 0 || at > Math.max(project, root)) return undefined;
  const [file, other] = NAMES.map((name) => relative(".", join(folders[at] ?? "", name))).filter(existsSync);
  if (other) throw new Refusal({ cause: `both ${file ?? ""} and ${other} exist.`, fix: "keep one of them." });
  return file;
}
