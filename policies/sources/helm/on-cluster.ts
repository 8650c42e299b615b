// `helm template` renders revision 1, and takes long-removed beta APIs for served. It has no flag for either.
// So the pack renders a copy of the chart, in whose templates both are as they will be on the cluster.
import { randomUUID } from "node:crypto";
import { mkdirSync, readdirSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { dirname, extname, join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { refuse, MAX_CHART_MIB } from "../../run/helm";
import { tempFolderProblem } from "../../run/temp-folder";

export interface ClusterFacts {
  readonly revision: number;
  readonly isRemoved: (apiVersion: string) => boolean;
}

export interface ChartOnCluster {
  readonly path: string;
  /** The APIs that its templates ask `.Capabilities` for. */
  readonly askedApis: readonly string[];
  /** Some template reads the cluster, as one does to keep a password. */
  readonly usesLookup: boolean;
}

const REVISION = /(?<=[\s(|{])[$\w.]{0,80}\.Release\.Revision\b/g;
const ASKED_API = /(?<=APIVersions\.Has\s{1,8}")[\w.-]+\/v\d\w*(?=(?:\/\w+)?")/g;
const LOOKUP = /\blookup\s{1,8}["$.(]/;
const MAY_HOLD_TEMPLATES = /^(?:values\.yaml$|(?:templates|charts)[\\/])/;

export function asOnCluster(
  path: string,
  scratch: string,
  { revision, isRemoved }: ClusterFacts,
): ChartOnCluster {
  const asked = new Set<string>();
  let usesLookup = false;
  // Each edit keeps its length, so that the headers of a tar archive still hold.
  const edit = (text: string): string => {
    usesLookup ||= LOOKUP.test(text);
    return text
      .replace(REVISION, (field) => `${revision}`.padEnd(field.length))
      .replace(ASKED_API, (api) => {
        if (isRemoved(api)) return api.replace(/\/v\d/, "/v0");
        asked.add(api);
        return api;
      });
  };
  const copy = join(scratch, randomUUID());
  try {
    const editedPath = statSync(path).isDirectory()
      ? editFolder(path, copy, edit)
      : editArchive(path, `${copy}.tgz`, edit);
    return { path: editedPath, askedApis: [...asked], usesLookup };
  } catch (error) {
    if (tempFolderProblem(error)) throw error;
    return refuse(
      `a file of the chart cannot be read, or unpacks to more than the limit of ${MAX_CHART_MIB} MiB.`,
    );
  }
}

/** Undefined if the edit changes nothing. */
function editedFile(path: string, edit: (text: string) => string, isArchive: boolean): Buffer | undefined {
  const stored = readFileSync(path);
  const text = (
    isArchive ? gunzipSync(stored, { maxOutputLength: MAX_CHART_MIB * 2 ** 20 }) : stored
  ).toString("latin1");
  const edited = edit(text);
  if (edited === text) return undefined;
  return isArchive ? gzipSync(Buffer.from(edited, "latin1")) : Buffer.from(edited, "latin1");
}

function editArchive(path: string, copy: string, edit: (text: string) => string): string {
  const content = editedFile(path, edit, true);
  if (content) writeFileSync(copy, content);
  return content ? copy : path;
}

function editFolder(path: string, copy: string, edit: (text: string) => string): string {
  const files = readdirSync(path, { recursive: true, encoding: "utf8" }).filter((file) =>
    statSync(join(path, file)).isFile(),
  );
  const edited = new Map(
    files
      .filter((file) => MAY_HOLD_TEMPLATES.test(file))
      .map((file) => [file, editedFile(join(path, file), edit, extname(file) === ".tgz")]),
  );
  if (![...edited.values()].some(Boolean)) return path;
  // File by file, since the copy of a link would lead back to the user's own.
  for (const file of files) {
    mkdirSync(dirname(join(copy, file)), { recursive: true });
    writeFileSync(join(copy, file), edited.get(file) ?? readFileSync(join(path, file)));
  }
  return copy;
}
