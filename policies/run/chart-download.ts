// helm takes a repository's password only on its command line or from a file, so the pack fetches such a chart itself.
import { randomUUID } from "node:crypto";
import { readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { FAILSAFE_SCHEMA, load } from "js-yaml";
import { maxSatisfying, valid } from "semver";
import type { Response } from "undici";
import * as v from "valibot";
import { BY_HAND, type Helm, MAX_CHART_MIB, NotRendered, type Remote } from "./helm";

export interface Login {
  readonly username: string;
  readonly password: string;
}

type Get = (url: URL, headers: Readonly<Record<string, string>>) => Promise<Response>;

/** Returns the path of the archive. */
export async function downloadChart(helm: Helm, remote: Remote, login: Login): Promise<string> {
  const path = join(helm.scratch, `${randomUUID()}.tgz`);
  const archive = await fetchArchive(remote, login, helm.seconds).catch(() => {
    throw new NotRendered({
      cause: `the chart could not be fetched with its password, in ${helm.seconds} s and ${MAX_CHART_MIB} MiB.`,
      fix: `check the chart's address, its version and the login, or ${BY_HAND}`,
    });
  });
  await writeFile(path, archive);
  return path;
}

async function fetchArchive(remote: Remote, { username, password }: Login, seconds: number): Promise<Buffer> {
  // Few previews need this, and Node's own fetch takes no certificate.
  const { Agent, fetch } = await import("undici");
  const read = async (flag: string): Promise<Buffer | undefined> => {
    const file = remote.files[flag];
    return file ? readFile(file) : undefined;
  };
  const dispatcher = new Agent({
    connect: { ca: await read("ca-file"), cert: await read("cert-file"), key: await read("key-file") },
  });
  const signal = AbortSignal.timeout(seconds * 1000);
  // fetch drops the authorization header when it is redirected to another origin.
  const get: Get = (url, headers) => fetch(url, { dispatcher, signal, headers });
  const basic = `Basic ${Buffer.from(`${username}:${password}`).toString("base64")}`;
  try {
    return await (remote.chart.startsWith("oci://") ? fromRegistry : fromRepository)(get, remote, basic);
  } finally {
    await dispatcher.destroy();
  }
}

const indexSchema = v.object({ entries: v.record(v.string(), v.unknown()) });
const versionsSchema = v.array(v.object({ version: v.string(), urls: v.array(v.string()) }));

/** The login goes to the origin of `repo`, or of a chart that is a URL, and no other. */
async function fromRepository(
  get: Get,
  { chart, repo, version }: Remote,
  authorization: string,
): Promise<Buffer> {
  const home = new URL(repo ? repo.replace(/\/*$/, "/") : chart);
  const read = async (url: URL): Promise<Buffer> =>
    bodyOf(await get(url, url.origin === home.origin ? { authorization } : {}));
  if (!repo) return read(home);
  const index = load((await read(new URL("index.yaml", home))).toString(), {
    schema: FAILSAFE_SCHEMA,
    json: true,
  });
  const listed = v.parse(versionsSchema, v.parse(indexSchema, index).entries[chart]);
  const wanted = bestOf(
    listed.map((each) => each.version),
    version,
  );
  return read(new URL(v.parse(v.string(), listed.find((each) => each.version === wanted)?.urls[0]), home));
}

const MANIFEST_TYPE = "application/vnd.oci.image.manifest.v1+json";
const CHART_TYPES = ["application/vnd.cncf.helm.chart.content.v1.tar+gzip", "application/tar+gzip"];
const manifestSchema = v.object({ layers: v.array(v.object({ mediaType: v.string(), digest: v.string() })) });
const tagsSchema = v.object({ tags: v.array(v.string()) });
const tokenSchema = v.object({ token: v.optional(v.string()), access_token: v.optional(v.string()) });

/** The login goes to the registry, or to the token service that the registry names. */
async function fromRegistry(get: Get, { chart, version }: Remote, basic: string): Promise<Buffer> {
  const [, host = "", name = "", tag, digest] =
    /^oci:\/\/([^/]+)\/([^:@]+)(?::([^@]+))?(?:@(.+))?$/.exec(chart) ?? [];
  const api = new URL(`https://${host === "docker.io" ? "registry-1.docker.io" : host}/v2/`);
  const challenge = (await get(api, {})).headers.get("www-authenticate") ?? "";
  const authorization = /^bearer /i.test(challenge) ? await bearerFor(get, challenge, name, basic) : basic;
  const read = async (path: string, accept = "*/*"): Promise<Buffer> =>
    bodyOf(await get(new URL(`${name}/${path}`, api), { authorization, accept }));
  const newestTag = async (): Promise<string | undefined> =>
    bestOf(
      parsed(tagsSchema, await read("tags/list")).tags.map((each) => each.replaceAll("_", "+")),
      version,
    );
  const wanted = digest ?? tag ?? (valid(version) ? version : await newestTag());
  // A tag cannot hold a plus sign, so Helm writes an underscore.
  const reference = v.parse(v.string(), wanted).replaceAll("+", "_");
  const { layers } = parsed(manifestSchema, await read(`manifests/${reference}`, MANIFEST_TYPE));
  const layer = layers.find(({ mediaType }) => CHART_TYPES.includes(mediaType));
  return read(`blobs/${v.parse(v.string(), layer?.digest)}`);
}

async function bearerFor(get: Get, challenge: string, name: string, authorization: string): Promise<string> {
  const parameter = (key: string): string => new RegExp(`\\b${key}="([^"]*)"`).exec(challenge)?.[1] ?? "";
  const url = new URL(parameter("realm"));
  if (url.protocol !== "https:") throw new Error("the password would go in the clear");
  url.searchParams.set("service", parameter("service"));
  url.searchParams.set("scope", `repository:${name}:pull`);
  const answer = parsed(tokenSchema, await bodyOf(await get(url, { authorization })));
  return `Bearer ${answer.token ?? answer.access_token ?? ""}`;
}

const parsed = <Schema extends v.GenericSchema>(schema: Schema, json: Buffer): v.InferOutput<Schema> =>
  v.parse(schema, JSON.parse(json.toString()));

const bestOf = (versions: readonly string[], range = "*"): string | undefined =>
  versions.includes(range) ? range : (maxSatisfying(versions, range) ?? undefined);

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
