// helm takes a repository's password only on its command line or from a file, so the pack fetches such a chart itself.
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { randomUUID } from "node:crypto";
import { FAILSAFE_SCHEMA, load } from "js-yaml";
import maxSatisfying from "semver/ranges/max-satisfying";
import * as v from "valibot";
import { BY_HAND, type Helm, MAX_CHART_MIB, NotRendered, type Remote } from "./helm";

export interface Login {
  readonly username: string;
  readonly password: string;
}

const indexSchema = v.object({ entries: v.record(v.string(), v.unknown()) });
const versionsSchema = v.array(v.object({ version: v.string(), urls: v.array(v.string()) }));

/** Returns the path of the archive. The login goes to the origin of `repo`, or of a chart that is a URL, and no other. */
export async function downloadChart(
  helm: Helm,
  { chart, repo, version }: Remote,
  login: Login,
): Promise<string> {
  try {
    const home = new URL(repo ? repo.replace(/\/*$/, "/") : chart);
    const signal = AbortSignal.timeout(helm.seconds * 1000);
    const authorization = `Basic ${Buffer.from(`${login.username}:${login.password}`).toString("base64")}`;
    // fetch drops the header when it is redirected to another origin.
    const get = async (url: URL): Promise<Buffer> =>
      bodyOf(await fetch(url, { signal, headers: url.origin === home.origin ? { authorization } : {} }));
    const url = repo ? urlIn(await get(new URL("index.yaml", home)), chart, version) : "";
    const path = join(helm.scratch, `${randomUUID()}.tgz`);
    await writeFile(path, await get(new URL(url, home)));
    return path;
  } catch {
    throw new NotRendered({
      cause: `the chart could not be fetched with its password, over HTTP(S), in ${helm.seconds} s and ${MAX_CHART_MIB} MiB.`,
      fix: `check the repository and its login, or ${BY_HAND}`,
    });
  }
}

async function bodyOf({ ok, body }: Response): Promise<Buffer> {
  if (!ok || !body) throw new Error("refused");
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of body as AsyncIterable<Uint8Array>) {
    if ((size += chunk.length) > MAX_CHART_MIB * 2 ** 20) throw new Error("too large");
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

function urlIn(index: Buffer, chart: string, range = "*"): string {
  const { entries } = v.parse(indexSchema, load(index.toString(), { schema: FAILSAFE_SCHEMA, json: true }));
  const listed = v.parse(versionsSchema, entries[chart]);
  const versions = listed.map(({ version }) => version);
  const wanted = versions.includes(range) ? range : maxSatisfying(versions, range);
  return v.parse(v.string(), listed.find(({ version }) => version === wanted)?.urls[0]);
}
