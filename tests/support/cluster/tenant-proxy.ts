import { createServer, request } from "node:https";
import { createInterface } from "node:readline";
import { buffer, text } from "node:stream/consumers";
import { listenOnLoopback } from "../process";

/** The real namespace that holds a namespace of the cluster at this endpoint. */
export const tenantNamespace = (endpoint, namespace) =>
  `${/\/clusters\/([^/]+)/.exec(endpoint)[1]}--${namespace}`;

/** For the name of each object with no namespace, the cluster through which it was last written. */
const writers = new Map();
const nameWritten = (method, path, body) =>
  method === "PATCH" ? /([^/?]+)(?:\?|$)/.exec(path)?.[1] : /"metadata":.*?"name":"([^"]+)"/.exec(body)?.[1];

/** A list of all namespaces, with only the objects of one cluster. */
function ofTenant(answer, prefix) {
  const list = JSON.parse(answer);
  const items = list.items?.filter(({ metadata: { namespace, name } }) =>
    (namespace ?? writers.get(name) ?? prefix).startsWith(prefix),
  );
  return JSON.stringify({ ...list, items }).replaceAll(`"namespace":"${prefix}`, '"namespace":"');
}

const readOnly = new Set();
const FORBIDDEN = JSON.stringify({
  apiVersion: "v1",
  kind: "Status",
  status: "Failure",
  reason: "Forbidden",
  code: 403,
});

/** Stands in for a preview's identity that may not write to this real namespace. */
export function forbidDryRuns(namespace, isForbidden) {
  if (isForbidden) readOnly.add(namespace);
  else readOnly.delete(namespace);
}

/**
 * Makes one real API server pass for many clusters, each with a `kube-system/aws-auth` of its own. `/clusters/<name>` is a
 * cluster's endpoint, and the proxy renames its namespaces. But for `forbidDryRuns`, every decision is the API server's.
 */
export async function startTenantProxy(api) {
  const server = createServer({ cert: api.certificate, key: api.key }, async (incoming, outgoing) => {
    const path = incoming.url.replace(/^\/clusters\/[^/]+\/*/, "/");
    const namespace = /\/namespaces\/([^/?]+)/.exec(path)?.[1];
    const real = namespace && tenantNamespace(incoming.url, namespace);
    if (readOnly.has(real) && path.includes("dryRun="))
      return void outgoing.writeHead(403, { "content-type": "application/json" }).end(FORBIDDEN);
    if (real) await api.ensureNamespace(real);
    // One character a byte, since Helm sends protobuf.
    const body = (await buffer(incoming).catch(() => Buffer.alloc(0))).toString("latin1");
    if (!real && ["POST", "PATCH"].includes(incoming.method))
      writers.set(nameWritten(incoming.method, path, body), tenantNamespace(incoming.url, ""));
    const headers = { ...incoming.headers };
    if (real) for (const name of ["content-length", "accept-encoding"]) Reflect.deleteProperty(headers, name);
    if (real && headers.accept?.includes("protobuf")) headers.accept = "application/json";
    const target = real ? path.replace(`/namespaces/${namespace}`, `/namespaces/${real}`) : path;
    const forwarded = request(
      { host: "127.0.0.1", port: api.port, agent: api.agent, method: incoming.method, path: target, headers },
      (response) => {
        response.on("error", () => outgoing.destroy());
        if (!real && headers["user-agent"] === "eks-guard")
          return void text(response).then(
            (answer) =>
              outgoing
                .writeHead(response.statusCode)
                .end(ofTenant(answer, tenantNamespace(incoming.url, ""))),
            () => outgoing.destroy(),
          );
        if (!real) return void response.pipe(outgoing.writeHead(response.statusCode, response.headers));
        outgoing
          .writeHead(response.statusCode, { "content-type": response.headers["content-type"] })
          .flushHeaders();
        // A watch sends one event a line.
        createInterface({ input: response })
          .on("line", (line) => outgoing.write(`${line.replaceAll(real, namespace)}\n`))
          .on("close", () => outgoing.end())
          .on("error", () => outgoing.destroy());
      },
    );
    forwarded.on("error", () => outgoing.destroy());
    outgoing.on("close", () => outgoing.writableFinished || forwarded.destroy());
    const renamed = real
      ? body.replace(new RegExp(`("namespace":"|namespace: )${namespace}\\b`), `$1${real}`)
      : body;
    if (renamed) forwarded.setHeader("content-length", renamed.length);
    forwarded.end(renamed, "latin1");
  });
  return {
    url: `https://127.0.0.1:${await listenOnLoopback(server)}`,
    stop: () => server.close().closeAllConnections(),
  };
}
