// Where a release's chart comes from.
import { existsSync, readdirSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { input, phrase } from "../../formats/phrase";
import { textAt } from "../../model/value";
import { downloadChart } from "../../run/chart-download";
import { type Helm, refuse } from "../../run/helm";
import type { ChartSettings } from "./settings";

/** The path of its folder or archive, if it is on this machine. As in the provider, a repository wins. */
export function localPath({ chart, repository }: ChartSettings, directory: string): string | undefined {
  const path = resolve(directory, chart);
  return !textAt(repository, "repo") && chart !== "" && existsSync(path) ? path : undefined;
}

/** State keeps no copy of a chart. Only the times of its files can show that a folder is as it was deployed. */
export function mayBeEditedSince(path: string, modified: string | undefined): boolean {
  if (!statSync(path).isDirectory()) return false;
  const deployedAt = Date.parse(modified ?? "");
  const entries = ["", ...readdirSync(path, { recursive: true, encoding: "utf8" })];
  // Unlike the modification time, a copy or an archive cannot carry this one over.
  return !entries.every(
    (entry) => (statSync(join(path, entry), { throwIfNoEntry: false })?.ctimeMs ?? 0) <= deployedAt,
  );
}

export function fetchChart(
  helm: Helm,
  { chart, version, repository }: ChartSettings,
  directory: string,
): Promise<string> {
  const isUrl = /^(?:oci|https?):\/\//.test(chart);
  const address = (isUrl ? chart : textAt(repository, "repo")) ?? "";
  if (!URL.canParse(address))
    refuse(
      "its chart is no file here, and has no repository URL.",
      phrase`set ${input("repositoryOpts.repo")} to the repository's URL. The pack does not read helm's own list.`,
    );
  const url = new URL(address);
  const username = textAt(repository, "username") || decodeURIComponent(url.username);
  const password = textAt(repository, "password") || decodeURIComponent(url.password);
  const bare = url.username ? Object.assign(url, { username: "", password: "" }).href : address;
  const pathAt = (key: string): string | undefined => {
    const file = textAt(repository, key);
    return file && resolve(directory, file);
  };
  const remote = {
    ...(isUrl ? { chart: bare } : { chart, repo: bare }),
    version,
    files: { "ca-file": pathAt("caFile"), "cert-file": pathAt("certFile"), "key-file": pathAt("keyFile") },
  };
  return username || password ? downloadChart(helm, remote, { username, password }) : helm.pull(remote);
}
