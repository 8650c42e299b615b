// From a kubeconfig to a server and credentials. The library's errors may quote either, so none is passed on.
import { spawn, type SpawnOptions } from "node:child_process";
import type { RequestOptions } from "node:https";
import { createRequire } from "node:module";
import { join } from "node:path";
import { canonicalEndpoint } from "../formats/endpoint";
import type { Problem } from "../model/explanation";
import { killIfRunning } from "./end-process";
import { clearUpIfKilled } from "./leftovers";
import { PACK_FOLDER } from "./pages";

type Library = typeof import("./kubernetes-client");
type KubeConfig = InstanceType<Library["KubeConfig"]>;

/** Whose kubeconfig to use. With neither text nor a path, it is this machine's. */
export interface Login {
  readonly text?: string;
  readonly path?: string;
  readonly context?: string;
  readonly cluster?: string;
  /** Take the context whose cluster has this address, in place of the current one. */
  readonly server?: string;
  /** Where relative paths start. */
  readonly directory: string;
}

export class ClusterUnread extends Error {
  constructor(readonly problem: Problem) {
    super(problem.cause);
  }
}

export class NoContext extends ClusterUnread {}

const NOT_LOADED: Problem = {
  cause: "its kubeconfig could not be loaded, or names no https server.",
  fix: "check that `kubectl` can use that kubeconfig on this machine.",
};

/** Only a preview that needs a cluster pays for loading it. */
const loadLibrary = (): Library =>
  createRequire(__filename)(join(PACK_FOLDER, "dist", "policies", "run", "kubernetes-client.js")) as Library;

function load({ KubeConfig }: Library, { text, path, directory }: Login): KubeConfig {
  const config = new KubeConfig();
  const options = { onInvalidEntry: "filter" } as const;
  if (text !== undefined) config.loadFromString(text, options);
  else if (path !== undefined) config.loadFromFile(path, options);
  else config.loadFromDefault(options, true);
  config.makePathsAbsolute(directory);
  return config;
}

/** Leaves the one cluster and the one user that count. */
function choose(config: KubeConfig, login: Login): void {
  const isAtServer = ({ cluster }: { cluster: string }): boolean =>
    canonicalEndpoint(config.getCluster(cluster)?.server ?? "") === login.server;
  const current = config.getContextObject(login.context ?? config.currentContext);
  const context = login.server ? [current ?? [], ...config.contexts].flat().find(isAtServer) : current;
  if (login.server && !context)
    throw new NoContext({
      cause: "this machine's kubeconfig has no context for its endpoint.",
      fix: "add one with `aws eks update-kubeconfig`.",
    });
  const cluster = config.getCluster(login.cluster ?? context?.cluster ?? "");
  if (!cluster?.server.startsWith("https://")) throw new ClusterUnread(NOT_LOADED);
  config.loadFromClusterAndUser(cluster, config.getUser(context?.user ?? "") ?? { name: "nobody" });
}

/** A plugin runs in a session of its own, with no terminal to prompt on, and all that it starts ends with it. */
function pluginRunner(config: KubeConfig, directory: string): { execFn: unknown; end: () => void } {
  let end = (): void => undefined;
  const { apiVersion } = (config.getCurrentUser()?.exec ?? {}) as { apiVersion?: string };
  const info = JSON.stringify({ apiVersion, kind: "ExecCredential", spec: { interactive: false } });
  const execFn = (command: string, args: string[] | null, { env = process.env }: SpawnOptions): unknown => {
    const child = spawn(command, args ?? [], {
      cwd: directory,
      env: { ...env, KUBERNETES_EXEC_INFO: info },
      stdio: ["ignore", "pipe", "pipe"],
      detached: true,
      windowsHide: true,
    });
    if (child.pid === undefined) return child;
    const group = process.platform === "win32" ? child.pid : -child.pid;
    const markGone = clearUpIfKilled(group);
    end = (): void => {
      killIfRunning(group);
      markGone();
    };
    return child;
  };
  return { execFn, end: (): void => end() };
}

export interface Credentials extends Pick<
  RequestOptions,
  "ca" | "cert" | "key" | "rejectUnauthorized" | "servername"
> {
  readonly server: string;
  readonly proxyUrl?: string;
  readonly headers: Readonly<Record<string, string>>;
}

export async function signIn(login: Login, seconds: number): Promise<Credentials> {
  const library = loadLibrary();
  let config: KubeConfig;
  try {
    config = load(library, login);
    choose(config, login);
  } catch (error) {
    throw error instanceof ClusterUnread ? error : new ClusterUnread(NOT_LOADED);
  }
  const { execFn, end } = pluginRunner(config, login.directory);
  // The library's other ways to sign in call other clouds, or block.
  const authenticators = [Object.assign(new library.ExecAuth(), { execFn }), new library.FileAuth()];
  const options: RequestOptions = {};
  let limit: NodeJS.Timeout | undefined;
  const late = new Promise<"late">((resolve) => (limit = setTimeout(resolve, seconds * 1000, "late")));
  const applied = Object.assign(config as object, { authenticators }) && config.applyToHTTPSOptions(options);
  const result = await Promise.race([applied.catch(() => "failed"), late]);
  clearTimeout(limit);
  end();
  if (result)
    throw new ClusterUnread({
      cause: result === "late" ? `signing in did not finish in ${seconds} s.` : "signing in failed.",
      fix: "run the kubeconfig's exec command yourself, and sign in so that it needs no prompt. Check the files that it names too.",
    });
  const { server = "", proxyUrl } = config.getCurrentCluster() ?? {};
  const { ca, cert, key, rejectUnauthorized, servername, headers = {} } = options;
  return {
    server,
    proxyUrl,
    ca,
    cert,
    key,
    rejectUnauthorized,
    servername,
    headers: headers as Record<string, string>,
  };
}
