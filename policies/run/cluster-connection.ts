// Requests to one API server.
import { once } from "node:events";
import type { Dispatcher } from "undici";
import { ClusterUnread, type Credentials, type Login, signIn } from "./cluster-login";

export interface ApiRequest {
  readonly path: string;
  readonly accept?: string;
  /** Makes it a write, which is always a dry run. */
  readonly dryRun?: { readonly method: "POST" | "PATCH"; readonly body: object };
}

export interface ApiAnswer {
  readonly status: number;
  /** Undefined unless it is JSON. */
  readonly body: unknown;
  readonly retryAfterSeconds?: number;
}

/** Rejects with `ClusterUnread` if no answer comes. */
export type Send = (request: ApiRequest) => Promise<ApiAnswer>;
export type Connect = (login: Login, env: NodeJS.ProcessEnv) => Promise<Send>;

const DEFAULT_SECONDS = 5;
/** `aws eks get-token` takes a second or two to start. */
const SIGN_IN_FACTOR = 2;
/** A page of a long list takes longer than the first answer. */
const PAGE_FACTOR = 4;
const MOST_PAGE_MIB = 128;
const LOOPBACK = /^(?:localhost|127\.[\d.]+|\[::1\])$/;

/** As in client-go, the kubeconfig's proxy wins over HTTPS_PROXY, which is never used for loopback. */
async function dispatcherFor({
  server,
  proxyUrl,
  ca,
  cert,
  key,
  rejectUnauthorized,
  servername,
}: Credentials): Promise<Dispatcher> {
  const { Agent, EnvHttpProxyAgent, ProxyAgent } = await import("undici");
  const tls = { ca, cert, key, rejectUnauthorized, servername };
  const options = { connect: tls, requestTls: tls, maxResponseSize: MOST_PAGE_MIB * 2 ** 20 };
  if (proxyUrl) return new ProxyAgent({ ...options, uri: proxyUrl });
  if (LOOPBACK.test(new URL(server).hostname)) return new Agent(options);
  return new EnvHttpProxyAgent({ ...options, httpProxy: "" });
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Only an error's code is given, since its words may quote an address with a password. */
function unanswered(error: unknown, seconds: number): ClusterUnread {
  const { name, code } = error as { name?: string; code?: unknown };
  if (name === "TimeoutError")
    return new ClusterUnread({
      cause: `it did not answer in ${seconds} s.`,
      fix: "check that this machine reaches its API server, or raise EKS_GUARD_CLUSTER_TIMEOUT (in seconds).",
    });
  return new ClusterUnread({
    cause: `it could not be reached${typeof code === "string" ? ` (${code})` : ""}.`,
    fix: "check that this machine reaches its API server, and that the kubeconfig has its certificate authority.",
  });
}

export const connect: Connect = async (login, env) => {
  const seconds = Number(env.EKS_GUARD_CLUSTER_TIMEOUT || DEFAULT_SECONDS);
  if (!(seconds > 0 && seconds <= 3600))
    throw new ClusterUnread({
      cause: "EKS_GUARD_CLUSTER_TIMEOUT is not a number between 0 and 3600.",
      fix: "set it to a number of seconds, such as 15, or unset it.",
    });
  const credentials = await signIn(login, seconds * SIGN_IN_FACTOR);
  const { request } = await import("undici");
  let dispatcher: Dispatcher | undefined;
  let hasAnswered = false;
  return async ({ path, accept = "application/json", dryRun }) => {
    const limit = hasAnswered ? seconds * PAGE_FACTOR : seconds;
    const signal = AbortSignal.timeout(limit * 1000);
    const url = credentials.server.replace(/\/+$/, "") + path + (dryRun ? "?dryRun=All" : "");
    const contentType = dryRun?.method === "PATCH" ? "application/merge-patch+json" : "application/json";
    const ask = async (): Promise<ApiAnswer> => {
      const { statusCode, headers, body } = await request(url, {
        dispatcher: (dispatcher ??= await dispatcherFor(credentials)),
        signal,
        method: dryRun?.method ?? "GET",
        headers: {
          ...credentials.headers,
          accept,
          "user-agent": "eks-guard",
          ...(dryRun && { "content-type": contentType }),
        },
        body: dryRun && JSON.stringify(dryRun.body),
      });
      const retryAfterSeconds = Number(headers["retry-after"]) || undefined;
      return { status: statusCode, body: parsed(await body.text()), retryAfterSeconds };
    };
    // undici does not heed the signal while it connects.
    const late = once(signal, "abort").then(() => Promise.reject(signal.reason as Error));
    try {
      const answer = await Promise.race([ask(), late]);
      hasAnswered = true;
      return answer;
    } catch (error) {
      void dispatcher?.destroy().catch(() => undefined);
      throw unanswered(error, limit);
    }
  };
};
